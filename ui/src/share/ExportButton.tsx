import { Upload } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Query } from "../bindings/Query";
import { Button } from "../controls/Button";
import { useKeys } from "../keys/useKeys";
import { ExportDialog } from "./ExportDialog";

export function ExportButton({ query }: { query: Query }): ReactElement {
  // A range such as "last hour" moves on, and the preview must stay true.
  const [shown, setShown] = useState<Query>();
  const open = (): void => setShown(query);
  useKeys("Traffic", [{ keys: ["s"], label: "Export", run: open }]);
  return (
    <>
      <Button icon={Upload} title="Export (s)" aria-label="Export" onClick={open}>
        Export
      </Button>
      {shown && <ExportDialog shown={shown} onClose={() => setShown(undefined)} />}
    </>
  );
}
