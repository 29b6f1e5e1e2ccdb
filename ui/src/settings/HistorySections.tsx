import { type ReactElement, useEffect, useState } from "react";
import { onEvent } from "../backend";
import type { HistoryRequest } from "../bindings/HistoryRequest";
import { ErrorNotice } from "../controls/Notice";
import { useQuery } from "../useQuery";
import { DiskUse } from "./DiskUse";
import { LimitsForm } from "./LimitsForm";
import { Section } from "./Section";
import { SessionList } from "./SessionList";

/** Each answer looks at every log's size, which is too much for each live message. */
const REFRESH_PAUSE_MS = 1000;
const FIRST_PAGE: HistoryRequest = { search: "", order: "newest", offset: 0, limit: 10 };

/** The limits, the disk use and the sessions, which change together. */
export function HistorySections(): ReactElement | null {
  const [request, setRequest] = useState(FIRST_PAGE);
  const { data: history, error, reload } = useQuery("history", request, () => false);
  useCalmRefresh(reload);

  const failure = error && <ErrorNotice error={error} onRetry={reload} />;
  if (!history) return failure ?? null;
  return (
    <>
      {failure}
      <Section
        title="History"
        hint="Past either limit the oldest logs are deleted, also while this app is closed."
      >
        {history.fault !== null && (
          <ErrorNotice error={{ message: history.fault }} onRetry={reload} />
        )}
        {history.limits && (
          <LimitsForm
            key={`${history.limits.days} ${history.limits.mib}`}
            limits={history.limits}
            onSaved={reload}
          />
        )}
        <DiskUse history={history} />
      </Section>
      <Section
        title="Sessions"
        hint="One for each run of a server. Pinned and imported sessions stay until you delete them."
      >
        <SessionList history={history} request={request} onRequest={setRequest} onChange={reload} />
      </Section>
    </>
  );
}

/** Follows traffic at a low rate, and the window's focus: settings.json is also edited by hand. */
function useCalmRefresh(reload: () => void): void {
  useEffect(() => {
    let timer: number | undefined;
    const stop = onEvent(() => {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        reload();
      }, REFRESH_PAUSE_MS);
    });
    window.addEventListener("focus", reload);
    return () => {
      stop();
      clearTimeout(timer);
      window.removeEventListener("focus", reload);
    };
  }, [reload]);
}
