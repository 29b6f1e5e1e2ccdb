import { Pin, PinOff, Trash2 } from "lucide-react";
import type { ReactElement } from "react";
import type { StoredSession } from "../../bindings/StoredSession";
import { Badge } from "../../controls/Badge";
import { Button } from "../../controls/Button";
import { formatCount, formatMoment, formatSize } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";

interface Actions {
  onPin: (session: StoredSession) => void;
  onDelete: (session: StoredSession) => void;
}

export function SessionTable({
  sessions,
  ...actions
}: Actions & { sessions: StoredSession[] }): ReactElement {
  return (
    <table className="settings-sessions" aria-label="Stored sessions">
      <thead>
        <tr>
          <th>Server</th>
          <th>Editor</th>
          <th>Last traffic</th>
          <th>Messages</th>
          <th>Size</th>
          <th>
            <span className="visually-hidden">Actions</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {sessions.map((session) => (
          <SessionRow key={session.id} session={session} {...actions} />
        ))}
      </tbody>
    </table>
  );
}

function SessionRow({
  session,
  onPin,
  onDelete,
}: Actions & { session: StoredSession }): ReactElement {
  const server = visible(session.server);
  return (
    <tr>
      <td title={server}>
        <div>
          <span className="truncate">{server}</span>
          {session.is_live && (
            <Badge plain tone="success">
              running
            </Badge>
          )}
          {session.is_pinned && (
            <Badge plain tone="accent">
              pinned
            </Badge>
          )}
          {session.is_imported && <Badge plain>imported</Badge>}
        </div>
      </td>
      <td>{visible(session.client)}</td>
      <td>{formatMoment(session.last_time)}</td>
      <td>{formatCount(session.messages)}</td>
      <td>{formatSize(session.bytes)}</td>
      <td>
        <div>
          <Button
            variant="quiet"
            icon={session.is_pinned ? PinOff : Pin}
            title={`${session.is_pinned ? "Unpin" : "Pin"} ${server}`}
            onClick={() => onPin(session)}
          />
          <Button
            variant="quiet"
            icon={Trash2}
            title={`Delete ${server}`}
            onClick={() => onDelete(session)}
          />
        </div>
      </td>
    </tr>
  );
}
