import { Activity, type ReactElement, useCallback, useState } from "react";
import { ask } from "../api/machine";
import { useAction } from "../api/useAction";
import { useCommandQuery } from "../api/useCommandQuery";
import type { Row } from "../bindings/Row";
import type { ServerChoice } from "../bindings/ServerChoice";
import { ErrorBoundary } from "../controls/ErrorBoundary";
import { ErrorNotice, Notice } from "../controls/Notice";
import { SplitPane } from "../controls/SplitPane";
import { CallScreen } from "../features/call/CallScreen";
import { OpenCallContext } from "../features/call/useOpenCall";
import { ConfigNewsNotice } from "../features/editors/ConfigNewsNotice";
import { Wizard } from "../features/editors/Wizard";
import { DropHint } from "../features/import/DropHint";
import { ImportHost } from "../features/import/ImportHost";
import { Confirmation } from "../features/intercept/Confirmation";
import { InterceptError } from "../features/intercept/InterceptError";
import { RuleDraftProvider, useRuleDraft } from "../features/intercept/RuleDraftProvider";
import { RuleDialog } from "../features/rules/RuleDialog";
import { RulesScreen } from "../features/rules/RulesScreen";
import { LIST, type Place, placeFor, scopeAt } from "../features/servers/place";
import { ServersScreen } from "../features/servers/ServersScreen";
import { SettingsScreen } from "../features/settings/SettingsScreen";
import { SignInNotice } from "../features/signin/SignInNotice";
import { RowList } from "../features/traffic/RowList";
import { TrafficScreen } from "../features/traffic/TrafficScreen";
import { useTopics } from "../features/traffic/useTopics";
import { useKeys } from "../lib/keys/useKeys";
import { spanOf } from "../lib/range";
import { nowMicros } from "../lib/text/format";
import { visible } from "../lib/text/visible";
import { DEFAULT_VIEW, type Scope, showsRows, type View } from "../lib/view";
import { call } from "../platform/backend";
import { DemoNotice } from "./DemoNotice";
import { KeysDialog } from "./KeysDialog";
import { Sidebar } from "./Sidebar";
import { StatusBar } from "./StatusBar";
import type { Screen } from "./screens";
import { useCallPane } from "./useCallPane";
import { useFirstRun } from "./useFirstRun";
import "./App.css";

const ALL_HISTORY: View = { ...DEFAULT_VIEW, range: "all" };

export function App(): ReactElement {
  return (
    <RuleDraftProvider>
      <Shell />
    </RuleDraftProvider>
  );
}

