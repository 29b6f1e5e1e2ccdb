import type { Row } from "../bindings/Row";
import type { MenuEntry } from "../controls/Menu";
import { visible } from "../text/visible";
import { useIntercept } from "./InterceptProvider";
import { filterFor, holdsSame, trapOf } from "./traps";

/** The breakpoints that a row can make: on its like, from its server. */
export function useRowMenu(row: Row): MenuEntry[] {
  const { traps, addBreakpoint, removeBreakpoint, act } = useIntercept();
  const filter = filterFor(row);
  if (filter === null) return [];
  const name = visible(row.tool ?? row.method ?? "");
  const stages = row.kind === "call" ? (["request", "reply"] as const) : (["request"] as const);
  return stages.map((stage) => {
    const breakpoint = { filter, stage, server: row.server };
    const isChecked = traps.some((trap) => holdsSame(trap, trapOf(breakpoint)));
    return {
      label: stage === "reply" ? `Break on replies to ${name}` : `Break on ${name}`,
      isChecked,
      run: () => act(() => (isChecked ? removeBreakpoint : addBreakpoint)(breakpoint)),
    };
  });
}
