import { type ReactElement, useRef, useState } from "react";
import type { ListedServer } from "../../bindings/ListedServer";
import { Badge } from "../../controls/Badge";
import type { MenuEntry, Point } from "../../controls/Menu";
import { useKeys } from "../../lib/keys/useKeys";
import { formatMoment, formatSize, plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { useDrift } from "../drift/useDrift";
import { Health } from "./Health";
import { entryOf, isLocal, pageOf, scopeOf } from "./place";
import { ServerMenu, ServerMenuButton } from "./ServerMenu";
import { type Actions, testing, unwrapping, wrapping } from "./tasks";
import { type Memory, useMemory } from "./useMemory";
import { CONNECTIONS, commandOf } from "./wording";

interface Props {
  servers: readonly ListedServer[];
  actions: Actions;
}

export function ServerTable({ servers, actions }: Props): ReactElement {
  const [menu, setMenu] = useState<{ server: ListedServer; at: Point }>();
  const table = useRef<HTMLTableElement>(null);
  const memoryOf = useMemory(servers);

  function step(by: 1 | -1): void {
    const names = [...(table.current?.querySelectorAll<HTMLElement>(".server-name") ?? [])];
    const current = names.findIndex((name) => name.closest("tr")?.matches(":focus-within"));
    names[Math.max(0, Math.min(names.length - 1, current + by))]?.focus();
  }
  useKeys("Servers", [
    { keys: ["ArrowDown", "j"], label: "Next server", run: () => step(1) },
    { keys: ["ArrowUp", "k"], label: "Previous server", run: () => step(-1) },
  ]);

  function configEntries(server: ListedServer): MenuEntry[] {
    const tasks = {
      "Test start": testing(server),
      "Wrap…": wrapping(server),
      "Unwrap…": unwrapping(server),
    };
    return Object.entries(tasks)
      .filter(([, task]) => task)
      .map(([label, task]) => ({ label, run: () => actions.begin(task) }));
  }

  return (
    <div className="servers-scroll">
      <table ref={table} className="data-table server-table" aria-label="Servers">
        <thead>
          <tr>
            <th scope="col">Server</th>
            <th scope="col">Editor</th>
            <th scope="col">Connection</th>
            <th scope="col">Health</th>
            <th scope="col">Last active</th>
            <th scope="col" className="server-memory">
              Memory
            </th>
            <th scope="col">
              <span className="visually-hidden">Menu</span>
            </th>
          </tr>
        </thead>
        {servers.map((server) => (
          <ServerRow
            key={JSON.stringify([entryOf(server), server.editor, server.name])}
            server={server}
            memory={memoryOf(server)}
            onOpen={() => actions.go(pageOf(server))}
            onMenu={(at) => setMenu({ server, at })}
          />
        ))}
      </table>
      {menu && (
        <ServerMenu
          server={{ ...scopeOf(menu.server), entry: entryOf(menu.server) }}
          isLocal={isLocal(menu.server)}
          isRunning={menu.server.is_running}
          isFromHooks={menu.server.connection === "hooks" && !entryOf(menu.server)}
          more={configEntries(menu.server)}
          at={menu.at}
          onPlace={actions.go}
          onShowTraffic={actions.showTraffic}
          onClose={() => setMenu(undefined)}
        />
      )}
    </div>
  );
}

interface RowProps {
  server: ListedServer;
  memory: Memory | undefined;
  onOpen: () => void;
  onMenu: (at: Point) => void;
}

/** One line, and a second for what is wrong. */
function ServerRow({ server, memory, onOpen, onMenu }: RowProps): ReactElement {
  const changes = useDrift(scopeOf(server)).count;
  const trouble = server.findings[0]?.summary ?? server.failure;
  const command = commandOf(server);
  return (
    <tbody
      className="server-row"
      onContextMenu={({ clientX, clientY }) => onMenu({ x: clientX, y: clientY })}
    >
      <tr onClick={onOpen}>
        <td>
          <div className="cell-line">
            <button type="button" className="server-name truncate">
              {visible(server.name)}
            </button>
            {changes > 0 && <Badge tone="warning">{plural(changes, "change")}</Badge>}
            <code className="muted truncate" title={command}>
              {command}
            </code>
          </div>
        </td>
        <td>{visible(server.editor ?? "Any client")}</td>
        <td>{CONNECTIONS[server.connection]}</td>
        <td>
          <Health server={server} />
        </td>
        <td className="muted">{server.last_active !== null && formatMoment(server.last_active)}</td>
        <td className="muted server-memory" title={memory?.parts}>
          {memory && formatSize(memory.total)}
        </td>
        <td>
          <ServerMenuButton name={server.name} onOpen={onMenu} />
        </td>
      </tr>
      {trouble && (
        <tr onClick={onOpen}>
          <td colSpan={7} className="server-trouble muted" title={visible(trouble)}>
            {visible(trouble)}
          </td>
        </tr>
      )}
    </tbody>
  );
}
