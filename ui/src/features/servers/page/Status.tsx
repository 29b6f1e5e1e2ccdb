import { Play } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../../controls/Button";
import { Notice } from "../../../controls/Notice";
import { useKeys } from "../../../lib/keys/useKeys";
import { formatMoment } from "../../../lib/text/format";
import { visible, visibleLines } from "../../../lib/text/visible";
import { Facts } from "../../doctor/Facts";
import { Findings } from "../../doctor/Findings";
import { AMBIGUOUS, shortPath } from "../../editors/wording";
import { Health } from "../Health";
import { PageSection } from "../PageSection";
import { entryOf } from "../place";
import { type ServerProps, testing } from "../tasks";
import { useMemory } from "../useMemory";
import { CONNECTIONS, commandOf } from "../wording";

/** How the server is doing, with Doctor's findings and what its editor gave it. */
export function Status({ server, inventory, actions }: ServerProps): ReactElement {
  const { findings, failure, last_start: start } = server;
  const test = testing(server);
  const memory = useMemory([server])(server);
  const file = entryOf(server)?.file;
  const shellError = inventory.checkup?.shell_error;
  const runTest = (): void => actions.begin(test);
  useKeys("Server", test ? [{ keys: ["t"], label: "Test start", run: runTest }] : []);

  const button = test && (
    <Button icon={Play} title="Start it without its editor (t)" onClick={runTest}>
      Test start
    </Button>
  );
  return (
    <PageSection title="Status" hint={<Health server={server} />} actions={button}>
      <Findings findings={findings} />
      {failure && findings.length === 0 && <Notice tone="danger">{visibleLines(failure)}</Notice>}
      {server.condition === "ambiguous" && <Notice>{AMBIGUOUS}</Notice>}
      <Facts
        facts={{
          Editor: server.editor ?? "Any client",
          Connection: CONNECTIONS[server.connection],
          [server.source.kind === "config" && server.source.entry.origin ? "Host" : "Command"]:
            commandOf(server),
          Config: file ? shortPath(file, inventory.scan.user_home) : "",
          "Last active": server.last_active === null ? "" : formatMoment(server.last_active),
          Memory: memory?.parts ?? "",
        }}
      />
      {start && (
        <details open={findings.length > 0}>
          <summary className="muted">What it was given at its last start</summary>
          <Facts
            facts={{
              Folder: start.folder,
              PATH: start.path ?? "(not set)",
              "Only in your shell": start.lacks.join("\n"),
            }}
          />
          {shellError && <p className="muted">{visible(shellError)}</p>}
        </details>
      )}
    </PageSection>
  );
}
