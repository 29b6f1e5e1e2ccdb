import { CircleCheck, Hourglass, Undo2 } from "lucide-react";
import { type ReactElement, useRef, useState } from "react";
import { useCommandQuery } from "../../api/useCommandQuery";
import type { Problem } from "../../bindings/Problem";
import type { ProblemReport } from "../../bindings/ProblemReport";
import type { Query } from "../../bindings/Query";
import { Button } from "../../controls/Button";
import { EmptyState } from "../../controls/EmptyState";
import { ErrorNotice, Notice } from "../../controls/Notice";
import { Tabs } from "../../controls/Tabs";
import { useKeys } from "../../lib/keys/useKeys";
import { plural } from "../../lib/text/format";
import { ProblemItem } from "./ProblemItem";
import { useDismissal } from "./useDismissal";
import "./ProblemsView.css";

interface Props {
  query: Query;
  onShow: (ref: string) => void;
}

/** What is wrong in the traffic that `query` matches, the gravest first. */
export function ProblemsView({ query, onShow }: Props): ReactElement {
  const [expanded, setExpanded] = useState<Record<string, number>>({});
  const [tab, setTab] = useState<"open" | "dismissed">("open");
  const isDismissed = tab === "dismissed";
  const request = { query, expanded, lists_dismissed: isDismissed };
  const { data: report, error, reload } = useCommandQuery("problems", request);
  const dismissal = useDismissal();
  const list = useRef<HTMLDivElement>(null);
  // The other tab's answer stays until this one's arrives.
  const current = report?.lists_dismissed === isDismissed ? report : undefined;
  const problems = current?.problems ?? [];
  const showsClient = problems.some(({ client }) => client !== problems[0]?.client);

  function dismiss(problem?: Problem): void {
    // An occurrence that is not on screen yet must not go unseen.
    const until = problem ? problem.occurrences[0]?.time : current?.newest;
    if (problem) passFocusOn();
    dismissal.run({
      query: { ...query, until: until ?? query.until },
      key: problem?.key,
      restores: isDismissed,
    });
  }

  function step(by: 1 | -1): void {
    const rows = [...(list.current?.querySelectorAll<HTMLElement>(".problem-row") ?? [])];
    const at = rows.findIndex((row) => row.matches(":focus"));
    rows[Math.max(0, Math.min(rows.length - 1, at + by))]?.focus();
  }

  function dismissFocused(): void {
    const problem = problems.find(({ key }) => key === focusedProblem()?.dataset.key);
    if (problem) dismiss(problem);
  }

  useKeys("Problems", [
    { keys: ["ArrowDown", "j"], label: "Next row (Enter shows it)", run: () => step(1) },
    { keys: ["ArrowUp", "k"], label: "Previous row", run: () => step(-1) },
    { keys: ["Delete", "Backspace"], label: "Dismiss or restore", run: dismissFocused },
  ]);

  const actions = (
    <>
      {dismissal.undo && (
        <Button variant="quiet" icon={Undo2} onClick={dismissal.undo}>
          Undo
        </Button>
      )}
      {problems.length > 0 && (
        <Button variant="quiet" onClick={() => dismiss()}>
          {isDismissed ? "Restore all" : "Dismiss all"}
        </Button>
      )}
    </>
  );

  return (
    <section className="problems" aria-label="Problems">
      <Tabs
        label="Open or dismissed problems"
        tabs={[
          { id: "open", title: "Open", count: report?.open },
          { id: "dismissed", title: "Dismissed", count: report?.dismissed },
        ]}
        selected={tab}
        onSelect={setTab}
        actions={actions}
      >
        <div ref={list} className="problems-list">
          {error && <ErrorNotice error={error} onRetry={reload} />}
          {dismissal.error && <ErrorNotice error={dismissal.error} />}
          {problems.map((problem) => (
            <ProblemItem
              key={problem.key}
              problem={problem}
              isDismissed={isDismissed}
              showsClient={showsClient}
              onShow={onShow}
              onExpand={(rows) => setExpanded({ ...expanded, [problem.key]: rows })}
              onDismiss={() => dismiss(problem)}
            />
          ))}
          {current && current.omitted > 0 && (
            <Notice>
              Not shown: {plural(current.omitted, "more group")}. Choose a server or a shorter
              range.
            </Notice>
          )}
          {!error && problems.length === 0 && <Nothing report={current} />}
        </div>
      </Tabs>
    </section>
  );
}

function focusedProblem(): HTMLElement | null | undefined {
  return document.activeElement?.closest<HTMLElement>(".problem");
}

/** To the neighbour of a problem that is about to go. */
function passFocusOn(): void {
  const focused = focusedProblem();
  const neighbour = focused?.nextElementSibling ?? focused?.previousElementSibling;
  neighbour?.querySelector<HTMLElement>(".problem-row")?.focus();
}

function Nothing({ report }: { report: ProblemReport | undefined }): ReactElement {
  if (!report || report.is_loading) {
    return <EmptyState icon={Hourglass} title="Looking for problems…" />;
  }
  if (report.lists_dismissed) {
    return (
      <EmptyState icon={CircleCheck} title="Nothing dismissed">
        Dismiss a problem that you have dealt with, and it moves here.
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={CircleCheck} title="No problems">
      {report.dismissed > 0
        ? "All are dismissed. If one happens again, it comes back here."
        : "Nothing went wrong in this traffic. To look further, widen the range or clear the filter."}
    </EmptyState>
  );
}
