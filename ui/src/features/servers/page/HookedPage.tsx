import { ArrowLeftRight } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../../controls/Button";
import { ScrollArea } from "../../../controls/ScrollArea";
import { formatMoment } from "../../../lib/text/format";
import { Facts } from "../../doctor/Facts";
import { PageSection } from "../PageSection";
import { BUILT_IN, scopeOf } from "../place";
import { HookLoggingSwitch } from "../switches/HookLoggingSwitch";
import { HookSwitches } from "../switches/HookSwitches";
import type { ServerProps } from "../tasks";

/** A server that only hooks see has no process or config here: nothing to wrap, restart or call. */
export function HookedPage({ server, inventory, actions }: ServerProps): ReactElement {
  const { scan } = inventory;
  const agents = scan.hooks.filter(({ editor }) => editor.label === server.editor);
  const about =
    server.traffic_name === BUILT_IN
      ? "The agent’s own tools, such as shell commands and file edits."
      : "A server that does not run through Midwire. Hooks see its tool calls.";
  const showTraffic = (
    <Button icon={ArrowLeftRight} onClick={() => actions.showTraffic({ scope: scopeOf(server) })}>
      Show traffic
    </Button>
  );
  return (
    <ScrollArea isMain className="servers-scroll">
      <PageSection title="Status" hint={about} actions={showTraffic}>
        <Facts
          facts={{
            Editor: server.editor ?? "",
            "Last active": server.last_active === null ? "" : formatMoment(server.last_active),
          }}
        />
      </PageSection>
      {agents.length > 0 && (
        <PageSection title="Hooks">
          <HookSwitches agents={agents} userHome={scan.user_home} actions={actions} />
        </PageSection>
      )}
      <PageSection title="Switches">
        <ul className="switches">
          <HookLoggingSwitch server={server.traffic_name} />
        </ul>
      </PageSection>
    </ScrollArea>
  );
}
