import { ArrowLeftRight, History, Hourglass, Play, Plug, SearchX } from "lucide-react";
import type { ReactElement } from "react";
import type { Overview } from "../bindings/Overview";
import { Button } from "../controls/Button";
import { EmptyState } from "../controls/EmptyState";
import { useKeys } from "../keys/useKeys";
import type { View } from "./view";

interface Props {
  view: View;
  overview: Overview;
  isDemoRunning: boolean;
  onView: (view: View) => void;
  onWrap: () => void;
  onDemo: () => void;
}

/** Says why the list is empty, and what to do about it. */
export function NoTraffic(props: Props): ReactElement {
  const { view, overview, onView } = props;
  if (overview.is_loading) return <EmptyState icon={Hourglass} title="Reading history…" />;
  if (overview.sessions === 0) return <NothingRecorded {...props} />;
  if (view.range === "day") {
    return (
      <EmptyState
        icon={History}
        title="Nothing in the last 24 hours"
        actions={
          <Button onClick={() => onView({ ...view, range: "all" })}>Show all history</Button>
        }
      >
        New traffic appears here as it happens. Earlier traffic is in the history.
      </EmptyState>
    );
  }
  return (
    <EmptyState
      icon={SearchX}
      title="Nothing is recorded here"
      actions={<Button onClick={() => onView({ ...view, scope: {} })}>Show all traffic</Button>}
    >
      The logs of this client or server are no longer in the history.
    </EmptyState>
  );
}

function NothingRecorded({ isDemoRunning, onWrap, onDemo }: Props): ReactElement {
  useKeys("Traffic", [
    { keys: ["w"], label: "Wrap servers", run: onWrap },
    { keys: ["D"], label: "Run the demo", run: onDemo },
  ]);
  return (
    <EmptyState
      icon={ArrowLeftRight}
      title="No traffic yet"
      actions={
        <>
          <Button variant="primary" icon={Plug} onClick={onWrap}>
            Wrap servers…
          </Button>
          <Button icon={Play} disabled={isDemoRunning} onClick={onDemo}>
            {isDemoRunning ? "Starting the demo…" : "Run the demo"}
          </Button>
        </>
      }
    >
      Wrap your editor's MCP servers, restart the editor and use it as usual. Each request and its
      response will appear here. The demo needs no editor.
    </EmptyState>
  );
}
