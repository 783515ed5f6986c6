/** A CodeMirror editor that shows and changes one field of the work. */
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, placeholder, tooltips } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import { BUILD } from "../build-info.ts";
import { byId, h } from "../dom.ts";
import type { Range } from "../engine/protocol.ts";
import { CATALOGUES, type Key, t } from "../i18n.ts";
import { preferences } from "../state/preferences.ts";
import { work } from "../state/session.ts";
import type { Field } from "../state/work.ts";
import { INVISIBLE, nameOfInvisible } from "../views/segments.ts";
import { MARKS } from "./marks.ts";

const COLOURS = tagHighlighter([
  { tag: tags.keyword, class: "syntax-keyword" },
  { tag: tags.string, class: "syntax-string" },
  { tag: [tags.number, tags.bool, tags.null], class: "syntax-number" },
  { tag: tags.propertyName, class: "syntax-field" },
  { tag: tags.variableName, class: "syntax-variable" },
  { tag: tags.function(tags.variableName), class: "syntax-function" },
  { tag: [tags.brace, tags.squareBracket], class: "syntax-brace" },
  { tag: tags.comment, class: "syntax-comment" },
]);

const COMMON: Extension = [
  // By default CodeMirror turns CRLF into LF, which would change the prompt.
  EditorState.lineSeparator.of("\n"),
  highlightSpecialChars({
    addSpecialChars: INVISIBLE,
    render: (code) => h("span", "invisible-name", nameOfInvisible(code)),
  }),
  EditorView.cspNonce.of(BUILD.nonce),
  EditorView.lineWrapping,
  tooltips({ parent: byId("tooltips") }),
  history(),
  bracketMatching(),
  syntaxHighlighting(COLOURS),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
  Object.values(MARKS).map(({ field }) => field),
];

/** CodeMirror looks its own words up by their English. */
function phrases(): Extension {
  const keys = (Object.keys(CATALOGUES.en) as Key[]).filter((key) => key.startsWith("editor."));
  return EditorState.phrases.of(Object.fromEntries(keys.map((key) => [CATALOGUES.en[key], t(key)])));
}

/** The least that has to change, so that the cursor and the scroll position stay. */
function difference(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let from = 0;
  let tail = 0;
  while (from < shorter && before[from] === after[from]) from++;
  while (tail < shorter - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

export interface EditorOptions {
  label: Key;
  placeholder: Key;
  extensions?: Extension;
}

export class Editor {
  readonly view: EditorView;
  /** Hears where the pointer or the cursor is; null when it has left. */
  onPoint: (offset: number | null) => void = () => undefined;
  #text: string;
  #diagnosed = false;
  readonly #marked = new Set<keyof typeof MARKS>();

  constructor(
    readonly field: Field,
    options: EditorOptions,
  ) {
    const wording = new Compartment();
    this.#text = work.value[field];
    this.view = new EditorView({
      doc: this.#text,
      parent: byId(`${field}-editor`),
      extensions: [options.extensions ?? [], COMMON, wording.of([]), this.#listeners()],
    });
    preferences.watch(["language"], () => {
      const named = EditorView.contentAttributes.of({ "aria-label": t(options.label), tabindex: "0" });
      this.view.dispatch({ effects: wording.reconfigure([named, placeholder(t(options.placeholder)), phrases()]) });
    });
    work.onChange([field], ({ [field]: text }) => {
      if (text !== this.#text) this.view.dispatch({ changes: difference(this.#text, text) });
    });
  }

  #listeners(): Extension {
    return [
      EditorView.updateListener.of(({ docChanged, selectionSet, state, view }) => {
        if (docChanged) {
          this.#text = state.doc.toString();
          work.update({ [this.field]: this.#text });
        } else if (selectionSet && view.hasFocus) this.onPoint(state.selection.main.head);
      }),
      EditorView.domEventObservers({
        mousemove: (event, view) => {
          const hit = view.posAndSideAtCoords(event);
          // `pos` is the nearest gap between characters; the one under the pointer may be before it.
          const before = hit && hit.assoc < 0 && hit.pos < view.state.doc.lineAt(hit.pos).to;
          this.onPoint(hit && hit.pos - Number(before));
        },
        mouseleave: () => this.onPoint(null),
        blur: () => this.onPoint(null),
      }),
    ];
  }

  mark(kind: keyof typeof MARKS, ranges: Range[]): void {
    if (ranges.length) this.#marked.add(kind);
    else if (!this.#marked.delete(kind)) return;
    this.view.dispatch({ effects: MARKS[kind].set.of(ranges) });
  }

  diagnose(diagnostics: Diagnostic[]): void {
    if (this.#diagnosed || diagnostics.length) this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
    this.#diagnosed = diagnostics.length > 0;
  }

  /** Scrolls the editor alone, never the page, and only if `offset` is out of sight. */
  scrollTo(offset: number): void {
    const { scrollDOM, state } = this.view;
    const line = this.view.lineBlockAt(Math.min(offset, state.doc.length));
    // Minified JSON is one line that wraps over many screens.
    const y = line.top + (line.height * (offset - line.from)) / (line.length + 1);
    if (y < scrollDOM.scrollTop || y + this.view.defaultLineHeight > scrollDOM.scrollTop + scrollDOM.clientHeight) {
      scrollDOM.scrollTop = y - scrollDOM.clientHeight / 3;
    }
  }

  select([start, end]: Range): void {
    const { length } = this.view.state.doc;
    const selection = { anchor: Math.min(end, length), head: Math.min(start, length) };
    this.view.focus();
    this.view.dispatch({ selection, effects: EditorView.scrollIntoView(selection.head, { yMargin: 48 }) });
  }
}
