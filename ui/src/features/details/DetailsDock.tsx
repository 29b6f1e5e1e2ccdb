import { Maximize2, Minimize2, PanelBottom, PanelRight } from "lucide-react";
import { createContext, type ReactElement, type ReactNode, use, useState } from "react";
import { Button } from "../../controls/Button";
import { SplitPane } from "../../controls/SplitPane";
import { useKeys } from "../../lib/keys/useKeys";
import { useRemembered } from "../../lib/useRemembered";

interface Dock {
  isRight: boolean;
  isMaximised: boolean;
  canMaximise: boolean;
  /** Too narrow for request and response side by side. */
  isNarrow: boolean;
  setIsRight: (isRight: boolean) => void;
  setIsMaximised: (isMaximised: boolean) => void;
}

const DockContext = createContext<Dock | null>(null);

export function useDock(): Dock {
  const dock = use(DockContext);
  if (!dock) throw new Error("The details pane has to stand in a DetailsDock.");
  return dock;
}

interface Props {
  list: ReactNode;
  /** The details pane. Without it, the list takes all the space. */
  details: ReactNode;
  /** The details must not cover the list. */
  needsList: boolean;
}

/** Lays out the list and the details pane: below it, to its right, or over it. */
export function DetailsDock({ list, details, needsList }: Props): ReactElement {
  const [isRight, setIsRight] = useRemembered<boolean>("details.right", false);
  const [isMaximised, setIsMaximised] = useState(false);
  // Otherwise the next click on a row would hide the list, and no second row could be chosen.
  if (isMaximised && (!details || needsList)) setIsMaximised(false);
  const isNarrow = isRight && !isMaximised;
  return (
    <DockContext
      value={{
        isRight,
        isMaximised,
        canMaximise: !needsList,
        isNarrow,
        setIsRight,
        setIsMaximised,
      }}
    >
      <SplitPane
        id={isRight ? "details.right" : "details"}
        label="Resize the details"
        direction={isRight ? "row" : "column"}
        initial={isRight ? 0.55 : 0.5}
        min={isRight ? [280, 380] : [110, 160]}
        first={list}
        second={details}
        isSecondMaximised={isMaximised}
      />
    </DockContext>
  );
}

export function DockButtons(): ReactElement {
  const { isRight, isMaximised, canMaximise, setIsRight, setIsMaximised } = useDock();
  const move = {
    keys: ["|"],
    label: isRight ? "Dock the details below" : "Dock the details to the right",
    run(): void {
      setIsRight(!isRight);
      setIsMaximised(false);
    },
  };
  const resize = {
    keys: ["z"],
    label: isMaximised ? "Restore the details" : "Maximise the details",
    run: () => setIsMaximised(!isMaximised),
  };
  useKeys("Details", canMaximise ? [move, resize] : [move]);
  return (
    <>
      <Button
        variant="quiet"
        icon={isRight ? PanelBottom : PanelRight}
        title={move.label}
        onClick={move.run}
      />
      <Button
        variant="quiet"
        icon={isMaximised ? Minimize2 : Maximize2}
        title={resize.label}
        disabled={!canMaximise}
        onClick={resize.run}
      />
    </>
  );
}
