import type { ReactElement } from "react";
import { Radio, RadioGroup } from "react-aria-components";
import "./Segmented.css";

interface Props<Value extends string> {
  label: string;
  options: readonly { value: Value; label: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A choice of one among a few, all in view. */
export function Segmented<Value extends string>(props: Props<Value>): ReactElement {
  return (
    <RadioGroup
      className="segmented"
      orientation="horizontal"
      aria-label={props.label}
      value={props.value}
      onChange={(value) => props.onChange(value as Value)}
    >
      {props.options.map((option) => (
        <Radio key={option.value} className="segment" value={option.value}>
          {option.label}
        </Radio>
      ))}
    </RadioGroup>
  );
}
