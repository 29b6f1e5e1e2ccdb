import { ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import type { Overview } from "../bindings/Overview";
import { ErrorNotice } from "../controls/Notice";
import { Segmented } from "../controls/Segmented";
import { SplitPane } from "../controls/SplitPane";
import { useKeys } from "../keys/useKeys";
import { plural } from "../text/format";
import { visible } from "../text/visible";
import { DetailsPane } from "./DetailsPane";
import { NoTraffic } from "./NoTraffic";
import { TrafficGrid } from "./TrafficGrid";
import { useRowList } from "./useRowList";
import type { Range, View } from "./view";

const RANGES = [
  { value: "day", label: "Last 24 hours" },
  { value: "all", label: "All history" },
] as const;

interface Props {
  view: View;
  overview: Overview | undefined;
  isDemoRunning: boolean;
  onView: (view: View) => void;
  onWrap: () => void;
  onDemo: () => void;
}

export function TrafficScreen(props: Props): ReactElement {
  const { view, overview, onView } = props;
  const { client, server } = view.scope;
  const [list, state] = useRowList(view);
  const setRange = (range: Range): void => onView({ ...view, range });

  useKeys("Traffic", [
    {
      keys: ["h"],
      label: "Last 24 hours or all history",
      run: () => setRange(view.range === "day" ? "all" : "day"),
    },
  ]);

  const rows =
    state.isReady && state.total === 0 ? (
      overview && <NoTraffic {...props} overview={overview} />
    ) : (
      <TrafficGrid list={list} state={state} scope={view.scope} />
    );
  const details = state.selected !== null && (
    <DetailsPane rowRef={state.selected} onJump={list.jumpTo} onClose={() => list.select(null)} />
  );

  return (
    <div className="screen">
      <div className="toolbar">
        {client !== undefined && server !== undefined && (
          <>
            <span className="muted truncate">{visible(client)}</span>
            <ChevronRight className="muted" aria-hidden />
          </>
        )}
        <h1 className="truncate">{visible(server ?? client ?? "All traffic")}</h1>
        {state.total > 0 && <span className="muted">{plural(state.total, "row")}</span>}
        <span className="spacer" />
        <Segmented label="Time range" options={RANGES} value={view.range} onChange={setRange} />
      </div>
      {state.error && <ErrorNotice error={state.error} onRetry={list.refresh} />}
      <SplitPane
        id="details"
        label="Resize the details"
        direction="column"
        initial={0.5}
        min={[130, 160]}
        first={rows}
        second={details}
      />
    </div>
  );
}
