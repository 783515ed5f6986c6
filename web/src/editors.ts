/** The page's editors, by the field of the work that each holds. */
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { json } from "@codemirror/lang-json";
import { Compartment, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { fieldCompletion } from "./editor/completion.ts";
import { Editor } from "./editor/editor.ts";
import { hangingIndent } from "./editor/hanging-indent.ts";
import { goLanguage, jinjaLanguage, modelfileLanguage } from "./editor/template-language.ts";
import type { Outcome, Place } from "./engine/protocol.ts";
import type { Key } from "./i18n.ts";
import { results } from "./results.ts";
import { work } from "./state/session.ts";
import type { Field } from "./state/work.ts";
import { bringIntoView, showPanel } from "./views/tabs.ts";

const LANGUAGE_OF_KIND: Record<Outcome["kind"], Extension> = {
  go: [goLanguage, fieldCompletion],
  modelfile: [modelfileLanguage, fieldCompletion],
  jinja: jinjaLanguage,
  tokenizer_config: json(),
};

const JSON_EDITING = [json(), lineNumbers(), hangingIndent, closeBrackets(), keymap.of(closeBracketsKeymap)];

/** A whole body that is pasted over, or into, an empty list of messages moves to the form that takes one. */
const pasteWholeBody = EditorView.domEventHandlers({
  paste(event, { state }) {
    const body = event.clipboardData?.getData("text/plain") ?? "";
    const { from, to } = state.selection.main;
    const kept = state.sliceDoc(0, from) + state.sliceDoc(to);
    if (kept.trim() || !body.trimStart().startsWith("{") || !/"(messages|prompt)"\s*:/.test(body)) return false;
    work.update({ form: "body", body, endpoint: "" });
    editors.get("body")?.view.focus();
    return true;
  },
});

export const editors = new Map<Field, Editor>();

export function createEditors(): void {
  const language = new Compartment();
  const extensions = {
    template: [language.of(LANGUAGE_OF_KIND.go), lineNumbers()],
    chatTemplate: [jinjaLanguage, lineNumbers()],
    other: modelfileLanguage,
    system: [],
    messages: [JSON_EDITING, pasteWholeBody],
    tools: JSON_EDITING,
    body: JSON_EDITING,
    generateSystem: [],
    prompt: [],
    suffix: [],
  };
  for (const field of Object.keys(extensions) as (keyof typeof extensions)[]) {
    const label: Key = `field.${field}`;
    editors.set(field, new Editor(field, { label, placeholder: `${label}.empty`, extensions: extensions[field] }));
  }

  results.watch(["outcome"], ({ outcome }) => {
    const view = editors.get("template")?.view;
    const wanted = LANGUAGE_OF_KIND[outcome?.answer.kind ?? "go"];
    if (view && language.get(view.state) !== wanted) view.dispatch({ effects: language.reconfigure(wanted) });
  });
}

export function showMainTemplate(): void {
  showPanel(work.value.chatTemplate && !work.value.template ? "chat-template" : "template");
}

/** Shows a place's editor, with the place selected. */
export function goTo({ field, range }: Place): void {
  const editor = editors.get(field);
  if (!editor) return;
  bringIntoView(editor.view.dom);
  editor.select(range);
}
