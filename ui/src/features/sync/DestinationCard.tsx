import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { remoteName } from "../../api/machine";
import type { Attempts } from "../../bindings/Attempts";
import type { LogAmount } from "../../bindings/LogAmount";
import type { SyncStatus } from "../../bindings/SyncStatus";
import { Badge } from "../../controls/Badge";
import { Button } from "../../controls/Button";
import { Notice } from "../../controls/Notice";
import { formatCount, formatMoment, formatSize, plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";

interface Props {
  title: string;
  icon: LucideIcon;
  status: SyncStatus | undefined;
  onConnect: () => void;
  /** What it is for, shown until it is connected. */
  children: ReactNode;
}

export function DestinationCard(props: Props): ReactElement {
  const { title, icon: Icon, status, onConnect, children } = props;
  return (
    <article className="sync-card" aria-label={title}>
      <header className="settings-row">
        <Icon aria-hidden />
        <h3>{title}</h3>
        <State status={status} />
        <span className="spacer" />
        <Button variant={status ? "quiet" : "normal"} onClick={onConnect}>
          {status ? "Change…" : "Connect…"}
        </Button>
      </header>
      {status ? <Facts status={status} /> : <p className="muted">{children}</p>}
    </article>
  );
}

function State({ status }: { status: SyncStatus | undefined }): ReactElement {
  if (!status) return <Badge plain>off</Badge>;
  if (status.is_failing || (status.kind === "store" && status.pull.is_failing)) {
    return <Badge tone="danger">failing</Badge>;
  }
  return (
    <Badge plain tone="success">
      on
    </Badge>
  );
}

function Facts({ status }: { status: SyncStatus }): ReactElement {
  return (
    <>
      <dl>
        <Fact label="Goes to">
          <code>{visible(status.destination)}</code>
        </Fact>
        {status.kind === "otlp" ? (
          <>
            <Fact label="Sends">
              {status.logs ? "Spans and events" : "Spans"},{" "}
              {status.payloads ? "with redacted payloads" : "metadata only"}
            </Fact>
            {status.header_names.length > 0 && (
              <Fact label="Headers">{visible(status.header_names.join(", "))}</Fact>
            )}
            {status.refused > 0 && (
              <Fact label="Refused">{formatCount(status.refused)} of the spans and events</Fact>
            )}
          </>
        ) : (
          <>
            <Fact label="Key">
              <code>{visible(status.key_file)}</code>
            </Fact>
            <Fact label={remoteName() ? "Machine" : "This machine"}>{visible(status.machine)}</Fact>
          </>
        )}
        <Fact label="Last success">{when(status.last_success)}</Fact>
        {status.kind === "store" && <Fact label="Last pull">{when(status.pull.last_success)}</Fact>}
        <Fact label="Backlog">{amount(status.backlog)}</Fact>
      </dl>
      {status.discarded.sessions > 0 && (
        <Notice tone="warning">
          The history limits discarded {amount(status.discarded)} unsent.
        </Notice>
      )}
      <LastError verb="Sending" attempts={status} />
      {status.kind === "store" && <LastError verb="Pulling" attempts={status.pull} />}
    </>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }): ReactElement {
  return (
    <>
      <dt className="muted">{label}</dt>
      <dd>{children}</dd>
    </>
  );
}

function LastError({ verb, attempts }: { verb: string; attempts: Attempts }): ReactElement | null {
  const { last_error: error, is_failing: isFailing } = attempts;
  if (!error) return null;
  return (
    <Notice tone={isFailing ? "danger" : "neutral"}>
      {isFailing ? `${verb} failed at` : `${verb} works again. It last failed at`}{" "}
      {when(error.time)}: {visible(error.message)}
    </Notice>
  );
}

function when(micros: number | null): string {
  return micros === null ? "Never" : formatMoment(micros);
}

function amount({ sessions, bytes }: LogAmount): string {
  return sessions === 0 ? "None" : `${formatSize(bytes)} from ${plural(sessions, "session")}`;
}
