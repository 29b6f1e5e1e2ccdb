import { Fragment, type ReactElement } from "react";
import { Dialog } from "../../controls/Dialog";

const EXAMPLES = [
  ['login "not found"', "Text in a method or payload, in any case"],
  ["re:issue-\\d+", "A regular expression"],
  [">token  <denied", "Text that the client sent; that the server sent"],
  ["tool:read_*", "A tool, by name. Likewise client, server, session, method, kind and id"],
  ["outcome:timed_out", "How a call ended"],
  ["arg:*.env", "Any argument's value"],
  ["arg.path:/etc/*", "A named argument"],
  ["latency>500ms", "Slow calls. size>1mb finds large ones"],
  ["is:problem  is:retry", "What went wrong; what ran again"],
  ["is:write  is:failed", "Tools not marked read-only; calls that failed"],
  ["is:destructive", "Writes, unless marked as not destructive"],
  ["target:*/src/*", "What a call acts on, such as a file's path"],
  ["conversation:3f2a*", "One chat with an agent, across its servers"],
  ["-ping  (a OR b)", "Leave out; either"],
] as const;

export function FilterHelp({ onClose }: { onClose: () => void }): ReactElement {
  return (
    <Dialog title="Filter syntax" onClose={onClose}>
      <p>
        A row must match every term. In the box, <kbd>↓</kbd> lists what can come next,{" "}
        <kbd>Tab</kbd> completes and <kbd>Esc</kbd> clears.
      </p>
      <dl className="filter-help">
        {EXAMPLES.map(([example, meaning]) => (
          <Fragment key={example}>
            <dt>
              <pre>{example}</pre>
            </dt>
            <dd>{meaning}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}
