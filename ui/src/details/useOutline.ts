import { useEffect, useRef } from "react";
import type { Outline } from "../bindings/Outline";
import { type Query, useQuery } from "../useQuery";

/** Following a task reads its messages from the log, which need not happen for every event. */
const REFRESH_MS = 100;

/** A row's outline, kept fresh for as long as traffic can change it. */
export function useOutline(ref: string): Query<Outline> {
  const timer = useRef<number>(undefined);
  const query = useQuery("outline", { ref }, (_, outline) => {
    if (outline?.row.ref === ref && outline.is_settled) return false;
    timer.current ??= window.setTimeout(() => {
      timer.current = undefined;
      query.reload();
    }, REFRESH_MS);
    return false;
  });
  useEffect(() => () => clearTimeout(timer.current), []);
  return query;
}
