import { Check, CircleAlert } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { ConfigFile } from "../../bindings/ConfigFile";
import type { ConfigServer } from "../../bindings/ConfigServer";
import type { SetupScan } from "../../bindings/SetupScan";
import { Badge } from "../../controls/Badge";
import { Notice } from "../../controls/Notice";
import { visible } from "../../lib/text/visible";
import { ConfigList } from "./ConfigList";
import { canWrap, isTicked, serverKey, type Ticks } from "./configs";
import { NothingFound } from "./NothingFound";
import { ServerFacts } from "./ServerFacts";
import { Sources } from "./Sources";

interface Props {
  scan: SetupScan;
  ticks: Ticks;
  onTicks: (ticks: Ticks) => void;
  /** Further choices, below the servers. */
  children: ReactNode;
}

export function ChooseStep({ scan, ticks, onTicks, children }: Props): ReactElement {
  function renderServer(file: ConfigFile, server: ConfigServer): ReactElement {
    if (server.state === "wrapped") {
      return (
        <div className="server-line" data-tone={server.reason ? "danger" : "accent"}>
          {server.reason ? <CircleAlert aria-hidden /> : <Check aria-hidden />}
          <ServerFacts server={server} />
          {server.reason && <Badge tone="danger">broken</Badge>}
          <Badge tone="accent">already wrapped</Badge>
          {server.reason && <p className="server-line-more">{visible(server.reason)}</p>}
        </div>
      );
    }
    // The risks of the whole file stand above its servers.
    const ownRisk = file.notices.some(({ message }) => message === server.risk) ? "" : server.risk;
    return (
      <label className="server-line">
        <input
          type="checkbox"
          aria-label={visible(server.name)}
          disabled={!canWrap(file, server)}
          checked={isTicked(ticks, file, server)}
          onChange={({ target }) =>
            onTicks({ ...ticks, [serverKey(file, server)]: target.checked })
          }
        />
        <ServerFacts server={server} />
        {server.origin && <Badge>HTTP</Badge>}
        {server.risk && <Badge tone="warning">may break</Badge>}
        {ownRisk && <span className="server-line-more">{visible(ownRisk)}</span>}
      </label>
    );
  }

  const isGatewayOnly =
    scan.files.some((file) => file.gateway) &&
    scan.files.every((file) => file.servers.every(({ state }) => state === "skipped"));
  return (
    <>
      <p className="muted">
        A wrapped server starts through Midwire, which records its traffic and passes it on
        unchanged. Your editor keeps working while this app is closed.
      </p>
      {scan.files.some((file) =>
        file.servers.some((server) => server.origin && canWrap(file, server)),
      ) && (
        <p className="muted">
          HTTP servers start unticked: a sign-in made in the editor has to be made again in Midwire.
          It tries each one first, and leaves alone those that it could not sign in to.
        </p>
      )}
      {isGatewayOnly && (
        <Notice tone="accent">
          There is nothing to wrap. Your servers are behind the gateway, which records them.
        </Notice>
      )}
      {scan.files.length === 0 && <NothingFound />}
      <ConfigList scan={scan} renderServer={renderServer} />
      {children}
      <Sources scan={scan} />
    </>
  );
}
