import { type ReactElement, useCallback, useEffect, useState } from "react";
import { useAction } from "../../api/useAction";
import type { ExportFormat } from "../../bindings/ExportFormat";
import type { ExportRequest } from "../../bindings/ExportRequest";
import { Button } from "../../controls/Button";
import { Dialog } from "../../controls/Dialog";
import { ErrorNotice, Notice } from "../../controls/Notice";
import { ScrollArea } from "../../controls/ScrollArea";
import { Segmented } from "../../controls/Segmented";
import { plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { call, pickSavePath } from "../../platform/backend";
import { contents, ExportPreview } from "./ExportPreview";
import { TermsEditor } from "./RedactionTerms";
import { useExportJob } from "./useExportJob";
import "./share.css";

const FORMATS = [
  { value: "json", label: "JSON" },
  { value: "markdown", label: "Markdown" },
] as const;
const PURPOSES: Record<ExportFormat, string> = {
  json: "To import into Midwire",
  markdown: "To read without Midwire",
};
const EVERYTHING: Selection = { query: {} };

export type Selection = Pick<ExportRequest, "query" | "only_problems" | "refs">;

export interface SelectedRows {
  /** A block of stderr is one row, with a ref for each line. */
  refs: string[];
  count: number;
}

interface Props {
  /** The selected rows. They are offered first. */
  selected?: SelectedRows;
  shown?: Selection;
  onClose: () => void;
}

interface Extent {
  value: string;
  label: string;
  selection: Selection;
}

function extentsOf({ selected, shown }: Props): Extent[] {
  const rows = { query: {}, refs: selected?.refs };
  return [
    ...(selected
      ? [{ value: "selected", label: plural(selected.count, "selected row"), selection: rows }]
      : []),
    ...(shown ? [{ value: "shown", label: "What is shown", selection: shown }] : []),
    { value: "all", label: "Everything", selection: EVERYTHING },
  ];
}

export function ExportDialog(props: Props): ReactElement {
  const { onClose } = props;
  // As they were when it opened, so that the preview stays true.
  const [extents] = useState(() => extentsOf(props));
  const [extent, setExtent] = useState(extents[0]?.value ?? "all");
  const [format, setFormat] = useState<ExportFormat>("json");
  const [target, setTarget] = useState({ path: "", asRecorded: false });
  const [preview, startPreview] = useExportJob();
  const [saving, startSaving] = useExportJob();
  const selection = extents.find(({ value }) => value === extent)?.selection ?? EVERYTHING;

  const refresh = useCallback(
    () => startPreview({ ...selection, format, as_recorded: false }),
    [startPreview, selection, format],
  );
  useEffect(refresh, [refresh]);

  const save = useAction(async (asRecorded: boolean) => {
    const path = await pickSavePath(await call("export_file_name", format));
    if (path === null) return;
    setTarget({ path, asRecorded });
    startSaving({ ...selection, format, as_recorded: asRecorded, path });
  });

  if (saving.is === "finished") {
    const done = (
      // The key makes it a new button, and only a new one takes the focus.
      <Button key="done" variant="primary" autoFocus onClick={onClose}>
        Done
      </Button>
    );
    return (
      <Dialog title="Export" actions={done} onClose={onClose}>
        <div className="share-stack">
          <Notice tone={target.asRecorded ? "warning" : "success"}>
            {target.asRecorded
              ? "Exported as recorded. The file may hold secrets."
              : `Exported with ${plural(saving.summary.redacted, "value")} redacted.`}
          </Notice>
          <p className="data">{visible(target.path)}</p>
          <p className="muted">{contents(saving.summary)}</p>
        </div>
      </Dialog>
    );
  }

  const isEmpty = preview.is === "finished" && preview.summary.sessions === 0;
  const disabled = isEmpty || save.running || saving.is === "running";
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <span className="spacer" />
      {format === "json" && (
        <Button disabled={disabled} title="Leaves secrets in" onClick={() => save.run(true)}>
          Export as recorded
        </Button>
      )}
      <Button variant="primary" disabled={disabled} onClick={() => save.run(false)}>
        Export redacted
      </Button>
    </>
  );
  const error = saving.is === "failed" ? saving.error : save.error;
  return (
    <Dialog title="Export" actions={actions} onClose={onClose}>
      <div className="share-stack">
        {error && <ErrorNotice error={error} />}
        {saving.is === "running" ? (
          <Progress label={`Writing ${visible(target.path)}`} done={saving.done} />
        ) : (
          <>
            <Segmented
              label="What to export"
              options={extents}
              value={extent}
              onChange={setExtent}
            />
            <div className="share-format">
              <Segmented label="Format" options={FORMATS} value={format} onChange={setFormat} />
              <span className="muted">{PURPOSES[format]}</span>
            </div>
            <ScrollArea className="share-preview">
              {preview.is === "running" && (
                <Progress label="Looking for secrets" done={preview.done} />
              )}
              {preview.is === "failed" && <ErrorNotice error={preview.error} onRetry={refresh} />}
              {preview.is === "finished" && <ExportPreview summary={preview.summary} />}
            </ScrollArea>
            <TermsEditor onChange={refresh} />
          </>
        )}
      </div>
    </Dialog>
  );
}

function Progress({ label, done }: { label: string; done: number }): ReactElement {
  return (
    <label className="share-progress muted">
      {label}
      <progress value={done} />
    </label>
  );
}
