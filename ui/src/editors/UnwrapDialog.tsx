import type { ReactElement } from "react";
import type { FileResult } from "../bindings/FileResult";
import type { ServerChoice } from "../bindings/ServerChoice";
import { Button } from "../controls/Button";
import { Dialog } from "../controls/Dialog";
import { ApplyButton, ChangePreview } from "./ChangePreview";
import { useChange } from "./useChange";

interface Props {
  files: ServerChoice[];
  userHome: string;
  onUnwrapped: (written: FileResult[]) => void;
  onClose: () => void;
}

export function UnwrapDialog({ files, userHome, onUnwrapped, onClose }: Props): ReactElement {
  const change = useChange("unwrap", files, (written, isComplete) => {
    onUnwrapped(written);
    if (isComplete) onClose();
  });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <span className="spacer" />
      <ApplyButton verb="Unwrap" change={change} />
    </>
  );
  return (
    <Dialog title="Unwrap servers" size="large" actions={actions} onClose={onClose}>
      <div className="editors-stack">
        <p className="muted">
          Your editor will start these servers directly again. Your own edits to the files stay, and
          so does the recorded traffic.
        </p>
        <ChangePreview change={change} userHome={userHome} />
      </div>
    </Dialog>
  );
}
