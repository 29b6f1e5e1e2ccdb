import type { ReactElement } from "react";
import type { Overview } from "../../bindings/Overview";
import { ErrorNotice } from "../../controls/Notice";
import { nowMicros } from "../../lib/text/format";
import { endingAt, queryFor, showsRows, type View } from "../../lib/view";
import { DetailsDock } from "../details/DetailsDock";
import { DetailsPane } from "../details/DetailsPane";
import { ProblemsView } from "../problems/ProblemsView";
import { SummaryView } from "../summary/SummaryView";
import { selectedRefs } from "./listState";
import { NoTraffic } from "./NoTraffic";
import { RowCommandsProvider } from "./RowCommandsProvider";
import type { RowList } from "./RowList";
import { TrafficGrid } from "./TrafficGrid";
import { TrafficToolbar } from "./TrafficToolbar";
import { useLastRestart } from "./useLastRestart";
import { useListState, useRowList } from "./useRowList";
import type { Topics } from "./useTopics";

interface Props {
  list: RowList;
  view: View;
  topics: Topics;
  overview: Overview | undefined;
  isDemoRunning: boolean;
  onChange: (change: Partial<View>) => void;
  onWrap: () => void;
  onDemo: () => void;
}

export function TrafficScreen(props: Props): ReactElement {
  const { list, view, topics, overview, onChange } = props;
  const pausedAt = useListState(list, (state) => state.pausedAt);
  useRowList(list, view, topics.shown);
  useLastRestart(view, pausedAt, onChange);

  function showCall(ref: string): void {
    onChange({ mode: "calls" });
    void list.jumpTo(ref);
  }

  return (
    <div className="screen">
      <TrafficToolbar
        list={list}
        view={view}
        topics={topics}
        overview={overview}
        onChange={onChange}
      />
      {view.mode === "summary" && (
        <SummaryView
          view={view}
          pausedAt={pausedAt}
          onShow={(change) => {
            // The Summary counts tool calls whatever the chips say.
            topics.show("tools");
            onChange(change);
          }}
          onOpen={(ref) => {
            topics.show("tools");
            showCall(ref);
          }}
        />
      )}
      {view.mode === "problems" && (
        <ProblemsView query={endingAt(queryFor(view, nowMicros()), pausedAt)} onShow={showCall} />
      )}
      {showsRows(view) && <Rows {...props} />}
    </div>
  );
}

/** The list, and the details of the selected row. */
function Rows(props: Props): ReactElement {
  const { list, view, overview, topics, onChange } = props;
  const isEmpty = useListState(list, (state) => state.isReady && state.total === 0);
  const selected = useListState(list, (state) => state.selected);
  const hasSeveral = useListState(list, (state) => selectedRefs(state).length > 1);
  const marks = useListState(list, (state) => state.marks);
  const error = useListState(list, (state) => state.error);
  const isFolded = view.mode === "calls";

  const rows = isEmpty ? (
    overview && (
      <NoTraffic
        {...props}
        overview={overview}
        onAllTopics={isFolded ? topics.showAll : undefined}
      />
    )
  ) : (
    <TrafficGrid
      list={list}
      view={view}
      showsClients={view.scope.client === undefined && (overview?.clients.length ?? 0) > 1}
      onSort={(sort) => onChange({ sort })}
    />
  );
  const details = selected !== null && (
    <DetailsPane rowRef={selected} marks={marks} onJump={list.jumpTo} onClose={list.deselect} />
  );

  return (
    <RowCommandsProvider
      list={list}
      isFolded={isFolded}
      onFilter={(filter) => onChange({ filter })}
    >
      {error && <ErrorNotice error={error} onRetry={list.refresh} />}
      <DetailsDock list={rows} details={details} needsList={hasSeveral} />
    </RowCommandsProvider>
  );
}
