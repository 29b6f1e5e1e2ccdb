import { redo, undo } from "@codemirror/commands";
import { closeSearchPanel, openSearchPanel } from "@codemirror/search";
import type { Command } from "@codemirror/view";
import { Redo2, Search, Undo2 } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useRef, useState } from "react";
import { useAction } from "../../api/useAction";
import type { EditCheck } from "../../bindings/EditCheck";
import { Button } from "../../controls/Button";
import { CopyButton } from "../../controls/CopyButton";
import { ErrorNotice, Notice } from "../../controls/Notice";
import { keyCap } from "../../lib/keys/keyCap";
import { visible } from "../../lib/text/visible";
import { markError } from "./errorMark";
import { useCodeEditor } from "./useCodeEditor";
import { useEditorKeys } from "./useEditorKeys";
import "./MessageEditor.css";

interface Props {
  label: string;
  /** Read once. It is laid out, and nothing but its spacing changes. */
  initialText: string;
  sendLabel: string;
  cancelLabel?: string;
  /** A third way out, before the other two. */
  otherAction?: ReactNode;
  /** False once there is nowhere to send it. The text can still be edited and copied. */
  canSend?: boolean;
  check: (text: string) => Promise<EditCheck>;
  /** A rejection is shown, and the text stays. */
  onSend: (text: string) => Promise<void>;
  onCancel: () => void;
}

/** Edits one JSON-RPC message, and sends only what passed `check`. It fills a large `Dialog`. */
export function MessageEditor(props: Props): ReactElement {
  const { label, initialText, sendLabel, cancelLabel = "Cancel", canSend = true } = props;
  const host = useRef<HTMLDivElement>(null);
  /** Of the text as it stands: any change clears them. */
  const [findings, setFindings] = useState<EditCheck>();
  const view = useCodeEditor(host, label, initialText, () => setFindings(undefined));
  useEffect(() => view?.focus(), [view]);
  const { error, warnings = [] } = findings ?? {};
  const isWarned = warnings.length > 0;

  const sending = useAction(async () => {
    if (!view || !canSend) return;
    const { doc } = view.state;
    const text = doc.toString();
    if (!isWarned) {
      const found = await props.check(text);
      // Typing went on meanwhile, so this is no longer what the user sees.
      if (view.state.doc !== doc) return;
      setFindings(found);
      if (found.error) markError(view, found.error);
      if (found.error || found.warnings.length > 0) return;
    }
    await props.onSend(text);
  });

  function run(command: Command): void {
    view?.focus();
    if (view) command(view);
  }
  useEditorKeys(host, {
    onSend: sending.run,
    onEscape() {
      if (view && closeSearchPanel(view)) view.focus();
      else if (!sending.running) props.onCancel();
    },
  });

  return (
    <div className="message-editor">
      <div ref={host} className="code-view" />
      <div className="message-findings">
        {error && (
          <Notice tone="danger">
            Not sent. Line {error.line}, column {error.column}: {visible(error.reason)}.
          </Notice>
        )}
        {isWarned && canSend && (
          <Notice tone="warning">{["Not sent yet.", ...warnings].map(visible).join("\n")}</Notice>
        )}
        {sending.error && canSend && <ErrorNotice error={sending.error} />}
      </div>
      <footer>
        <Button variant="quiet" icon={Undo2} title="Undo" onClick={() => run(undo)} />
        <Button variant="quiet" icon={Redo2} title="Redo" onClick={() => run(redo)} />
        <Button
          variant="quiet"
          icon={Search}
          title="Find and replace"
          onClick={() => run(openSearchPanel)}
        />
        <CopyButton label="Copy the text" text={() => view?.state.doc.toString() ?? initialText} />
        <span className="spacer" />
        {props.otherAction}
        <Button disabled={sending.running} onClick={props.onCancel}>
          {cancelLabel} <kbd aria-hidden>Esc</kbd>
        </Button>
        <Button variant="primary" disabled={!view || !canSend} onClick={() => sending.run()}>
          {isWarned ? `${sendLabel} anyway` : sendLabel} <kbd aria-hidden>{keyCap("Mod+S")}</kbd>
        </Button>
      </footer>
    </div>
  );
}
