import { History } from "lucide-react";
import type { ReactElement } from "react";
import { useCommandQuery } from "../../../api/useCommandQuery";
import { EmptyState } from "../../../controls/EmptyState";
import { ErrorNotice } from "../../../controls/Notice";
import { formatCount, formatDuration, formatMoment } from "../../../lib/text/format";
import { visible } from "../../../lib/text/visible";
import type { Scope } from "../../../lib/view";

interface Props {
  scope: Scope;
  onShow: (filter: string) => void;
}

/** Each run of a server. A row leads to its traffic. */
export function Sessions({ scope, onShow }: Props): ReactElement | null {
  const { data, error, reload } = useCommandQuery("server_sessions", scope);
  if (error) return <ErrorNotice error={error} onRetry={reload} />;
  if (!data) return null;
  if (data.total === 0) {
    return (
      <EmptyState icon={History} title="No session is recorded">
        Wrap the server and restart its editor. Each start then appears here.
      </EmptyState>
    );
  }
  return (
    <div className="servers-scroll">
      <table className="data-table session-table" aria-label="Sessions">
        <thead>
          <tr>
            <th scope="col">Started</th>
            <th scope="col">Active for</th>
            <th scope="col">Calls</th>
            <th scope="col">Version</th>
            {scope.client === undefined && <th scope="col">Client</th>}
            <th scope="col">State</th>
          </tr>
        </thead>
        <tbody>
          {data.sessions.map(({ filter, started, failure, is_live, ...session }) => (
            <tr key={filter} className="session-row" onClick={() => onShow(filter)}>
              <td>
                <button type="button" className="link" title="Show its traffic">
                  {formatMoment(started)}
                </button>
              </td>
              <td>{formatDuration(session.last_active - started)}</td>
              <td>{formatCount(session.calls)}</td>
              <td>{visible(session.version ?? "")}</td>
              {scope.client === undefined && <td>{visible(session.client)}</td>}
              <td title={visible(failure ?? "")}>
                <span
                  className="server-health"
                  data-tone={
                    failure ? "danger" : is_live && !session.is_not_started ? "accent" : "neutral"
                  }
                >
                  {visible(
                    failure ??
                      (session.is_not_started ? "not started" : is_live ? "running" : "ended"),
                  )}
                </span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {data.total > data.sessions.length && (
        <p className="servers-section muted">
          These are the newest {data.sessions.length}. Settings lists all sessions.
        </p>
      )}
    </div>
  );
}
