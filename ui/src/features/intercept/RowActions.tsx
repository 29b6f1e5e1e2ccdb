import { Ellipsis, Pencil } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useAction } from "../../api/useAction";
import type { Row } from "../../bindings/Row";
import type { Verdict } from "../../bindings/Verdict";
import { Button } from "../../controls/Button";
import { MenuButton, type MenuEntry, section } from "../../controls/Menu";
import { ErrorNotice } from "../../controls/Notice";
import { keyCap } from "../../lib/keys/keyCap";
import { useKeys } from "../../lib/keys/useKeys";
import { ReplayActions } from "../replay/ReplayActions";
import { ClientWait } from "./ClientWait";
import { offerFor } from "./choices";
import { decide, followsGesture, useArmed } from "./decisions";
import { EditHeld } from "./EditHeld";
import { nextHeld } from "./holds";
import { useIntercept } from "./InterceptProvider";
import { useRowMenu } from "./useRowMenu";
import "./intercept.css";

interface Props {
  row: Row;
  /** A row stays on show until the next one has loaded, and a key is then not meant for it. */
  isSelected: boolean;
  onShow: (ref: string) => void;
  /** They end the row's menu. */
  moreEntries: readonly MenuEntry[];
}

/** What can be done with a row: decide on it while it is held, and replay it after. */
export function RowActions({ row, isSelected, onShow, moreEntries }: Props): ReactElement {
  const { held } = useIntercept();
  const menu = [...useRowMenu(row), ...section(moreEntries)];
  // Kept above the hold, so that a client that gives up does not take the user's text with it.
  const [edited, setEdited] = useState<string>();

  function moveOn(): void {
    const next = nextHeld(held, row.ref);
    if (next && next.ref !== row.ref) onShow(next.ref);
  }
  const stopEditing = (): void => setEdited(undefined);
  function finishEditing(): void {
    stopEditing();
    moveOn();
  }

  return (
    <div className="row-actions" data-held={row.hold ? true : undefined}>
      {row.hold ? (
        <HoldActions
          key={`${row.ref} ${row.hold.since}`}
          row={row}
          isSelected={isSelected}
          onEdit={() => setEdited(row.ref)}
          onDecided={moveOn}
        />
      ) : (
        <ReplayActions row={row} onShow={onShow} />
      )}
      {menu.length > 0 && (
        <MenuButton
          label="Row menu"
          icon={Ellipsis}
          variant="quiet"
          placement="start top"
          entries={menu}
          shortcut={{ key: "M", group: "Details" }}
        />
      )}
      {edited !== undefined && (
        <EditHeld rowRef={edited} onClose={stopEditing} onDecided={finishEditing} />
      )}
    </div>
  );
}

interface HoldProps extends Pick<Props, "row" | "isSelected"> {
  onEdit: () => void;
  onDecided: () => void;
}

function HoldActions({ row, isSelected, onEdit, onDecided }: HoldProps): ReactElement {
  const facts = useIntercept().held.find((held) => held.row.ref === row.ref);
  const { choices, canEdit } = offerFor(row, facts?.has_first_result ?? false);
  // A second press must not fall on this call's reply, which may be held before it is drawn.
  const [isDecided, setIsDecided] = useState(false);
  const isArmed = useArmed(!followsGesture());
  const decision = useAction(async (verdict: Verdict) => {
    if (isDecided || !isSelected || !isArmed) return;
    await decide(row, verdict);
    setIsDecided(true);
    onDecided();
  });

  useKeys("Held message", [
    ...choices.map(({ keys, label, verdict }) => ({
      keys,
      label,
      run: () => decision.run(verdict),
      ignoresRepeat: true,
    })),
    ...(canEdit ? [{ keys: ["m", "F6"], label: "Edit", run: onEdit }] : []),
  ]);

  return (
    <>
      {choices.map(({ label, effect, icon, keys, verdict, isPrimary }) => (
        <Button
          key={label}
          variant={isPrimary ? "primary" : "normal"}
          icon={icon}
          title={`${effect} (${keys.map(keyCap).join(" or ")})`}
          disabled={!isArmed}
          onClick={() => decision.run(verdict)}
        >
          {label}
        </Button>
      ))}
      {canEdit && (
        <Button icon={Pencil} title="Change it before it is sent (m or F6)" onClick={onEdit}>
          Edit
        </Button>
      )}
      <ClientWait row={row} />
      {decision.error && <ErrorNotice error={decision.error} />}
    </>
  );
}
