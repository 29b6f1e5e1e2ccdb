import { type ReactElement, useState } from "react";
import type { Details } from "../bindings/Details";
import type { RowKind } from "../bindings/RowKind";
import { Segmented } from "../controls/Segmented";
import { SplitPane } from "../controls/SplitPane";
import { useKeys } from "../keys/useKeys";
import { type Layout, MissingPayload, PayloadPane } from "../payload/PayloadPane";
import { useRemembered } from "../useRemembered";

const TITLES: Record<RowKind, string> = {
  call: "Request",
  notification: "Notification",
  reply: "Reply",
  raw: "Line",
  stderr: "Stderr",
  event: "Record",
};

const ENDINGS = [
  { value: "Response", label: "Response" },
  { value: "Cancellation", label: "Cancellation" },
] as const;

/** A call's request and response side by side, or any other row's one message. */
export function Exchange({ details }: { details: Details }): ReactElement {
  const [requestLayout, setRequestLayout] = useRemembered<Layout>("layout.request", "pretty");
  const [responseLayout, setResponseLayout] = useRemembered<Layout>("layout.response", "pretty");

  function switchLayouts(): void {
    const layout = requestLayout === "pretty" ? "raw" : "pretty";
    setRequestLayout(layout);
    setResponseLayout(layout);
  }
  useKeys("Details", [{ keys: ["p"], label: "Pretty or raw", run: switchLayouts }]);

  return (
    <SplitPane
      id="exchange"
      label="Resize request and response"
      direction="row"
      initial={0.5}
      min={[260, 260]}
      first={
        <PayloadPane
          title={TITLES[details.row.kind]}
          payload={details.request}
          layout={requestLayout}
          onLayout={setRequestLayout}
          copyKey="c"
        />
      }
      second={
        details.row.kind === "call" && (
          <Ending
            key={details.row.ref}
            details={details}
            layout={responseLayout}
            onLayout={setResponseLayout}
          />
        )
      }
    />
  );
}

interface EndingProps {
  details: Details;
  layout: Layout;
  onLayout: (layout: Layout) => void;
}

/** How a call ended: with a response, a cancellation, both (a late reply) or neither. */
function Ending({ details, layout, onLayout }: EndingProps): ReactElement {
  const { row, response, cancellation } = details;
  const [chosen, setChosen] = useState<(typeof ENDINGS)[number]["value"]>("Response");
  const title = response ? chosen : "Cancellation";
  const payload = title === "Response" ? response : cancellation;

  if (!payload) {
    return (
      <MissingPayload title="Response">
        {row.outcome === "pending" ? "Waiting for the reply…" : "No reply came."}
      </MissingPayload>
    );
  }
  const choice = response && cancellation && (
    <Segmented label="Message" options={ENDINGS} value={chosen} onChange={setChosen} />
  );
  return (
    <PayloadPane
      title={title}
      heading={choice}
      payload={payload}
      layout={layout}
      onLayout={onLayout}
      copyKey="C"
    />
  );
}
