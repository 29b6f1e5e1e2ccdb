import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { asFailure, type Command, call, onEvent, type RequestOf, type ResponseOf } from "./backend";
import type { Event } from "./bindings/Event";
import type { Failure } from "./bindings/Failure";
import { singleFlight } from "./singleFlight";

export interface Query<Data> {
  /** The latest answer. It stays while the next one is on its way, and after an error. */
  data: Data | undefined;
  error: Failure | undefined;
  reload: () => void;
}

/**
 * Keeps a command's answer fresh: asks again when the request changes and on each event that
 * `refetchOn` accepts, with at most one request in flight.
 */
export function useQuery<Name extends Command>(
  command: Name,
  request: RequestOf<Name>,
  refetchOn: (event: Event) => boolean = () => true,
): Query<ResponseOf<Name>> {
  const [data, setData] = useState<ResponseOf<Name>>();
  const [error, setError] = useState<Failure>();
  const reload = useRefetch(async () => {
    try {
      setData(await call(command, request));
      setError(undefined);
    } catch (thrown) {
      setError(asFailure(thrown));
    }
  }, refetchOn);

  const question = JSON.stringify([command, request]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the question's text is the trigger
  useEffect(reload, [reload, question]);

  return { data, error, reload };
}

/** Runs the newest `fetch` on accepted events and through the result, one run at a time. */
export function useRefetch(
  fetch: () => Promise<void>,
  refetchOn: (event: Event) => boolean,
): () => void {
  const latest = useRef({ fetch, refetchOn });
  useLayoutEffect(() => {
    latest.current = { fetch, refetchOn };
  });
  const [refetch] = useState(() => singleFlight(() => latest.current.fetch()));
  useEffect(() => onEvent((event) => latest.current.refetchOn(event) && refetch()), [refetch]);
  return refetch;
}
