import { Check, type LucideIcon } from "lucide-react";
import { type ReactElement, useRef, useState } from "react";
import { Button, Menu, MenuItem, MenuSection, MenuTrigger, Popover } from "react-aria-components";
import { useKeys } from "../lib/keys/useKeys";
import "./Menu.css";

export interface MenuEntry {
  label: string;
  /** Only for an entry that is a switch. */
  isChecked?: boolean;
  isDisabled?: boolean;
  /** A line sets it off from the entries before it. */
  startsSection?: boolean;
  run: () => void;
}

export interface Point {
  x: number;
  y: number;
}

interface Props {
  label: string;
  entries: readonly MenuEntry[];
}

interface ButtonProps extends Props {
  icon: LucideIcon;
  variant?: "normal" | "quiet";
  /** Beside the button, a long menu has the window's whole height. */
  placement?: "bottom end" | "start top";
  shortcut: { key: string; group: string };
}

/** An icon that opens a menu. */
export function MenuButton(props: ButtonProps): ReactElement {
  const { label, entries, icon: Icon, variant = "normal", shortcut } = props;
  const [isOpen, setIsOpen] = useState(false);
  useKeys(shortcut.group, [{ keys: [shortcut.key], label, run: () => setIsOpen(true) }]);
  return (
    <MenuTrigger isOpen={isOpen} onOpenChange={setIsOpen}>
      <Button className="button" aria-label={label} data-variant={variant} data-icon-only>
        <Icon aria-hidden />
      </Button>
      <Popover className="popup" placement={props.placement ?? "bottom end"} offset={4}>
        <Entries label={label} entries={entries} onClose={() => setIsOpen(false)} />
      </Popover>
    </MenuTrigger>
  );
}

/** A menu at the pointer, open while it is mounted. */
export function ContextMenu(props: Props & { at: Point; onClose: () => void }): ReactElement {
  const { at, ...menu } = props;
  const anchor = useRef<HTMLSpanElement>(null);
  return (
    <>
      <span ref={anchor} style={{ position: "fixed", left: at.x, top: at.y }} />
      <Popover
        className="popup"
        aria-label={menu.label}
        triggerRef={anchor}
        placement="bottom start"
        offset={2}
        isOpen
        onOpenChange={menu.onClose}
      >
        <Entries {...menu} />
      </Popover>
    </>
  );
}

function Entries({ label, entries, onClose }: Props & { onClose: () => void }): ReactElement {
  const item = ({ label, isChecked, isDisabled, run }: MenuEntry): ReactElement => (
    <MenuItem
      key={label}
      id={label}
      className="popup-item"
      textValue={label}
      isDisabled={isDisabled}
      onAction={() => {
        onClose();
        run();
      }}
    >
      <span className="truncate">{label}</span>
      {isChecked && <Check aria-hidden />}
    </MenuItem>
  );
  return (
    <Menu className="menu" aria-label={label} autoFocus="first" escapeKeyBehavior="none">
      {sectionsOf(entries).map((group) => (
        <MenuSection
          key={group[0]?.label}
          className="menu-section"
          selectionMode={group.some(isSwitch) ? "multiple" : "none"}
          selectedKeys={group.filter((entry) => entry.isChecked).map((entry) => entry.label)}
        >
          {group.map(item)}
        </MenuSection>
      ))}
    </Menu>
  );
}

function isSwitch(entry: MenuEntry): boolean {
  return entry.isChecked !== undefined;
}

/** Switches share no section with other entries, which would be announced as switches too. */
function sectionsOf(entries: readonly MenuEntry[]): MenuEntry[][] {
  const sections: MenuEntry[][] = [];
  for (const entry of entries) {
    const last = sections.at(-1);
    if (last?.some(isSwitch) === isSwitch(entry) && !entry.startsSection) last.push(entry);
    else sections.push([entry]);
  }
  return sections;
}

/** The entries as a section of their own. */
export function section(entries: readonly MenuEntry[]): MenuEntry[] {
  return entries.map((entry, index) => ({ ...entry, startsSection: index === 0 }));
}
