import type { ReactElement } from "react";
import { ToggleButton, ToggleButtonGroup } from "react-aria-components";
import "./Segmented.css";

const SIDEWAYS = ["ArrowLeft", "ArrowRight"];

interface Props<Value extends string> {
  label: string;
  options: readonly { value: Value; label: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A choice of one among a few, all in view. */
export function Segmented<Value extends string>(props: Props<Value>): ReactElement {
  function choose(value: Value): void {
    if (value !== props.value) props.onChange(value);
  }
  return (
    <ToggleButtonGroup
      className="segmented"
      aria-label={props.label}
      disallowEmptySelection
      selectedKeys={[props.value]}
      onSelectionChange={([value]) => props.onChange(value as Value)}
    >
      {props.options.map((option) => (
        <ToggleButton
          key={option.value}
          id={option.value}
          className="segment"
          // The group only moves the focus, where radio buttons would choose too.
          onKeyUp={({ key }) => SIDEWAYS.includes(key) && choose(option.value)}
        >
          {option.label}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}
