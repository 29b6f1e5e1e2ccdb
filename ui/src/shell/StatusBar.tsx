import { Keyboard } from "lucide-react";
import type { ReactElement } from "react";
import type { Overview } from "../bindings/Overview";
import { Badge } from "../controls/Badge";
import { plural } from "../text/format";
import "./StatusBar.css";

interface Props {
  overview: Overview | undefined;
  onKeys: () => void;
}

export function StatusBar({ overview, onKeys }: Props): ReactElement {
  return (
    <footer className="status-bar">
      <Badge title="Midwire records traffic, and holds or changes none of it">PASSTHROUGH</Badge>
      {overview && <span>{plural(overview.messages, "message")}</span>}
      {overview && <span>{plural(overview.connected, "server")} connected</span>}
      <span role="status">{overview?.is_loading && "Reading history…"}</span>
      <span className="spacer" />
      <button type="button" title="Keyboard shortcuts (?)" onClick={onKeys}>
        <Keyboard aria-hidden />
        Shortcuts
      </button>
    </footer>
  );
}
