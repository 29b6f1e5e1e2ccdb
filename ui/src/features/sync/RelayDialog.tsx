import { Plus, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { SyncStatus } from "../../bindings/SyncStatus";
import { Button } from "../../controls/Button";
import { ConnectDialog, type Endings, Field } from "./ConnectDialog";

interface Props extends Endings {
  current: Extract<SyncStatus, { kind: "otlp" }> | undefined;
}

interface Header {
  key: number;
  name: string;
  value: string;
}

export function RelayDialog({ current, ...endings }: Props): ReactElement {
  // The window is given no credential, so a masked address and the headers' values are typed anew.
  const shown = current?.destination ?? "";
  const [endpoint, setEndpoint] = useState(shown.includes("<") ? "" : shown);
  const [headers, setHeaders] = useState<Header[]>(
    (current?.header_names ?? []).map((name, key) => ({ key, name, value: "" })),
  );
  const [logs, setLogs] = useState(current?.logs ?? true);
  const [payloads, setPayloads] = useState(current?.payloads ?? false);

  const edit = (key: number, change: Partial<Header>): void =>
    setHeaders(headers.map((header) => (header.key === key ? { ...header, ...change } : header)));
  const add = (): void =>
    setHeaders([...headers, { key: (headers.at(-1)?.key ?? 0) + 1, name: "", value: "" }]);
  const otlp = {
    endpoint: endpoint.trim(),
    headers: Object.fromEntries(headers.map(({ name, value }) => [name.trim(), value.trim()])),
    logs,
    payloads,
  };
  return (
    <ConnectDialog title="Connect a live relay" destination={{ otlp }} {...endings}>
      <Field
        label="OTLP/HTTP endpoint"
        hint={
          current
            ? "Calls that still wait are sent here too. To drop them, disconnect first."
            : "Only calls made from now on are sent."
        }
        placeholder="http://localhost:4318"
        autoFocus
        required
        value={endpoint}
        onChange={setEndpoint}
      />
      {headers.map(({ key, name, value }) => (
        <div key={key} className="sync-pair">
          <Field
            label="Header"
            placeholder="Authorization"
            required
            value={name}
            onChange={(name) => edit(key, { name })}
          />
          <Field
            label="Value"
            type="password"
            required
            value={value}
            onChange={(value) => edit(key, { value })}
          >
            <Button
              variant="quiet"
              icon={X}
              title="Remove this header"
              onClick={() => setHeaders(headers.filter((header) => header.key !== key))}
            />
          </Field>
        </div>
      ))}
      <div className="settings-row">
        <Button icon={Plus} onClick={add}>
          Add a header
        </Button>
      </div>
      <label className="settings-row">
        <input type="checkbox" checked={logs} onChange={({ target }) => setLogs(target.checked)} />
        Send log events too
        <span className="muted">(not for a receiver of traces only)</span>
      </label>
      <label className="settings-row">
        <input
          type="checkbox"
          checked={payloads}
          onChange={({ target }) => setPayloads(target.checked)}
        />
        Send arguments and results, redacted
      </label>
    </ConnectDialog>
  );
}
