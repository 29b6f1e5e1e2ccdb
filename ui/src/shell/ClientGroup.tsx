import { ChevronDown, ChevronRight, TriangleAlert } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { ClientSummary } from "../bindings/ClientSummary";
import type { ServerState } from "../bindings/ServerState";
import { Badge, type Tone } from "../controls/Badge";
import { formatCount, peerName, plural } from "../text/format";
import { visible } from "../text/visible";
import type { Scope } from "../traffic/view";

const STATES: Record<ServerState, { word: string; tone: Tone }> = {
  connected: { word: "live", tone: "success" },
  ended: { word: "ended", tone: "neutral" },
  failed: { word: "failed", tone: "danger" },
};

interface Props {
  client: ClientSummary;
  scope: Scope | null;
  onScope: (scope: Scope) => void;
}

/** A client, by the name that it gives itself too, and its servers. */
export function ClientGroup({ client, scope, onScope }: Props): ReactElement {
  const [isOpen, setIsOpen] = useState(true);
  const title = visible(client.title);
  const isTitleExact = client.identity?.name === client.title;
  const identity = client.identity && visible(peerName(client.identity));
  const current = (server?: string): "page" | undefined =>
    scope?.client === client.title && scope.server === server ? "page" : undefined;

  return (
    <li>
      <button
        type="button"
        className="sidebar-fold"
        aria-label={`Servers of ${title}`}
        aria-expanded={isOpen}
        onClick={() => setIsOpen(!isOpen)}
      >
        {isOpen ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
      </button>
      <button
        type="button"
        className="sidebar-item sidebar-client"
        title={identity ?? title}
        aria-current={current()}
        onClick={() => onScope({ client: client.title })}
      >
        <span className="sidebar-name truncate">
          <strong>{title}</strong>{" "}
          {isTitleExact && <small>{visible(client.identity?.version ?? "")}</small>}
          {!isTitleExact && identity && (
            <small className="sidebar-identity truncate">{identity}</small>
          )}
        </span>
        {!isOpen && <Problems count={client.servers.reduce((sum, it) => sum + it.problems, 0)} />}
      </button>
      <ul hidden={!isOpen}>
        {client.servers.map(({ name, state, problems, failure }) => (
          <li key={name}>
            <button
              type="button"
              className="sidebar-item sidebar-server"
              title={visible(failure ?? name)}
              aria-current={current(name)}
              onClick={() => onScope({ client: client.title, server: name })}
            >
              <span className="sidebar-name truncate">{visible(name)}</span>
              <Problems count={problems} />
              <small className="sidebar-state" data-tone={STATES[state].tone}>
                {STATES[state].word}
              </small>
            </button>
          </li>
        ))}
      </ul>
    </li>
  );
}

function Problems({ count }: { count: number }): ReactElement | null {
  if (count === 0) return null;
  return (
    <Badge tone="warning" icon={TriangleAlert} title={plural(count, "problem")}>
      <span role="img" aria-label={plural(count, "problem")}>
        {formatCount(count)}
      </span>
    </Badge>
  );
}
