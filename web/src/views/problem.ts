import { button, h, prose } from "../dom.ts";
import { goTo } from "../editors.ts";
import type { Place, Problem } from "../engine/protocol.ts";
import { labelOf, t } from "../i18n.ts";
import type { Work } from "../state/work.ts";

export function placeButton(place: Place, about: Work): HTMLElement {
  const line = about[place.field].slice(0, place.range[0]).split("\n").length;
  return button(t("place", { field: labelOf("field", place.field), line }), () => goTo(place), "link");
}

function titleOf({ kind, status }: Problem): string {
  if (kind !== "ollama") return labelOf("problem", kind);
  return status === null ? t("problem.create") : t("problem.request", { status: `${status}` });
}

/** Ollama's words are shown as they are, and set apart from ours. */
export function problemBox(problem: Problem, about: Work): HTMLElement {
  const { kind, message, hint, place } = problem;
  const quoted = ["ollama", "crashed", "unavailable"].includes(kind);
  return h(
    "div",
    `problem problem-${kind}`,
    h("div", "problem-title", h("strong", {}, ...prose(titleOf(problem))), place && placeButton(place, about)),
    message && (quoted ? h("pre", { lang: "en" }, message) : h("p", {}, ...prose(message))),
    hint && h("p", "hint", ...prose(hint)),
  );
}
