import { ArrowLeftRight, type LucideIcon, Plug } from "lucide-react";

export type Screen = "traffic" | "editors";

/** In the sidebar's order, which also gives each its number key. */
export const SCREENS: readonly { id: Screen; title: string; icon: LucideIcon }[] = [
  { id: "traffic", title: "Traffic", icon: ArrowLeftRight },
  { id: "editors", title: "Editors", icon: Plug },
];
