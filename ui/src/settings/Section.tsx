import type { ReactElement, ReactNode } from "react";

interface Props {
  title: string;
  hint: string;
  children: ReactNode;
}

/** One subject of the Settings screen. */
export function Section({ title, hint, children }: Props): ReactElement {
  return (
    <section className="settings-section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <p className="muted">{hint}</p>
      </header>
      {children}
    </section>
  );
}
