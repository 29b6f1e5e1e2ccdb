import { Text } from "@codemirror/state";
import { prettyLines } from "./pretty";

const FRAME_BUDGET_MS = 12;

/** The text exactly as recorded. A carriage return stays in its line, where it is made visible. */
export function rawDocument(text: string): Text {
  return Text.of(text.split("\n"));
}

/** The text laid out, in steps that let the window draw. Null when it is too deep or not wanted any more. */
export async function prettyDocument(json: string, signal: AbortSignal): Promise<Text | null> {
  const batches = prettyLines(json);
  let document: Text | null = null;
  let lastPause = performance.now();

  while (!signal.aborted) {
    const step = batches.next();
    if (step.done) return step.value ? document : null;
    document = document ? document.append(Text.of(["", ...step.value])) : Text.of(step.value);
    if (performance.now() - lastPause > FRAME_BUDGET_MS) {
      await new Promise((resume) => setTimeout(resume));
      lastPause = performance.now();
    }
  }
  return null;
}