function Shell(): ReactElement {
  const rules = useCommandQuery("rules", null);
  const { draft } = useRuleDraft();
  const [screen, setScreen] = useState<Screen>("traffic");
  const [beforeCall, setBeforeCall] = useState(screen);
  if (screen !== "call" && screen !== beforeCall) setBeforeCall(screen);
  const callPane = useCallPane(() => setScreen("call"));
  const [place, setPlace] = useState(LIST);
  const [view, setView] = useState(DEFAULT_VIEW);
  const [list] = useState(() => new RowList((request) => ask("rows", request)));
  const topics = useTopics();
  const [dialog, setDialog] = useState<"wizard" | "keys" | null>(null);
  const [offered, setOffered] = useState<ServerChoice[]>();
  const [showsDemoNotice, setShowsDemoNotice] = useState(false);
  const { since, until } = spanOf(view.range, nowMicros());
  const overview = useCommandQuery("overview", { since, until });
  const demo = useAction(() => call("run_demo", null));
  const clients = overview.data?.clients ?? [];
  const isConnected = callPane.connections.all.length > 0;
  const hasOtherClients = clients.length > 1;

  const openKeys = (): void => setDialog("keys");
  const closeDialog = (): void => setDialog(null);

  function openWizard(): void {
    setShowsDemoNotice(false);
    setDialog("wizard");
  }

  function offerWrap(servers: ServerChoice[]): void {
    setShowsDemoNotice(false);
    setOffered(servers);
  }

  const changeView = useCallback(
    (change: Partial<View>): void => setView((now) => ({ ...now, ...change })),
    [],
  );

  const showTraffic = useCallback(
    (change: Partial<View>): void => {
      setScreen("traffic");
      changeView(change);
    },
    [changeView],
  );

  const showPlace = useCallback((next: Place): void => {
    setScreen("servers");
    setPlace(next);
  }, []);

  /** Servers has a page for each scope too, so choosing one stays there. A conversation has none. */
  const showScope = useCallback(
    (scope: Scope): void =>
      screen === "servers" && !scope.conversation
        ? setPlace((from) => placeFor(scope, from))
        : showTraffic({ scope }),
    [screen, showTraffic],
  );

  /** Keeps the range, in which the sidebar counts, and nothing else that could hide rows. */
  const showCalls = useCallback(
    (change: Partial<View>): void => {
      list.pause(null);
      showTraffic({ mode: "calls", filter: "", zooms: [], ...change });
    },
    [list, showTraffic],
  );

  /** A filter from the Servers screen picks one tool's calls. */
  function showHistory(change: Partial<View>): void {
    if (change.filter) topics.show("tools");
    showCalls({ ...ALL_HISTORY, ...change });
  }

  function showScreen(next: Screen): void {
    setScreen(next);
    if (next === "traffic") changeView({ scope: {} });
    if (next === "servers") setPlace(LIST);
  }

  /** A held row passes any filter, but not another server's scope or a view without rows. */
  function showHeld(row: Row): void {
    const { client = row.client_title, server = row.server } = view.scope;
    showTraffic({
      scope: client === row.client_title && server === row.server ? view.scope : {},
      mode: showsRows(view) ? view.mode : "calls",
    });
    void list.jumpTo(row.ref);
  }

  function showRow(ref: string): void {
    showTraffic(DEFAULT_VIEW);
    void list.jumpTo(ref);
  }

  function runDemo(): void {
    closeDialog();
    showTraffic(DEFAULT_VIEW);
    setShowsDemoNotice(true);
    demo.run();
  }

  useFirstRun(overview.data, openWizard);
  useKeys("Window", [{ keys: ["?"], label: "List the keys", run: openKeys }]);

  const sidebar = (
    <Sidebar
      clients={clients}
      hasHistory={Boolean(overview.data?.sessions)}
      isConnected={isConnected}
      screen={screen}
      scope={screen === "servers" ? scopeAt(place) : view.scope}
      onScreen={showScreen}
      onScope={showScope}
      onPlace={showPlace}
      onTraffic={showCalls}
    />
  );
  const main = (
    <div className="screen">
      {overview.error && <ErrorNotice error={overview.error} onRetry={overview.reload} />}
      {overview.data?.error && <Notice tone="warning">{visible(overview.data.error)}</Notice>}
      {rules.data?.warning && <Notice tone="warning">{visible(rules.data.warning)}</Notice>}
      {demo.error && <ErrorNotice error={demo.error} onRetry={runDemo} />}
      {showsDemoNotice && !hasOtherClients && screen === "traffic" && (
        <DemoNotice onWrap={openWizard} onClose={() => setShowsDemoNotice(false)} />
      )}
      <InterceptError />
      {screen !== "settings" && <SignInNotice />}
      <ConfigNewsNotice onWrap={offerWrap} />
      {/* Hidden, not removed, so that the selection and the scroll position wait for the user. */}
      <Activity mode={screen === "traffic" ? "visible" : "hidden"}>
        <ErrorBoundary>
          <TrafficScreen
            list={list}
            view={view}
            topics={topics}
            overview={overview.data}
            isDemoRunning={demo.running}
            onChange={changeView}
            onWrap={openWizard}
            onDemo={runDemo}
          />
        </ErrorBoundary>
      </Activity>
      {(screen === "call" || isConnected) && (
        <Activity mode={screen === "call" ? "visible" : "hidden"}>
          <ErrorBoundary>
            <CallScreen
              connections={callPane.connections}
              onShowRow={showRow}
              onBack={() => setScreen(beforeCall)}
            />
          </ErrorBoundary>
        </Activity>
      )}
      <ErrorBoundary key={screen}>
        {screen === "servers" && (
          <ServersScreen place={place} onPlace={setPlace} onShowTraffic={showHistory} />
        )}
        {screen === "rules" && <RulesScreen />}
        {screen === "settings" && <SettingsScreen />}
      </ErrorBoundary>
    </div>
  );

  return (
    <div className="app">
      <Confirmation />
      <OpenCallContext value={callPane.open}>
        <SplitPane
          id="sidebar"
          label="Resize the sidebar"
          direction="row"
          initial={0.15}
          min={[176, 660]}
          first={sidebar}
          second={main}
          isSecondMain
        />
      </OpenCallContext>
      <StatusBar
        overview={overview.data}
        selected={() => list.state().selected}
        onShow={showHeld}
        onKeys={openKeys}
      />
      <ImportHost onImported={() => showTraffic(ALL_HISTORY)} />
      <DropHint />
      {callPane.dialogs}
      {dialog === "wizard" && <Wizard onClose={closeDialog} onDemo={runDemo} />}
      {offered && <Wizard only={offered} onClose={() => setOffered(undefined)} />}
      {draft && <RuleDialog initial={draft} />}
      {dialog === "keys" && <KeysDialog onClose={closeDialog} />}
    </div>
  );
}
