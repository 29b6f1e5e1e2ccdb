import { ZoomOut } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, type ReactElement, useRef, useState } from "react";
import { useCommandQuery } from "../../api/useCommandQuery";
import type { Activity } from "../../bindings/Activity";
import type { Query } from "../../bindings/Query";
import { Button } from "../../controls/Button";
import { useKeys } from "../../lib/keys/useKeys";
import { HOUR, type Span } from "../../lib/range";
import { formatMinute, formatMoment, plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import {
  BUCKETS,
  bars,
  bounds,
  clampBucket,
  describe,
  HEIGHT,
  type Stretch,
  spanOfStretch,
  WHOLE,
} from "./chart";
import "./ActivityChart.css";

const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
};

interface Props {
  query: Query;
  onZoom: (span: Span) => void;
  /** Left out when there is no zoom to go back from. */
  onZoomOut: (() => void) | undefined;
}

/** The matching rows over time, with the problems among them. */
export function ActivityChart({ query, onZoom, onZoomOut }: Props): ReactElement {
  const request = { query, buckets: BUCKETS };
  const { data, error } = useCommandQuery("activity", request);
  useKeys("Find", onZoomOut ? [{ keys: ["-"], label: "Zoom out", run: onZoomOut }] : []);

  return (
    <div className="activity">
      {!error && data?.rows.some((count) => count > 0) ? (
        <Plot live={data} onZoom={onZoom} />
      ) : (
        <p className="activity-none">{error ? visible(error.message) : data && "No activity"}</p>
      )}
      {onZoomOut && (
        <Button icon={ZoomOut} aria-label="Zoom out" title="Zoom out (-)" onClick={onZoomOut} />
      )}
    </div>
  );
}

function bucketAt({ currentTarget, clientX }: PointerEvent): number {
  const { left, width } = currentTarget.getBoundingClientRect();
  return clampBucket(((clientX - left) / width) * BUCKETS);
}

function Plot({ live, onZoom }: { live: Activity; onZoom: (span: Span) => void }): ReactElement {
  const plot = useRef<HTMLDivElement>(null);
  const [stretch, setStretch] = useState<Stretch | null>(null);
  /** The chart holds still during a drag, so that new traffic cannot move what is aimed at. */
  const [held, setHeld] = useState<Activity | null>(null);
  const activity = held ?? live;
  const peak = Math.max(...activity.rows);
  const problems = activity.problems.reduce((total, count) => total + count, 0);
  const { since, until } = spanOfStretch(activity, WHOLE);
  // Seconds say nothing of a long span, and would crowd out the count of problems.
  const axisLabel = until - since < HOUR ? formatMoment : formatMinute;
  const [first, end] = stretch ? bounds(stretch) : [0, 0];

  useKeys("Find", [
    {
      keys: ["+", "="],
      label: "Zoom: choose with Shift+← →, then Enter",
      run: () => plot.current?.focus(),
    },
  ]);

  function reset(): void {
    setStretch(null);
    setHeld(null);
  }

  function zoom(chosen: Stretch | null): void {
    if (chosen) onZoom(spanOfStretch(activity, chosen));
    reset();
  }

  function point(event: PointerEvent): void {
    const head = bucketAt(event);
    setStretch((now) => ({ anchor: held && now ? now.anchor : head, head }));
  }

  // The release has its own place: a quick drag ends before its last move is drawn.
  function release(event: PointerEvent): void {
    const head = bucketAt(event);
    if (held && stretch && head !== stretch.anchor) zoom({ anchor: stretch.anchor, head });
    else setHeld(null);
  }

  function press(event: KeyboardEvent): void {
    const step = KEY_STEPS[event.key];
    if (step !== undefined) {
      const { anchor, head: from } = stretch ?? { anchor: WHOLE.head, head: WHOLE.head };
      const head = clampBucket(from + step);
      setStretch({ anchor: event.shiftKey ? anchor : head, head });
    } else if (event.key === "Enter") zoom(stretch);
    else if (event.key === "Escape") plot.current?.blur();
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={plot}
      className="activity-plot"
      title="Drag to zoom"
      role="slider"
      tabIndex={0}
      aria-label={`Activity, ${describe(activity, WHOLE)}`}
      aria-valuemin={0}
      aria-valuemax={WHOLE.head}
      aria-valuenow={(stretch ?? WHOLE).head}
      aria-valuetext={describe(activity, stretch ?? WHOLE)}
      onFocus={() => setStretch({ anchor: WHOLE.head, head: WHOLE.head })}
      onBlur={reset}
      onKeyDown={press}
      // The keys stay with the list.
      onMouseDown={(event) => event.preventDefault()}
      onPointerDown={(event) => {
        if (event.button !== 0) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        point(event);
        setHeld(live);
      }}
      onPointerMove={point}
      onPointerUp={release}
      onPointerCancel={reset}
      onPointerLeave={() => held ?? setStretch(null)}
    >
      <svg viewBox={`0 0 ${BUCKETS} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden>
        <rect x={first} width={end - first} height={HEIGHT} />
        <path className="activity-rows" d={bars(activity.rows, peak)} />
        <path className="activity-problems" d={bars(activity.problems, peak)} />
      </svg>
      <div className="activity-axis">
        <span className="activity-end">{axisLabel(since)}</span>
        {stretch ? (
          <span className="truncate">{describe(activity, stretch)}</span>
        ) : (
          problems > 0 && (
            <span className="activity-key truncate">{plural(problems, "problem")}</span>
          )
        )}
        <span className="activity-end">{axisLabel(until)}</span>
      </div>
    </div>
  );
}
