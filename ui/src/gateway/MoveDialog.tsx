import { Minus } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { ConfigFile } from "../bindings/ConfigFile";
import type { EntryPlan } from "../bindings/EntryPlan";
import { Badge } from "../controls/Badge";
import { FileCard } from "../editors/Card";
import { EntryDialog } from "../editors/EntryDialog";
import { ServerFacts } from "../editors/ServerFacts";
import { shortPath } from "../editors/wording";
import { plural } from "../text/format";
import { visible } from "../text/visible";

interface Props {
  config: ConfigFile;
  userHome: string;
  onApplied: (plan: EntryPlan) => void;
  onClose: () => void;
}

export function movable(config: ConfigFile): string[] {
  return config.servers.filter(({ unmovable }) => !unmovable).map(({ name }) => name);
}

/** Chooses which of a config's servers go behind the gateway. */
export function MoveDialog({ config, ...rest }: Props): ReactElement {
  const [servers, setServers] = useState(() => movable(config));
  const toggle = (name: string): void =>
    setServers(servers.includes(name) ? servers.filter((it) => it !== name) : [...servers, name]);
  return (
    <EntryDialog
      title={`Move servers of ${config.editor.label} into the gateway`}
      verb={servers.length > 0 ? `Move ${plural(servers.length, "server")}` : "Add the gateway"}
      change={{ path: config.path, action: { type: "register", servers } }}
      {...rest}
    >
      <FileCard path={shortPath(config.path, rest.userHome)}>
        {config.servers.map((server) =>
          server.unmovable ? (
            <div key={server.name} className="server-line" data-tone="neutral">
              <Minus aria-hidden />
              <ServerFacts server={{ ...server, state: "skipped", reason: server.unmovable }} />
              <Badge>skipped</Badge>
            </div>
          ) : (
            <label key={server.name} className="server-line">
              <input
                type="checkbox"
                aria-label={visible(server.name)}
                checked={servers.includes(server.name)}
                onChange={() => toggle(server.name)}
              />
              <ServerFacts server={server} />
            </label>
          ),
        )}
      </FileCard>
    </EntryDialog>
  );
}
