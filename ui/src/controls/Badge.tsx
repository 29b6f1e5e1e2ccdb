import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import "./Badge.css";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  /** Without a fill. */
  plain?: boolean;
  children: ReactNode;
}

/** A state in a word or a number. */
export function Badge({
  tone = "neutral",
  icon: Icon,
  title,
  plain,
  children,
}: Props): ReactElement {
  return (
    <span className="badge" data-tone={tone} data-plain={plain || undefined} title={title}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}
