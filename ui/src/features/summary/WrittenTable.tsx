import { type ReactElement, useState } from "react";
import type { Summary } from "../../bindings/Summary";
import type { WrittenTarget } from "../../bindings/WrittenTarget";
import { formatCount, formatMoment, plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { Figure, type Selection } from "./Figure";

const FIRST_TARGETS = 12;

interface Props {
  summary: Summary;
  onShow: (selection: Selection) => void;
}

/** What was written, by target. */
export function WrittenTable({ summary, onShow }: Props): ReactElement {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? summary.written : summary.written.slice(0, FIRST_TARGETS);
  const folded = summary.written.length - shown.length;

  function note(): ReactElement | string | false {
    if (shown.length === 0) return "Nothing: every call was of a tool marked read-only.";
    if (folded > 0) {
      return (
        <Figure title="Show more targets" onPress={() => setWhole(true)}>
          Show {plural(folded, "more target")}
        </Figure>
      );
    }
    const omitted = summary.omitted_targets;
    return omitted > 0 && `${plural(omitted, "more target")}. Narrow the filter or the range.`;
  }

  return (
    <table className="summary-written" aria-label="Written">
      <thead>
        <tr>
          <th scope="col">Written</th>
          <th scope="col">By</th>
          <th scope="col">Writes</th>
          <th scope="col">Failed</th>
        </tr>
      </thead>
      <tbody>
        {shown.map((written) => (
          <Target
            key={JSON.stringify([written.client, written.server, written.filter])}
            written={written}
            onShow={onShow}
          />
        ))}
        {note() && (
          <tr>
            <td colSpan={4} className="summary-note">
              {note()}
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

function Target(props: { written: WrittenTarget } & Pick<Props, "onShow">): ReactElement {
  const { client, server, target, tools, calls, failed, mocked, last, filter } = props.written;
  const { is_destructive, is_certain } = props.written;
  const show = (terms: string): void => props.onShow({ scope: { client, server }, filter: terms });
  const name = visible(target ?? "no named target");
  const toolNames = visible(tools.join(", "));
  const writes = {
    title: `Show the writes to ${name}, last at ${formatMoment(last)}`,
    onPress: () => show(filter),
  };

  return (
    <tr>
      <th scope="row">
        <Figure {...writes}>
          {target === null ? <span className="muted">{name}</span> : <TargetName name={name} />}
        </Figure>
      </th>
      <td className="truncate" title={`${toolNames} of ${visible(`${server} in ${client}`)}`}>
        {mocked > 0 && <span data-tone="accent">{formatCount(mocked)} mocked </span>}
        {is_destructive && <span data-tone="warning">destructive </span>}
        {!is_certain && <span>may write </span>}
        <span className="muted">{toolNames}</span>
      </td>
      <td>
        <Figure {...writes}>{formatCount(calls)}</Figure>
      </td>
      <td>
        {failed === 0 ? (
          <span className="summary-none">0</span>
        ) : (
          <Figure
            title={`Show the failed writes to ${name}`}
            tone="danger"
            onPress={() => show(`${filter} is:failed`)}
          >
            {formatCount(failed)}
          </Figure>
        )}
      </td>
    </tr>
  );
}

/** A path that does not fit loses the end of its folder, and keeps its file's name. */
function TargetName({ name }: { name: string }): ReactElement {
  const start = Math.max(0, name.search(/[/\\][^/\\]+$/));
  return (
    <code className="summary-target">
      <span className="muted truncate">{name.slice(0, start)}</span>
      <span className="truncate">{name.slice(start)}</span>
    </code>
  );
}
