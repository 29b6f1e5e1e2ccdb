import type { ReactElement } from "react";
import { useAction } from "../../api/useAction";
import { useCommandQuery } from "../../api/useCommandQuery";
import type { ConfigNews } from "../../bindings/ConfigNews";
import type { ServerChoice } from "../../bindings/ServerChoice";
import { Button } from "../../controls/Button";
import { ErrorNotice, Notice } from "../../controls/Notice";
import { useKeys } from "../../lib/keys/useKeys";
import { formatCount } from "../../lib/text/format";
import { visible } from "../../lib/text/visible";
import { call } from "../../platform/backend";

const MOST_NAMED = 3;

/** Says that a wrap was overwritten or a server is new, and offers to wrap it. */
export function ConfigNewsNotice(props: {
  onWrap: (servers: ServerChoice[]) => void;
}): ReactElement | null {
  const { data: news = [], reload } = useCommandQuery("config_news", null);
  const dismissal = useAction(() => call("config_news_dismiss", news).finally(reload));

  const dismiss = (): void => dismissal.run();
  const wrap = (): void =>
    props.onWrap(news.map(({ entry }) => ({ path: entry.file, servers: [entry.server] })));
  const bindings = [
    { keys: ["W"], label: "Wrap the new or overwritten servers", run: wrap },
    { keys: ["Z"], label: "Dismiss the notice about them", run: dismiss },
  ];
  useKeys("Window", news.length > 0 ? bindings : []);

  if (news.length === 0) return null;
  if (dismissal.error) return <ErrorNotice error={dismissal.error} onRetry={dismiss} />;
  const lost = news.filter((item) => item.has_lost_wrap);
  const fresh = news.filter((item) => !item.has_lost_wrap);
  const actions = (
    <>
      <Button onClick={wrap}>Review and wrap…</Button>
      <Button variant="quiet" onClick={dismiss}>
        Dismiss
      </Button>
    </>
  );
  return (
    <Notice tone={lost.length > 0 ? "warning" : "accent"} actions={actions}>
      {lost.length > 0 && `Overwritten, and no longer wrapped: ${named(lost)}. `}
      {fresh.length > 0 && `New, and not wrapped yet: ${named(fresh)}.`}
    </Notice>
  );
}

function named(news: ConfigNews[]): string {
  const names = news
    .slice(0, MOST_NAMED)
    .map((item) => `${visible(item.entry.server)} in ${item.editor}`);
  const more = news.length - names.length;
  return names.join(", ") + (more > 0 ? ` and ${formatCount(more)} more` : "");
}
