import { Network, Plug, RefreshCw, Undo2 } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { call } from "../backend";
import type { ConfigFile } from "../bindings/ConfigFile";
import type { EntryPlan } from "../bindings/EntryPlan";
import type { GatewayListing } from "../bindings/GatewayListing";
import type { LoggingRequest } from "../bindings/LoggingRequest";
import { Button } from "../controls/Button";
import { EmptyState } from "../controls/EmptyState";
import { ErrorNotice, Notice } from "../controls/Notice";
import { ScrollArea } from "../controls/ScrollArea";
import { EditorGroup } from "../editors/Card";
import { EntryDialog } from "../editors/EntryDialog";
import { Sources } from "../editors/Sources";
import { rescan, useScan } from "../editors/useScan";
import { shortPath } from "../editors/wording";
import { useKeys } from "../keys/useKeys";
import { plural } from "../text/format";
import type { Scope } from "../traffic/view";
import { useAction } from "../useAction";
import { useQuery } from "../useQuery";
import { ConnectDialog } from "./ConnectDialog";
import { GatewayCard } from "./GatewayCard";
import { MoveDialog, movable } from "./MoveDialog";
import "../editors/EditorsScreen.css";
import "./GatewayScreen.css";

const PAUSE_MS = 500;

type Task = { kind: "move" | "undo"; config: ConfigFile } | { kind: "connect"; path: string };

interface Props {
  onShowTraffic: (scope: Scope) => void;
}

/** Each gateway file with its upstreams, and the ways in and out. */
export function GatewayScreen({ onShowTraffic }: Props): ReactElement {
  const { scan, error: scanError } = useScan();
  const { data: files, error, reload } = useQuery("gateway_list", null, undefined, PAUSE_MS);
  const [task, setTask] = useState<Task>();
  const [news, setNews] = useState<string>();
  // Whatever has the configs read again, such as a return to the window, may have changed these too.
  useEffect(() => scan && reload(), [scan, reload]);

  const logging = useAction((request: LoggingRequest) =>
    call("gateway_set_logging", request).finally(reload),
  );
  const connecting = useAction(async () =>
    setTask({ kind: "connect", path: await call("gateway_default_path", null) }),
  );

  const userHome = scan?.user_home ?? "";
  const configs = scan?.files ?? [];
  const sources = configs.filter((it) => !it.fault && (!it.gateway || movable(it).length > 0));
  const begin = (kind: "move" | "undo", config?: ConfigFile): void =>
    config && setTask({ kind, config });
  const registered = configs.find((it) => it.gateway);
  useKeys("Gateway", [
    { keys: ["m"], label: "Move servers in", run: () => begin("move", sources[0]) },
    { keys: ["u"], label: "Move servers back", run: () => begin("undo", registered) },
    { keys: ["c"], label: "Connect another client", run: () => connecting.run() },
    { keys: ["r"], label: "Read the files again", run: rescan },
  ]);

  function renderFile(file: GatewayListing): ReactElement {
    const config = configs.find(({ gateway }) => gateway === file.path);
    const actions = config ? (
      <Button icon={Undo2} onClick={() => begin("undo", config)}>
        Move back…
      </Button>
    ) : (
      <Button onClick={() => setTask({ kind: "connect", path: file.path })}>Show entry…</Button>
    );
    return (
      <EditorGroup
        key={file.path}
        title={config?.editor.label ?? "Any client"}
        hint={config && shortPath(config.path, userHome)}
      >
        <GatewayCard
          file={file}
          userHome={userHome}
          actions={actions}
          onLogging={logging.run}
          onShowTraffic={(server) => onShowTraffic({ server })}
        />
      </EditorGroup>
    );
  }

  function renderSource(config: ConfigFile): ReactElement {
    const path = shortPath(config.path, userHome);
    return (
      <div key={config.path} className="server-line">
        <span className="server-line-name">{config.editor.label}</span>
        <code className="server-line-detail truncate">{path}</code>
        <span className="muted">{plural(movable(config).length, "server")} can move</span>
        <Button aria-label={`Move servers of ${path}`} onClick={() => begin("move", config)}>
          Move servers…
        </Button>
      </div>
    );
  }

  const dialog = {
    userHome,
    onClose: () => setTask(undefined),
    onApplied: ({ file }: EntryPlan) =>
      setNews(`Moved ${plural(file.servers.length, "server")}. ${file.editor.restart}`),
  };
  const failure = error ?? scanError ?? logging.error ?? connecting.error;
  return (
    <div className="screen">
      <div className="toolbar">
        <h1>Gateway</h1>
        <span className="spacer" />
        <Button variant="quiet" icon={RefreshCw} title="Read the files again" onClick={rescan} />
        <Button icon={Plug} onClick={() => connecting.run()}>
          Connect another client…
        </Button>
      </div>
      {failure && <ErrorNotice error={failure} />}
      {news && <Notice tone="success">{news}</Notice>}
      <ScrollArea isMain className="editors-page">
        <div className="editors-stack">
          {files?.length === 0 && (
            <EmptyState icon={Network} title="One server in your client, many behind it">
              Move an editor’s servers into the gateway, or connect another client. You see each
              change first, and can undo it.
            </EmptyState>
          )}
          {files?.map(renderFile)}
          {sources.length > 0 && (
            <EditorGroup title="Outside the gateway">
              <div className="file-card">{sources.map(renderSource)}</div>
            </EditorGroup>
          )}
          {scan && <Sources scan={scan} />}
        </div>
      </ScrollArea>
      {task?.kind === "move" && <MoveDialog config={task.config} {...dialog} />}
      {task?.kind === "undo" && (
        <EntryDialog
          title={`Move servers back to ${task.config.editor.label}`}
          verb="Move back"
          change={{ path: task.config.path, action: { type: "unregister" } }}
          {...dialog}
        />
      )}
      {task?.kind === "connect" && (
        <ConnectDialog path={task.path} onWritten={reload} onClose={dialog.onClose} />
      )}
    </div>
  );
}
