import type { ReactElement } from "react";
import { RedactionTerms } from "../share/RedactionTerms";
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
        <HistorySections />
        <RedactionTerms />
        <RemoveMidwire />
      </div>
    </div>
  );
}
