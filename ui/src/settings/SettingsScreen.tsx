import type { ReactElement } from "react";
import { AgentAccess } from "../agent/AgentAccess";
import { RedactionTerms } from "../share/RedactionTerms";
import { SignIns } from "../signin/SignIns";
import { SyncSection } from "../sync/SyncSection";
import { HistorySections } from "./HistorySections";
import { RemoveMidwire } from "./RemoveMidwire";
import "./SettingsScreen.css";

export function SettingsScreen(): ReactElement {
  return (
    <div className="screen">
      <header className="toolbar">
        <h1>Settings</h1>
      </header>
      <div className="settings-page">
        <SignIns />
        <HistorySections />
        <RedactionTerms />
        <SyncSection />
        <AgentAccess />
        <RemoveMidwire />
      </div>
    </div>
  );
}
