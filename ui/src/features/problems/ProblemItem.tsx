import {
  ChevronDown,
  ChevronRight,
  CircleAlert,
  Info,
  type LucideIcon,
  TriangleAlert,
  Undo2,
  X,
} from "lucide-react";
import { Fragment, type ReactElement, type ReactNode, useState } from "react";
import { useCommandQuery } from "../../api/useCommandQuery";
import type { Evidence } from "../../bindings/Evidence";
import type { Problem } from "../../bindings/Problem";
import type { Severity } from "../../bindings/Severity";
import type { Tone } from "../../controls/Badge";
import { Button } from "../../controls/Button";
import { formatCount, formatMoment } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { RestartAndReplayButton } from "../replay/RestartAndReplay";
import { canReplay } from "../row/canReplay";
import { BugReportButton } from "../share/BugReportButton";
import { RemedyButton } from "./RemedyButton";

const MORE_ROWS = 50;

const LOOKS: Record<Severity, { tone: Tone; icon: LucideIcon }> = {
  serious: { tone: "danger", icon: CircleAlert },
  warning: { tone: "warning", icon: TriangleAlert },
  note: { tone: "neutral", icon: Info },
};

interface Props {
  problem: Problem;
  isDismissed: boolean;
  showsClient: boolean;
  onShow: (ref: string) => void;
  onExpand: (rows: number) => void;
  /** Dismisses it, or restores it if it is dismissed. */
  onDismiss: () => void;
}

/** A problem and its newest occurrence. Opened, it adds the explanation and the earlier ones. */
export function ProblemItem(props: Props): ReactElement {
  const { problem, isDismissed, showsClient, onShow, onExpand, onDismiss } = props;
  const { title, subject, server, client, count, occurrences } = problem;
  const [isOpen, setOpen] = useState(false);
  const { tone, icon: Icon } = LOOKS[problem.severity];
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const newest = occurrences[0];

  return (
    <article className="problem" aria-label={title} data-key={problem.key}>
      <header data-tone={tone}>
        <h2>
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <Chevron aria-hidden />
            <Icon className="problem-icon" aria-label={problem.severity} />
            <strong>{title}</strong>
            {subject !== null && <code className="truncate">{visible(subject)}</code>}
            <span className="muted truncate">
              {visible(showsClient ? `${server} in ${client}` : server)}
            </span>
            <span className="spacer" />
            {count > 1 && <span className="muted problem-count">{formatCount(count)} times</span>}
          </button>
        </h2>
        <Button
          variant="quiet"
          icon={isDismissed ? Undo2 : X}
          aria-label={isDismissed ? "Restore" : "Dismiss"}
          title={isDismissed ? "Restore (Delete)" : "Dismiss until it happens again (Delete)"}
          onClick={onDismiss}
        />
      </header>
      <ul>
        {occurrences.slice(0, isOpen ? undefined : 1).map(({ ref, time, text }) => (
          <li key={ref}>
            <button
              type="button"
              className="problem-row data"
              title="Show in Calls"
              onClick={() => onShow(ref)}
            >
              <time className="muted">{formatMoment(time)}</time>
              <span className={isOpen ? undefined : "truncate"}>{visible(text)}</span>
            </button>
          </li>
        ))}
      </ul>
      <Explanation problem={problem} isWhole={isOpen} onShow={onShow} />
      {problem.remedy && !isDismissed && <RemedyButton problem={problem} remedy={problem.remedy} />}
      {isOpen && (
        <footer>
          {problem.can_expand && (
            <Button variant="quiet" onClick={() => onExpand(occurrences.length + MORE_ROWS)}>
              Show earlier ones ({formatCount(count - occurrences.length)})
            </Button>
          )}
          {newest && <TryAgain rowRef={newest.ref} onShow={onShow} />}
          {newest && <BugReportButton rowRef={newest.ref} />}
        </footer>
      )}
    </article>
  );
}

/** Only for a problem with a call. */
function TryAgain({ rowRef, onShow }: { rowRef: string } & Pick<Props, "onShow">): ReactNode {
  const row = useCommandQuery("outline", { ref: rowRef }).data?.row;
  return row && canReplay(row) && <RestartAndReplayButton rowRef={rowRef} onSent={onShow} />;
}

interface ExplanationProps extends Pick<Props, "problem" | "onShow"> {
  /** Otherwise only stderr is shown, and the advice for a serious problem. */
  isWhole: boolean;
}

function Explanation({ problem, isWhole, onShow }: ExplanationProps): ReactElement | null {
  const advice = isWhole || problem.severity === "serious" ? problem.advice : null;
  const shown = problem.evidence.filter((evidence) => isWhole || evidence.is_stderr);
  if (!isWhole && advice === null && shown.length === 0) return null;
  return (
    <dl>
      {isWhole && (
        <>
          <dt>Meaning</dt>
          <dd>{problem.meaning}</dd>
        </>
      )}
      {advice !== null && (
        <>
          <dt>What to do</dt>
          <dd>{visible(advice)}</dd>
        </>
      )}
      {shown.map((evidence) => (
        <Fragment key={evidence.label}>
          <dt>{evidence.label}</dt>
          <dd>
            <EvidenceText evidence={evidence} onShow={onShow} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function EvidenceText(props: { evidence: Evidence } & Pick<Props, "onShow">): ReactElement {
  const { lines, ref, is_stderr } = props.evidence;
  return (
    <pre>
      {lines.map(visible).join("\n")}{" "}
      {ref !== null && (
        <button type="button" className="problem-link" onClick={() => props.onShow(ref)}>
          {is_stderr ? "Show all stderr" : "Show"}
        </button>
      )}
    </pre>
  );
}
