/** Between a place in a JSON editor and a path such as `messages[2].content`. */
import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import type { Range } from "../engine/protocol.ts";

const VALUES = new Set(["Object", "Array", "String", "Number", "True", "False", "Null"]);
const PARSE_MILLISECONDS = 50;

function top(state: EditorState): SyntaxNode {
  return (ensureSyntaxTree(state, state.doc.length, PARSE_MILLISECONDS) ?? syntaxTree(state)).topNode;
}

function valuesIn(parent: SyntaxNode): SyntaxNode[] {
  const values = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) if (VALUES.has(child.name)) values.push(child);
  return values;
}

function keyOf(state: EditorState, property: SyntaxNode): string {
  const name = property.firstChild ?? property;
  return state.sliceDoc(name.from + 1, name.to - 1).toLowerCase();
}

/** The steps from the document's root to `offset`: `[2].content`, or `.messages[2].content`. Keys are lower-cased. */
export function pathAt(state: EditorState, offset: number): string {
  let path = "";
  for (let node = top(state).resolveInner(offset, 1); node.parent; node = node.parent) {
    const { from } = node;
    if (node.name === "Property") path = `.${keyOf(state, node)}${path}`;
    else if (node.parent.name === "Array" && VALUES.has(node.name)) {
      path = `[${valuesIn(node.parent).findIndex((value) => value.from === from)}]${path}`;
    }
  }
  return path;
}

/** Where the value at `path` stands, or else the nearest one around it; null if not even the first step is there. */
export function rangeOf(state: EditorState, path: string): Range | null {
  let node = valuesIn(top(state))[0];
  let range: Range | null = null;
  for (const [, key, index] of path.toLowerCase().matchAll(/\.([^.[]+)|\[(\d+)\]/g)) {
    const property = node?.getChildren("Property").findLast((child) => keyOf(state, child) === key);
    const parent = key === undefined ? node : property;
    node = parent && valuesIn(parent)[Number(index ?? 0)];
    if (!node) break;
    range = [node.from, node.to];
  }
  return range;
}
