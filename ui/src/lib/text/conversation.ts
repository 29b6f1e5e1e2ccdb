import type { ConversationSummary } from "../../bindings/ConversationSummary";
import { formatMinute } from "./format";
import { visible } from "./visible";

/** A conversation goes by its folder and by when it began, since its id says nothing to people. */
export function conversationName({ folder, started }: ConversationSummary): {
  name: string;
  time: string;
} {
  const name = folder.split(/[\\/]/).findLast((part) => part !== "") ?? (folder || "Conversation");
  return { name: visible(name), time: formatMinute(started) };
}
