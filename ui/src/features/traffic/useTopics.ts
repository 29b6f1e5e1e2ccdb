import type { Topic } from "../../bindings/Topic";
import { useRemembered } from "../../lib/useRemembered";

export const TOPICS: readonly { topic: Topic; label: string; hint: string }[] = [
  { topic: "tools", label: "Tools", hint: "Tool calls" },
  { topic: "resources", label: "Resources", hint: "Reads and updates of resources" },
  { topic: "prompts", label: "Prompts", hint: "Requests for a prompt" },
  { topic: "logs", label: "Logs", hint: "Stderr, log messages and stray output" },
  { topic: "protocol", label: "Protocol", hint: "Handshakes, lists, pings and the rest" },
];

export interface Topics {
  shown: readonly Topic[];
  toggle: (topic: Topic) => void;
  show: (topic: Topic) => void;
  /** Left out when all are shown. */
  showAll: (() => void) | undefined;
}

/** The chips that are on. They outlast the window. */
export function useTopics(): Topics {
  const [stored, store] = useRemembered<string>("traffic.hiddenTopics", "");

  const all = TOPICS.map(({ topic }) => topic);
  const shown = all.filter((topic) => !stored.split(" ").includes(topic));
  const toggle = (changed: Topic): void =>
    store(all.filter((topic) => shown.includes(topic) === (topic === changed)).join(" "));
  return {
    shown,
    toggle,
    show(topic) {
      if (!shown.includes(topic)) toggle(topic);
    },
    showAll: shown.length < all.length ? () => store("") : undefined,
  };
}
