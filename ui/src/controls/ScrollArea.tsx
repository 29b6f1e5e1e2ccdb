import { createElement, type HTMLAttributes, type ReactElement, type Ref } from "react";

interface Props extends HTMLAttributes<HTMLElement> {
  as?: "div" | "pre";
  /** The body of a screen or a dialog: scrolling keys reach it from anywhere around it. */
  isMain?: boolean;
  ref?: Ref<HTMLElement>;
}

/** A box that may overflow. It is a Tab stop, since WebKit scrolls by key only what has the focus. */
export function ScrollArea({ as = "div", isMain, ...rest }: Props): ReactElement {
  return createElement(as, { ...rest, tabIndex: 0, "data-main-scroll": isMain });
}
