import { useEffect, useState } from "react";
import { asFailure, call } from "../backend";
import type { Failure } from "../bindings/Failure";
import type { Payload } from "../bindings/Payload";
import type { ResultBlock } from "../bindings/ResultBlock";
import { JSON_SYNTAX } from "./CodeView";
import { prettyDocument, rawDocument } from "./document";
import { FOLDING } from "./folding";
import { renderedDocument, type Shown } from "./rendered";

export type Layout = "rendered" | "pretty" | "raw";

interface Message {
  payload: Payload;
  blocks: ResultBlock[];
}

interface Drawing extends Shown {
  isTooDeep?: boolean;
}

interface State {
  payload: Payload | undefined;
  isRenderable: boolean;
  drawing: Drawing | undefined;
  error: Failure | undefined;
  retry: () => void;
}

/** Fetches a message once, since it never changes, and lays it out in the background. */
export function usePayload(ref: string, layout: Layout, canRender: boolean): State {
  const [message, setMessage] = useState<Message>();
  const [error, setError] = useState<Failure>();
  const [drawn, setDrawn] = useState<{ layout: Layout; drawing: Drawing }>();

  useEffect(() => {
    if (error) return;
    Promise.all([call("payload", { ref }), canRender ? call("rendered", { ref }) : []]).then(
      ([payload, blocks]) => setMessage({ payload, blocks }),
      (thrown) => setError(asFailure(thrown)),
    );
  }, [ref, canRender, error]);

  useEffect(() => {
    if (!message) return;
    const work = new AbortController();
    void draw(message, layout, work.signal).then((drawing) => {
      if (!work.signal.aborted) setDrawn({ layout, drawing });
    });
    return () => work.abort();
  }, [message, layout]);

  return {
    payload: message?.payload,
    isRenderable: Boolean(message?.blocks.length),
    drawing: drawn?.layout === layout ? drawn.drawing : undefined,
    error,
    retry: () => setError(undefined),
  };
}

async function draw(message: Message, layout: Layout, signal: AbortSignal): Promise<Drawing> {
  const { payload, blocks } = message;
  if (layout === "rendered" && blocks.length > 0) {
    const { text, look } = await renderedDocument(blocks, signal);
    return { text, look: [look, blocks.some(({ kind }) => kind === "json") ? FOLDING : []] };
  }
  if (layout === "raw" || !payload.is_json) {
    return { text: rawDocument(payload.text), look: payload.is_json ? JSON_SYNTAX : [] };
  }
  const text = await prettyDocument(payload.text, signal);
  if (text) return { text, look: [JSON_SYNTAX, FOLDING] };
  return { text: rawDocument(payload.text), look: [], isTooDeep: true };
}
