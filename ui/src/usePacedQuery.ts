import { useEffect, useRef } from "react";
import { type Command, onEvent, type RequestOf, type ResponseOf } from "./backend";
import { type Query, useQuery } from "./useQuery";

const PAUSE_MS = 500;

/** Like `useQuery`, for an answer that sums up much traffic: a burst of events asks again once. */
export function usePacedQuery<Name extends Command>(
  command: Name,
  request: RequestOf<Name>,
): Query<ResponseOf<Name>> {
  const query = useQuery(command, request, () => false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const { reload } = query;

  useEffect(() => {
    const stop = onEvent(() => {
      timer.current ??= setTimeout(() => {
        timer.current = undefined;
        reload();
      }, PAUSE_MS);
    });
    return () => {
      stop();
      clearTimeout(timer.current);
      timer.current = undefined;
    };
  }, [reload]);

  return query;
}
