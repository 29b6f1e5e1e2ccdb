import { useCommandQuery } from "../../api/useCommandQuery";
import type { Outcome } from "../../bindings/Outcome";
import type { Row } from "../../bindings/Row";
import { type MenuEntry, section } from "../../controls/Menu";
import { plural } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { call } from "../../platform/backend";
import { RESTART_AND_REPLAY } from "../replay/RestartAndReplay";
import { canReplay } from "../row/canReplay";
import { isClientsCall } from "../row/isClientsCall";
import { useRowCommands } from "../row/useRowCommands";
import { breakpointOf, holdsSame } from "./breakpoints";
import { useIntercept } from "./InterceptProvider";
import { useRuleDraft } from "./RuleDraftProvider";

const ANSWERED: readonly Outcome[] = ["ok", "tool_error", "error", "late_reply"];

/** What can be done with a row, or with all that are selected. */
export function useRowMenu(row: Row): MenuEntry[] {
  const commands = useRowCommands();
  const filter = useCommandQuery("filter_for", { tool: row.tool, method: row.method }).data;
  const controls = useControlEntries(row, filter);
  if (commands.count > 1) {
    const rows = plural(commands.count, "row");
    return [
      { label: `Copy ${rows}`, run: commands.copy },
      { label: `Export ${rows}…`, run: commands.export },
      { label: "Save as check…", run: commands.saveAsCheck },
    ];
  }

  // A row stays in the details until the next one has loaded.
  const isDisabled = row.ref !== commands.selected;
  const replays = [
    { label: "Replay", isDisabled, run: commands.replay },
    { label: "Edit and replay…", isDisabled, run: commands.edit },
    { label: RESTART_AND_REPLAY, isDisabled, run: commands.restartAndReplay },
    { label: "Save as check…", isDisabled, run: commands.saveAsCheck },
  ];
  const only = row.tool === null ? "Only this method" : "Only this tool";
  return [
    ...(canReplay(row) ? replays : []),
    { label: "Copy", isDisabled, run: commands.copy, startsSection: true },
    { label: "Export…", isDisabled, run: commands.export },
    ...(filter ? [{ label: only, run: () => commands.filterBy(filter) }] : []),
    ...section(controls),
  ];
}

/** The breakpoints and the rule that a row can make: on its like, from its server. */
function useControlEntries(row: Row, filter: string | null | undefined): MenuEntry[] {
  const { breakpoints, addSaved, removeSaved, act } = useIntercept();
  const { setDraft } = useRuleDraft();
  if (!filter) return [];
  const name = visible(row.tool ?? row.method ?? "");
  const stages = row.kind === "call" ? (["request", "reply"] as const) : (["request"] as const);
  // A breakpoint would hold this machine's proxy of that name, not the row's server.
  const isProxiedHere = row.machine === null && !row.is_from_hooks;
  const breaks = (isProxiedHere ? stages : []).map((stage) => {
    const saved = { filter, stage, client: row.client_title, server: row.server };
    const isChecked = breakpoints.some((breakpoint) => holdsSame(breakpoint, breakpointOf(saved)));
    return {
      label: stage === "reply" ? `Break on replies to ${name}` : `Break on ${name}`,
      isChecked,
      run: () => act(() => (isChecked ? removeSaved : addSaved)(saved)),
    };
  });
  if (!isClientsCall(row)) return breaks;

  async function makeRule(): Promise<void> {
    setDraft({ rule: await call("rule_for", { ref: row.ref }), replaces: null, place: 0 });
  }
  async function alwaysAnswer(matching: string): Promise<void> {
    const action = await call("action_for", { ref: row.ref });
    const { client_title: client, server } = row;
    await addSaved({ filter: matching, stage: "request", client, server, action });
  }
  const hasReply = row.outcome !== null && ANSWERED.includes(row.outcome);
  const answer = { label: "Always answer with this", run: () => act(() => alwaysAnswer(filter)) };
  const answers = hasReply && isProxiedHere ? [answer] : [];
  return [...breaks, ...answers, { label: "Make a rule…", run: () => act(makeRule) }];
}
