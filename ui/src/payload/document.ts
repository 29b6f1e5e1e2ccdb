import { Text } from "@codemirror/state";
import { pacer } from "./pacer";
import { prettyLines } from "./pretty";

/** The text exactly as recorded. A carriage return stays in its line, where it is made visible. */
export function rawDocument(text: string): Text {
  return Text.of(text.split("\n"));
}

/** The text laid out, in steps that let the window draw. Null when it is too deep or not wanted any more. */
export async function prettyDocument(json: string, signal: AbortSignal): Promise<Text | null> {
  const batches = prettyLines(json);
  let document: Text | null = null;
  const pace = pacer();

  while (!signal.aborted) {
    const step = batches.next();
    if (step.done) return step.value ? document : null;
    document = document ? document.append(Text.of(["", ...step.value])) : Text.of(step.value);
    await pace();
  }
  return null;
}
