import type { ReactElement, ReactNode } from "react";
import type { CallFigures } from "../../bindings/CallFigures";
import type { Summary } from "../../bindings/Summary";
import { formatCount, formatDuration, formatTokens, plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { Figure, type Selection } from "./Figure";

const ALL_TOOLS = "tool:*";

interface Props {
  summary: Summary;
  onShow: (selection: Selection) => void;
}

/** Calls, failures, writes, time and tokens, by server and tool. */
export function FiguresTable({ summary, onShow }: Props): ReactElement {
  const { servers, total } = summary;
  const hasClients = servers.some(({ client }) => client !== servers[0]?.client);

  return (
    <table className="summary-figures" aria-label="Calls by server and tool">
      <thead>
        <tr>
          <th scope="col">By server and tool</th>
          <th scope="col">Calls</th>
          <th scope="col">Failed</th>
          <th scope="col" title="Calls of tools that are not marked read-only">
            Writes
          </th>
          <th scope="col">Time</th>
          <th scope="col" title="An estimate: the bytes of requests and replies, divided by four">
            Tokens
          </th>
        </tr>
      </thead>
      {servers.length > 1 && (
        <tbody>
          <Figures name="all servers" figures={total} of={{ filter: ALL_TOOLS }} onShow={onShow}>
            All servers
          </Figures>
        </tbody>
      )}
      {servers.map(({ client, server, figures, tools, omitted_tools }) => {
        const scope = { client, server };
        return (
          <tbody key={JSON.stringify(scope)}>
            <Figures
              name={server}
              figures={figures}
              of={{ scope, filter: ALL_TOOLS }}
              onShow={onShow}
            >
              {visible(server)} {hasClients && <span className="muted">{visible(client)}</span>}
            </Figures>
            {tools.map(({ name, figures, filter }) => (
              <Figures
                key={name}
                name={name}
                figures={figures}
                of={{ scope, filter }}
                onShow={onShow}
              >
                <code>{visible(name)}</code>
              </Figures>
            ))}
            {omitted_tools > 0 && (
              <tr>
                <td colSpan={6} className="summary-note">
                  {plural(omitted_tools, "more tool")}. Narrow the filter to see them.
                </td>
              </tr>
            )}
          </tbody>
        );
      })}
    </table>
  );
}

interface RowProps extends Pick<Props, "onShow"> {
  name: string;
  figures: CallFigures;
  of: Selection;
  children: ReactNode;
}

function Figures({ name, figures, of, onShow, children }: RowProps): ReactElement {
  const { calls, failed, writes, time, tokens } = figures;
  const leadsTo = (what: string, change: Partial<Selection> = {}) => ({
    title: `Show the ${what} of ${visible(name)}`,
    onPress: () => onShow({ ...of, ...change }),
  });
  const none = <span className="summary-none">0</span>;

  return (
    <tr>
      <th scope="row">
        <Figure {...leadsTo("calls")}>{children}</Figure>
      </th>
      <td>
        <Figure {...leadsTo("calls")}>{formatCount(calls)}</Figure>
      </td>
      <td>
        {failed === 0 ? (
          none
        ) : (
          <Figure tone="danger" {...leadsTo("failed calls", { filter: `${of.filter} is:failed` })}>
            {formatCount(failed)}
          </Figure>
        )}
      </td>
      <td>
        {writes === 0 ? (
          none
        ) : (
          <Figure {...leadsTo("writes", { filter: `${of.filter} is:write` })}>
            {formatCount(writes)}
          </Figure>
        )}
      </td>
      <td>
        <Figure {...leadsTo("slowest calls", { sort: "latency" })}>{formatDuration(time)}</Figure>
      </td>
      <td>
        <Figure {...leadsTo("largest calls", { sort: "size" })}>{formatTokens(tokens)}</Figure>
      </td>
    </tr>
  );
}
