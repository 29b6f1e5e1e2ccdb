import type { Text } from "@codemirror/state";
import { type ReactElement, type ReactNode, useEffect, useMemo, useState } from "react";
import type { Payload } from "../bindings/Payload";
import { CopyButton } from "../controls/CopyButton";
import { Notice } from "../controls/Notice";
import { Segmented } from "../controls/Segmented";
import { formatSize, formatTime } from "../text/format";
import { CodeView } from "./CodeView";
import { prettyDocument, rawDocument } from "./document";
import "./PayloadPane.css";

export type Layout = "pretty" | "raw";

const LAYOUTS = [
  { value: "pretty", label: "Pretty" },
  { value: "raw", label: "Raw" },
] as const;

interface Props {
  title: string;
  /** Stands in place of the title. */
  heading?: ReactNode;
  payload: Payload;
  layout: Layout;
  onLayout: (layout: Layout) => void;
  copyKey: string;
}

/** One message, laid out or exactly as recorded. Copy takes what is shown. */
export function PayloadPane(props: Props): ReactElement {
  const { title, heading, payload, layout, onLayout, copyKey } = props;
  const wantsPretty = payload.is_json && layout === "pretty";
  const raw = useMemo(() => rawDocument(payload.text), [payload.text]);
  const pretty = usePretty(wantsPretty ? payload.text : null);
  const shown = wantsPretty && pretty !== null ? pretty : raw;

  return (
    <section className="payload-pane" aria-label={title}>
      <header>
        {heading ?? <h3>{title}</h3>}
        <span className="payload-size truncate" title={formatTime(payload.time)}>
          {formatSize(payload.size)}
        </span>
        {payload.is_json && (
          <Segmented
            label={`${title} layout`}
            options={LAYOUTS}
            value={layout}
            onChange={onLayout}
          />
        )}
        <CopyButton
          label={`Copy ${title.toLowerCase()}`}
          text={() => shown?.toString() ?? payload.text}
          shortcut={{ key: copyKey, group: "Details" }}
        />
      </header>
      {payload.is_cut && (
        <Notice tone="warning">
          This line was too long to record whole. It was passed on in full.
        </Notice>
      )}
      {pretty === null && (
        <Notice>Nested too deeply to lay out, so it is shown as it was sent.</Notice>
      )}
      {shown ? (
        <CodeView
          label={`${title} text`}
          text={shown}
          isJson={payload.is_json && pretty !== null}
        />
      ) : (
        <p className="payload-missing">Laying out…</p>
      )}
    </section>
  );
}

/** Says why a pane has no message. */
export function MissingPayload({
  title,
  children,
}: {
  title: string;
  children: ReactNode;
}): ReactElement {
  return (
    <section className="payload-pane" aria-label={title}>
      <header>
        <h3>{title}</h3>
      </header>
      <p className="payload-missing">{children}</p>
    </section>
  );
}

/** Undefined while it is being laid out, and null when it cannot be. */
function usePretty(json: string | null): Text | null | undefined {
  const [done, setDone] = useState<{ json: string; text: Text | null }>();
  useEffect(() => {
    if (json === null) return;
    const work = new AbortController();
    void prettyDocument(json, work.signal).then((text) => {
      if (!work.signal.aborted) setDone({ json, text });
    });
    return () => work.abort();
  }, [json]);
  return done?.json === json ? done.text : undefined;
}
