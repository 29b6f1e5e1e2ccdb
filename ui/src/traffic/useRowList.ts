import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { call, onEvent } from "../backend";
import { useKeys } from "../keys/useKeys";
import { nowMicros } from "../text/format";
import { type ListState, RowList } from "./RowList";
import { rowsInView } from "./scrolling";
import { queryFor, type View } from "./view";

/** The live list of a view's rows, with its keys bound. */
export function useRowList(view: View): [RowList, ListState] {
  const [list] = useState(() => new RowList((request) => call("rows", request)));
  const state = useSyncExternalStore(list.subscribe, list.state);
  const query = useMemo(() => () => queryFor(view, nowMicros()), [view]);

  useEffect(() => {
    void list.show(query);
    return onEvent(list.refresh);
  }, [list, query]);

  const page = Math.max(1, Math.floor(rowsInView(state)) - 1);
  useKeys("Traffic", [
    { keys: ["ArrowDown", "j"], label: "Next row", run: () => list.move(1) },
    { keys: ["ArrowUp", "k"], label: "Previous row", run: () => list.move(-1) },
    { keys: ["PageDown"], label: "A page down", run: () => list.move(page) },
    { keys: ["PageUp"], label: "A page up", run: () => list.move(-page) },
    { keys: ["Home"], label: "First row", run: () => list.move(-Infinity) },
    { keys: ["End"], label: "Last row", run: () => list.move(Infinity) },
    { keys: ["l"], label: "Follow the latest traffic", run: () => list.follow() },
  ]);

  return [list, state];
}
