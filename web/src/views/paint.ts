import { h } from "../dom.ts";
import type { Segment } from "./segments.ts";

export function paint(segments: Segment[]): DocumentFragment {
  const fragment = document.createDocumentFragment();
  for (const { text, classes, data } of segments) {
    const span = h("span", classes.join(" "), text);
    Object.assign(span.dataset, data);
    fragment.append(span);
  }
  return fragment;
}
