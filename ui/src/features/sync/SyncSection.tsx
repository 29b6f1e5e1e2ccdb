import { Activity, Download, LockKeyhole, Unplug, Upload } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useAction } from "../../api/useAction";
import { useCommandQuery } from "../../api/useCommandQuery";
import { Button } from "../../controls/Button";
import { Dialog } from "../../controls/Dialog";
import { ErrorNotice, Notice } from "../../controls/Notice";
import { Section, sectionElement } from "../../controls/Section";
import { useKeys } from "../../lib/keys/useKeys";
import { visible } from "../../lib/text/visible";
import { call } from "../../platform/backend";
import { DestinationCard } from "./DestinationCard";
import { RelayDialog } from "./RelayDialog";
import { StoreDialog } from "./StoreDialog";
import "./Sync.css";

/** The worker is another process, and tells the window nothing. */
const REFRESH_MS = 3000;

export function SyncSection(): ReactElement {
  const {
    data: all,
    error,
    reload,
  } = useCommandQuery("sync_status", null, {
    refetchInterval: ({ state }) => (state.data?.length || state.error ? REFRESH_MS : false),
  });
  const [dialog, setDialog] = useState<"otlp" | "store" | "disconnect">();
  const [news, setNews] = useState<string[]>([]);
  const relay = all?.find((destination) => destination.kind === "otlp");
  const store = all?.find((destination) => destination.kind === "store");
  const isConnected = Boolean(relay ?? store);

  const close = (): void => setDialog(undefined);
  function finish(sentences: string[]): void {
    reveal();
    setNews(sentences);
    close();
    reload();
  }
  const transfer = useAction((command: "sync_push" | "sync_pull") => {
    reveal();
    setNews([]);
    return call(command, null).then(setNews).finally(reload);
  });
  useKeys("Settings", [
    { keys: ["O"], label: "Connect a live relay", run: () => setDialog("otlp") },
    { keys: ["E"], label: "Connect encrypted sync", run: () => setDialog("store") },
    { keys: [">"], label: "Push now", run: () => isConnected && transfer.run("sync_push") },
    { keys: ["<"], label: "Pull now", run: () => store && transfer.run("sync_pull") },
    { keys: ["Q"], label: "Disconnect sync", run: () => isConnected && setDialog("disconnect") },
  ]);

  return (
    <Section id="sync" hint="Sends traffic to systems that you run, also while this app is closed.">
      {error && <ErrorNotice error={error} onRetry={reload} />}
      {news.length > 0 && <Notice>{news.map(visible).join("\n")}</Notice>}
      <div>
        <DestinationCard
          title="Live relay"
          icon={Activity}
          status={relay}
          onConnect={() => setDialog("otlp")}
        >
          Each finished call goes to your OpenTelemetry receiver as a span, within seconds.
        </DestinationCard>
        <DestinationCard
          title="Encrypted sync"
          icon={LockKeyhole}
          status={store}
          onConnect={() => setDialog("store")}
        >
          Your machines share redacted sessions through a folder or an S3 bucket that cannot read
          them.
        </DestinationCard>
      </div>
      {isConnected && (
        <div className="settings-row">
          <Button
            icon={Upload}
            disabled={transfer.running}
            onClick={() => transfer.run("sync_push")}
          >
            Push now
          </Button>
          {store && (
            <Button
              icon={Download}
              disabled={transfer.running}
              onClick={() => transfer.run("sync_pull")}
            >
              Pull now
            </Button>
          )}
          {transfer.running && <span className="muted">Working…</span>}
          <span className="spacer" />
          <Button icon={Unplug} onClick={() => setDialog("disconnect")}>
            Disconnect…
          </Button>
        </div>
      )}
      {transfer.error && <ErrorNotice error={transfer.error} />}
      {dialog === "otlp" && <RelayDialog current={relay} onDone={finish} onClose={close} />}
      {dialog === "store" && <StoreDialog current={store} onDone={finish} onClose={close} />}
      {dialog === "disconnect" && <DisconnectDialog onDone={() => finish([])} onClose={close} />}
    </Section>
  );
}

/** The keys work anywhere in Settings, so the outcome could appear out of sight. */
function reveal(): void {
  sectionElement("sync")?.scrollIntoView({ block: "nearest" });
}

interface DisconnectProps {
  onDone: () => void;
  onClose: () => void;
}

function DisconnectDialog({ onDone, onClose }: DisconnectProps): ReactElement {
  const disconnect = useAction(() => call("sync_disconnect", null).then(onDone));
  const actions = (
    <>
      <Button autoFocus onClick={onClose}>
        Cancel
      </Button>
      <span className="spacer" />
      <Button variant="danger" disabled={disconnect.running} onClick={() => disconnect.run()}>
        Disconnect
      </Button>
    </>
  );
  return (
    <Dialog title="Disconnect sync?" actions={actions} onClose={onClose}>
      <div className="settings-section">
        <p>
          All sending stops, and Midwire forgets the destinations and their credentials. What was
          sent or pulled stays where it is, and so does your key.
        </p>
        {disconnect.error && <ErrorNotice error={disconnect.error} />}
      </div>
    </Dialog>
  );
}
