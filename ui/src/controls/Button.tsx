import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";
import "./Button.css";

interface Props extends ComponentProps<"button"> {
  variant?: "normal" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
}

/** A button. One with only an icon takes its accessible name from `title`. */
export function Button({ variant = "normal", icon: Icon, children, ...rest }: Props): ReactElement {
  const iconOnly = children === undefined;
  return (
    <button
      type="button"
      aria-label={iconOnly ? rest.title : undefined}
      {...rest}
      className="button"
      data-variant={variant}
      data-icon-only={iconOnly || undefined}
    >
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}
