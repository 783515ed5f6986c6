/** Wrapped lines go on under their own indentation, so that nested JSON stays readable in a narrow pane. */
import { Decoration, EditorView, ViewPlugin } from "@codemirror/view";

const DEEPEST = 16;
const HANGS = Array.from({ length: DEEPEST + 1 }, (_, depth) =>
  Decoration.line({ class: "hanging", attributes: { style: `--hang: ${depth + 2}ch` } }),
);

function hang({ viewport, state }: EditorView) {
  const lines = [];
  for (let from = viewport.from; from <= viewport.to; from = state.doc.lineAt(from).to + 1) {
    lines.push(HANGS[state.sliceDoc(from, from + DEEPEST).search(/[^ ]|$/)]?.range(from) ?? []);
  }
  return Decoration.set(lines.flat());
}

export const hangingIndent = ViewPlugin.define(
  (view) => ({
    decorations: hang(view),
    update({ docChanged, viewportChanged }) {
      if (docChanged || viewportChanged) this.decorations = hang(view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);
