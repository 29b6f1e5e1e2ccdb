import { Minus } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { EntryPlan } from "../../bindings/EntryPlan";
import type { GatewayUse } from "../../bindings/GatewayUse";
import type { Movability } from "../../bindings/Movability";
import { Badge } from "../../controls/Badge";
import { Notice } from "../../controls/Notice";
import { plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { FileCard } from "../editors/Card";
import { EntryDialog } from "../editors/EntryDialog";
import { ServerFacts } from "../editors/ServerFacts";
import { shortPath } from "../editors/wording";

interface Props {
  config: GatewayUse;
  /** Starts with no other server ticked. */
  only?: string;
  userHome: string;
  onApplied: (plan: EntryPlan) => void;
  onClose: () => void;
}

function named(config: GatewayUse, types: Movability["type"][]): string[] {
  const matching = config.candidates.filter(({ movability }) => types.includes(movability.type));
  return matching.map(({ server }) => server.name);
}

export function movable(config: GatewayUse): string[] {
  return named(config, ["free", "by_name"]);
}

/** Chooses which of a config's servers go behind the gateway. */
export function MoveDialog({ config, only, ...rest }: Props): ReactElement {
  const [servers, setServers] = useState(() =>
    named(config, ["free"]).filter((name) => (only ?? name) === name),
  );
  const doubts = config.candidates.flatMap(({ movability }) =>
    movability.type === "by_name" ? [movability.reason] : [],
  );
  const toggle = (name: string): void =>
    setServers(
      servers.includes(name) ? servers.filter((other) => other !== name) : [...servers, name],
    );
  return (
    <EntryDialog
      title={`Move servers of ${config.editor.label} into the gateway`}
      verb={servers.length > 0 ? `Move ${plural(servers.length, "server")}` : "Add the gateway"}
      change={{ path: config.path, action: { type: "register", servers } }}
      {...rest}
    >
      {[...new Set(doubts)].map((reason) => (
        <Notice key={reason} tone="warning">
          {visible(reason)} Tick only the servers that you have checked.
        </Notice>
      ))}
      <FileCard path={shortPath(config.path, rest.userHome)}>
        {config.candidates.map(({ server, movability }) =>
          movability.type === "stays" ? (
            <div key={server.name} className="server-line" data-tone="neutral">
              <Minus aria-hidden />
              <ServerFacts server={{ ...server, state: "skipped", reason: movability.reason }} />
              <Badge>stays</Badge>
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
