import { type ReactElement, useState } from "react";
import { call } from "../backend";
import type { CoworkPlugin } from "../bindings/CoworkPlugin";
import { Button } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { Dialog } from "../controls/Dialog";
import { ErrorNotice, Notice } from "../controls/Notice";
import { visible } from "../text/visible";
import { useAction } from "../useAction";
import { useQuery } from "../useQuery";

interface Props {
  path: string;
  onClose: () => void;
}

/** For clients whose config Midwire does not edit. */
export function ConnectDialog({ path, onClose }: Props): ReactElement {
  const { data: entry, error } = useQuery("gateway_entry", { path, client: "other" }, () => false);
  const [plugin, setPlugin] = useState<CoworkPlugin>();
  const writing = useAction(async () => setPlugin(await call("gateway_cowork_plugin", path)));
  const failure = error ?? writing.error;
  const actions = (
    <>
      <Button onClick={() => writing.run()}>Write a Cowork plugin</Button>
      <span className="spacer" />
      {entry && <CopyButton label="Copy the entry" text={entry} />}
    </>
  );
  return (
    <Dialog title="Connect another client" actions={actions} onClose={onClose}>
      <div className="editors-stack">
        <p className="muted">Add this to the client’s MCP config. Cowork takes a plugin instead.</p>
        {failure && <ErrorNotice error={failure} />}
        {entry && <pre className="gateway-entry">{entry}</pre>}
        {plugin && (
          <Notice tone="success">
            Wrote <code>{visible(plugin.folder)}</code>. {plugin.next_step}
          </Notice>
        )}
      </div>
    </Dialog>
  );
}
