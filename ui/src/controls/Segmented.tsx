import { type ReactElement, useId } from "react";
import { Group } from "react-aria-components";
import "./Segmented.css";

interface Props<Value extends string> {
  label: string;
  options: readonly { value: Value; label: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A choice of one among a few, all in view. */
export function Segmented<Value extends string>(props: Props<Value>): ReactElement {
  const name = useId();
  return (
    <Group className="segmented" aria-label={props.label}>
      {props.options.map(({ value, label }) => (
        <label key={value} className="segment">
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          {label}
        </label>
      ))}
    </Group>
  );
}
