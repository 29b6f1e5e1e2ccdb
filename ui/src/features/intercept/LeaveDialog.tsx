import type { ReactElement } from "react";
import { onRemote, useMachine } from "../../api/machine";
import { useAction } from "../../api/useAction";
import { Button } from "../../controls/Button";
import { Dialog } from "../../controls/Dialog";
import { ErrorNotice, Notice } from "../../controls/Notice";
import { plural } from "../../lib/text/format";
import { call } from "../../platform/backend";
import { CommandLine } from "../command/CommandLine";
import { decideAll, releasable } from "./holds";
import { useIntercept } from "./InterceptProvider";

interface Props {
  verb: "Quit" | "Switch";
  /** Called once the held messages are decided. */
  onLeave: () => unknown;
  onStay: () => void;
}

/** Whether leaving has to ask first. Without a connection, nothing can be decided. */
export function useHasHeld(): boolean {
  const { held } = useIntercept();
  return useMachine().status === "connected" && held.length > 0;
}

/** Asks what to do with the held messages, before the window leaves their machine. */
export function LeaveDialog({ verb, onLeave, onStay }: Props): ReactElement {
  const { held, breakpoints } = useIntercept();
  const { machine } = useMachine();
  const leave = useAction(async (action: "forward" | "refuse") => {
    const waiting = await call("held", null);
    await decideAll(action === "forward" ? releasable(waiting) : waiting, { action });
    await onLeave();
  });
  const keepsBreakpoints = verb === "Switch" && machine === null && breakpoints.length > 0;

  return (
    <Dialog
      title={`${verb} with ${plural(held.length, "message")} held${onRemote()}?`}
      onClose={onStay}
      actions={
        <>
          <Button onClick={onStay}>Stay</Button>
          <Button variant="danger" disabled={leave.running} onClick={() => leave.run("refuse")}>
            Refuse and {verb.toLowerCase()}
          </Button>
          <Button variant="primary" disabled={leave.running} onClick={() => leave.run("forward")}>
            Forward and {verb.toLowerCase()}
          </Button>
        </>
      }
    >
      <div className="quit-question">
        <p>
          Forward sends on what is held, unchanged. Refuse discards it, and answers each call with
          an error. Sessions are saved either way.
        </p>
        {held.some(({ row }) => row.hold?.needs_confirmation) && (
          <p>A call that waits for your confirmation is stopped either way.</p>
        )}
        {held.some(({ row }) => row.hold?.is_guarded) && (
          <p>A guarded retry is not forwarded: it gets the first call's result, or an error.</p>
        )}
        {keepsBreakpoints && (
          <Notice tone="warning">
            Intercept stays on here, and goes on holding messages while another machine is shown.
          </Notice>
        )}
        {!keepsBreakpoints && breakpoints.some((breakpoint) => breakpoint.app === null) && (
          <Notice tone="warning">
            What was turned on outside this window stays on. It goes on holding messages, replies
            too, until you run <CommandLine words="intercept off" />
            {onRemote()}.
          </Notice>
        )}
        {leave.error && <ErrorNotice error={leave.error} />}
      </div>
    </Dialog>
  );
}
