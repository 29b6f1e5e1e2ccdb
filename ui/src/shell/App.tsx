import { Activity, type ReactElement, useState } from "react";
import { call } from "../backend";
import { ErrorNotice, Notice } from "../controls/Notice";
import { SplitPane } from "../controls/SplitPane";
import { EditorsScreen } from "../editors/EditorsScreen";
import { Wizard } from "../editors/Wizard";
import { KeysDialog } from "../keys/KeysDialog";
import { useKeys } from "../keys/useKeys";
import { nowMicros } from "../text/format";
import { visible } from "../text/visible";
import { TrafficScreen } from "../traffic/TrafficScreen";
import { DEFAULT_VIEW, rangeStart, type Scope } from "../traffic/view";
import { useAction } from "../useAction";
import { useQuery } from "../useQuery";
import { ErrorBoundary } from "./ErrorBoundary";
import { Sidebar } from "./Sidebar";
import { StatusBar } from "./StatusBar";
import type { Screen } from "./screens";
import { useFirstRun } from "./useFirstRun";
import "./App.css";

export function App(): ReactElement {
  const [screen, setScreen] = useState<Screen>("traffic");
  const [view, setView] = useState(DEFAULT_VIEW);
  const [dialog, setDialog] = useState<"wizard" | "keys" | null>(null);
  const overview = useQuery("overview", { since: rangeStart(view.range, nowMicros()) });
  const demo = useAction(() => call("run_demo", null));

  const openWizard = (): void => setDialog("wizard");
  const openKeys = (): void => setDialog("keys");
  const closeDialog = (): void => setDialog(null);

  function showTraffic(scope: Scope): void {
    setScreen("traffic");
    if (scope.client !== view.scope.client || scope.server !== view.scope.server) {
      setView({ ...view, scope });
    }
  }

  function runDemo(): void {
    closeDialog();
    showTraffic({});
    demo.run();
  }

  useFirstRun(overview.data, openWizard);
  useKeys("Window", [{ keys: ["?"], label: "List the keys", run: openKeys }]);

  const sidebar = (
    <Sidebar
      clients={overview.data?.clients ?? []}
      screen={screen}
      scope={view.scope}
      onScreen={(next) => (next === "traffic" ? showTraffic({}) : setScreen(next))}
      onScope={showTraffic}
    />
  );
  const main = (
    <main className="screen">
      {overview.error && <ErrorNotice error={overview.error} onRetry={overview.reload} />}
      {overview.data?.fault && <Notice tone="warning">{visible(overview.data.fault)}</Notice>}
      {demo.error && <ErrorNotice error={demo.error} onRetry={runDemo} />}
      {/* Hidden, not removed, so that the selection and the scroll position wait for the user. */}
      <Activity mode={screen === "traffic" ? "visible" : "hidden"}>
        <ErrorBoundary>
          <TrafficScreen
            view={view}
            overview={overview.data}
            isDemoRunning={demo.running}
            onView={setView}
            onWrap={openWizard}
            onDemo={runDemo}
          />
        </ErrorBoundary>
      </Activity>
      {screen === "editors" && (
        <ErrorBoundary>
          <EditorsScreen onWrap={openWizard} />
        </ErrorBoundary>
      )}
    </main>
  );

  return (
    <div className="app">
      <SplitPane
        id="sidebar"
        label="Resize the sidebar"
        direction="row"
        initial={0.17}
        min={[190, 660]}
        first={sidebar}
        second={main}
      />
      <StatusBar overview={overview.data} onKeys={openKeys} />
      {dialog === "wizard" && <Wizard onClose={closeDialog} onDemo={runDemo} />}
      {dialog === "keys" && <KeysDialog onClose={closeDialog} />}
    </div>
  );
}
