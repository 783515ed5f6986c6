import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { quickLane } from "../engine/engine.ts";
import { work } from "../state/session.ts";

async function fieldsAtCursor(context: CompletionContext): Promise<CompletionResult | null> {
  const typed = context.matchBefore(/\.\w*/);
  if (!typed && !context.explicit) return null;
  const input = { text: context.state.doc.toString(), offset: context.pos };
  const fields = await quickLane.call({ method: "complete", input }, work.value.baseId).catch(() => []);
  return {
    from: typed?.from ?? context.pos,
    options: fields.map(({ name, type }) => ({ label: `.${name}`, detail: type })),
    validFor: /^\.\w*$/,
  };
}

export const fieldCompletion = autocompletion({ override: [fieldsAtCursor], icons: false });
