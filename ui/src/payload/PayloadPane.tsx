import type { ReactElement, ReactNode } from "react";
import { CopyButton } from "../controls/CopyButton";
import { ErrorNotice, Notice } from "../controls/Notice";
import { Segmented } from "../controls/Segmented";
import { formatSize, formatTime } from "../text/format";
import { CodeView, type Emphasis } from "./CodeView";
import { type Layout, usePayload } from "./usePayload";
import "./PayloadPane.css";

const LAYOUTS = [
  { value: "rendered", label: "Rendered" },
  { value: "pretty", label: "Pretty" },
  { value: "raw", label: "Raw" },
] as const;

interface Props extends Emphasis {
  title: string;
  /** Give it as the `key` too. */
  messageRef: string;
  canRender?: boolean;
  layout: Layout;
  onLayout: (layout: Layout) => void;
  copyKey: string;
  /** Stands between the head and the text. */
  notice?: ReactNode;
}

/** One message: rendered, laid out or exactly as recorded. Copy takes what is shown. */
export function PayloadPane(props: Props): ReactElement {
  const {
    title,
    messageRef,
    canRender = false,
    layout,
    onLayout,
    copyKey,
    notice,
    ...emphasis
  } = props;
  const { payload, error, retry, isRenderable, drawing } = usePayload(
    messageRef,
    layout,
    canRender,
  );

  return (
    <section className="payload-pane" aria-label={title}>
      <header>
        <h3 className="truncate">{title}</h3>
        <span className="payload-size truncate" title={payload && formatTime(payload.time)}>
          {payload && formatSize(payload.size)}
        </span>
        {payload?.is_json && (
          <Segmented
            label={`${title} layout`}
            options={isRenderable ? LAYOUTS : LAYOUTS.slice(1)}
            value={layout === "rendered" && !isRenderable ? "pretty" : layout}
            onChange={onLayout}
          />
        )}
        {payload && (
          <CopyButton
            label={`Copy ${title.toLowerCase()}`}
            text={() => drawing?.text.toString() ?? payload.text}
            shortcut={{ key: copyKey, group: "Details" }}
          />
        )}
      </header>
      {notice}
      {error && <ErrorNotice error={error} onRetry={retry} />}
      {payload?.is_cut && (
        <Notice tone="warning">
          This line was too long to record whole. It was passed on in full.
        </Notice>
      )}
      {drawing?.isTooDeep && (
        <Notice>Nested too deeply to lay out, so it is shown as it was sent.</Notice>
      )}
      {drawing && <CodeView label={`${title} text`} shown={drawing} {...emphasis} />}
      {!drawing && !error && <p className="payload-missing">Opening…</p>}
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
        <h3 className="truncate">{title}</h3>
      </header>
      <p className="payload-missing">{children}</p>
    </section>
  );
}
