import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { useAction } from "../../api/useAction";
import { FailureDialog } from "../../controls/FailureDialog";
import { useKeys } from "../../lib/keys/useKeys";
import { call } from "../../platform/backend";
import { SaveCheckDialog } from "../check/SaveCheckDialog";
import { DraftDialog } from "../replay/DraftDialog";
import { useRestartAndReplay } from "../replay/RestartAndReplay";
import { useReplay } from "../replay/useReplay";
import { type RowCommands, RowCommandsContext } from "../row/useRowCommands";
import { copyRows } from "../share/copyRows";
import { ExportDialog, type SelectedRows } from "../share/ExportDialog";
import { selectedRefs } from "./listState";
import type { RowList } from "./RowList";
import { useListState } from "./useRowList";

const FEEDBACK_MS = 1500;

interface Props {
  list: RowList;
  isFolded: boolean;
  onFilter: (filter: string) => void;
  children: ReactNode;
}

/** What can be done with the selected rows. Its dialogs outlast the menu that opens them. */
export function RowCommandsProvider({ list, isFolded, onFilter, children }: Props): ReactElement {
  const selected = useListState(list, (state) => state.selected);
  const count = useListState(list, (state) => selectedRefs(state).length);
  const [edited, setEdited] = useState<string | null>(null);
  const [exported, setExported] = useState<SelectedRows>();
  const [checked, setChecked] = useState<string[]>();
  const [isCopied, setIsCopied] = useState(false);
  const { send, question } = useReplay(selected ?? "", "Replay", list.jumpTo);
  const restart = useRestartAndReplay(selected ?? "", list.jumpTo);

  const refs = (): Promise<string[]> =>
    call("unfold_rows", { refs: selectedRefs(list.state()), is_folded: isFolded });
  const replay = useAction(() => send(null));
  const copy = useAction(async () => {
    await copyRows(await refs());
    setIsCopied(true);
  });
  const exporting = useAction(async () => setExported({ refs: await refs(), count }));

  useEffect(() => {
    if (!isCopied) return;
    const timer = setTimeout(() => setIsCopied(false), FEEDBACK_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);

  const keys = [
    { keys: ["y"], label: "Copy the selected rows", run: copy.run, hasPriority: true },
    { keys: ["Y"], label: "Export the selected rows", run: exporting.run, hasPriority: true },
  ];
  // The details bind the same keys, to copy one row's request and reply without redaction.
  useKeys("Several rows", count > 1 ? keys : []);

  const commands: RowCommands = {
    selected,
    count,
    isCopied,
    replay: () => replay.run(),
    restartAndReplay: restart.run,
    edit: () => setEdited(selected),
    copy: () => copy.run(),
    export: () => exporting.run(),
    saveAsCheck: () => setChecked(selectedRefs(list.state())),
    filterBy: onFilter,
  };

  return (
    <RowCommandsContext value={commands}>
      {children}
      {question}
      {restart.dialogs}
      {edited !== null && (
        <DraftDialog
          title="Edit and replay"
          verb="Replay"
          rowRef={edited}
          onShow={list.jumpTo}
          onClose={() => setEdited(null)}
        />
      )}
      {exported && <ExportDialog selected={exported} onClose={() => setExported(undefined)} />}
      {checked && <SaveCheckDialog refs={checked} onClose={() => setChecked(undefined)} />}
      <FailureDialog title="The replay failed" error={replay.error} />
      <FailureDialog title="The rows were not copied" error={copy.error} />
      <FailureDialog title="The rows cannot be exported" error={exporting.error} />
    </RowCommandsContext>
  );
}
