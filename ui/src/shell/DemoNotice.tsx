import { Plug, X } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../controls/Button";
import { Notice } from "../controls/Notice";

interface Props {
  onWrap: () => void;
  onClose: () => void;
}

/** Leads on from the demo to the user's own traffic. */
export function DemoNotice({ onWrap, onClose }: Props): ReactElement {
  const actions = (
    <>
      <Button icon={Plug} onClick={onWrap}>
        Wrap servers…
      </Button>
      <Button variant="quiet" icon={X} title="Dismiss" onClick={onClose} />
    </>
  );
  return (
    <Notice tone="accent" actions={actions}>
      The demo’s traffic is made up. Wrap your editor’s servers to see your own.
    </Notice>
  );
}
