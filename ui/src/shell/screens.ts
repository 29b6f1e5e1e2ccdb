import {
  ArrowLeftRight,
  type LucideIcon,
  Network,
  Plug,
  Settings,
  ShieldCheck,
  Stethoscope,
  Wrench,
} from "lucide-react";

export type Screen = "traffic" | "tools" | "editors" | "gateway" | "rules" | "doctor" | "settings";

/** In the sidebar's order, which also gives each its number key. */
export const SCREENS: readonly { id: Screen; title: string; icon: LucideIcon }[] = [
  { id: "traffic", title: "Traffic", icon: ArrowLeftRight },
  { id: "tools", title: "Tools", icon: Wrench },
  { id: "editors", title: "Editors", icon: Plug },
  { id: "gateway", title: "Gateway", icon: Network },
  { id: "rules", title: "Rules", icon: ShieldCheck },
  { id: "doctor", title: "Doctor", icon: Stethoscope },
  { id: "settings", title: "Settings", icon: Settings },
];
