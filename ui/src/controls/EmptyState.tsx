import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import "./EmptyState.css";

interface Props {
  icon: LucideIcon;
  title: string;
  /** What to do next, as buttons. */
  actions?: ReactNode;
  children?: ReactNode;
}

/** Fills a pane that has nothing to show, and says what to do next. */
export function EmptyState({ icon: Icon, title, actions, children }: Props): ReactElement {
  return (
    <div className="empty-state">
      <span className="empty-state-icon">
        <Icon aria-hidden />
      </span>
      <h2>{title}</h2>
      {children && <div className="empty-state-text">{children}</div>}
      {actions && <div className="empty-state-actions">{actions}</div>}
    </div>
  );
}
