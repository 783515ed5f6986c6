/** The findings: as a list, and underlined in the editors together with the error that stops the prompt. */
import type { Diagnostic } from "@codemirror/lint";
import { button, byId, fill, h, prose } from "../dom.ts";
import { editors, goTo } from "../editors.ts";
import type { Finding, NamedRequest, Place } from "../engine/protocol.ts";
import { formatNumber, labelOf, t } from "../i18n.ts";
import { results } from "../results.ts";
import { work } from "../state/session.ts";
import type { Work } from "../state/work.ts";
import { fadeWhileBehind } from "./panel.ts";
import { placeButton, problemBox } from "./problem.ts";
import { replaceWork } from "./toast.ts";

const isUnchanged = ({ field }: Place, about: Work) => about[field] === work.value[field];

function applyEdit({ place, replacement }: NonNullable<Finding["edit"]>, about: Work): void {
  if (!isUnchanged(place, about)) return;
  const [text, [start, end]] = [about[place.field], place.range];
  replaceWork({ [place.field]: text.slice(0, start) + replacement + text.slice(end) }, t("finding.fixed"));
  goTo({ field: place.field, range: [start, start + replacement.length] });
}

export function requestButton({ name, fields }: NamedRequest): HTMLElement {
  return button(t("finding.request", { name }), () => replaceWork(fields, t("loaded", { name })));
}

function findingItem({ rule, severity, effect, fix, place, edit, request }: Finding, about: Work): HTMLElement {
  return h(
    "li",
    `finding ${severity}`,
    h(
      "div",
      "finding-head",
      h("span", `pill ${severity}`, labelOf("severity", severity)),
      h("code", {}, rule),
      place && placeButton(place, about),
    ),
    h("p", {}, ...prose(effect)),
    h("p", "hint", ...prose(fix)),
    (edit ?? request) &&
      h(
        "div",
        "actions",
        edit && button(t("finding.fix"), () => applyEdit(edit, about), "primary"),
        request && requestButton(request),
      ),
  );
}

function showList(): void {
  const { checked } = results.value;
  const [panel, badge] = [byId("findings"), byId("findings-count")];
  const findings = checked && !checked.answer.problem ? checked.answer.findings : null;
  const worst = ["error", "warning", "info"].find((level) => findings?.some(({ severity }) => severity === level));
  badge.className = `badge ${worst ?? "ok"}`;
  badge.textContent = findings ? formatNumber(findings.length) : "";
  if (!checked) fill(panel, h("p", "empty", t("findings.waiting")));
  else if (checked.answer.problem) fill(panel, h("p", "empty", t("findings.unchecked")), problemIfNew());
  else if (!findings?.length)
    fill(panel, h("div", "empty", h("strong", "clean", t("findings.none")), h("p", {}, t("findings.scope"))));
  else fill(panel, h("ul", "findings", ...findings.map((finding) => findingItem(finding, checked.work))));
}

/** Why the checks did not run, unless the prompt's pane already says so. */
function problemIfNew(): HTMLElement | null {
  const { checked, outcome } = results.value;
  const problem = checked?.answer.problem;
  return checked && problem && problem.message !== outcome?.answer.problem?.message
    ? problemBox(problem, checked.work)
    : null;
}

function underline(): void {
  const { outcome, checked } = results.value;
  const all: (Diagnostic & Pick<Place, "field">)[] = [];
  const add = (place: Place | null, about: Work, diagnostic: Omit<Diagnostic, "from" | "to">) => {
    if (!place || !isUnchanged(place, about)) return;
    all.push({ field: place.field, from: place.range[0], to: place.range[1], ...diagnostic });
  };
  const problem = outcome?.answer.problem;
  if (problem)
    add(problem.place, outcome.work, {
      severity: "error",
      message: `${problem.message}\n${problem.hint ?? ""}`.trim(),
    });
  if (checked && !checked.answer.problem) {
    for (const { place, severity, effect, rule, edit } of checked.answer.findings) {
      if (rule === "request-fails" && !edit && problem?.place?.range[0] === place?.range[0]) continue;
      const actions = edit ? [{ name: t("finding.fix"), apply: () => applyEdit(edit, checked.work) }] : [];
      add(place, checked.work, {
        severity,
        message: effect,
        renderMessage: () => h("span", {}, ...prose(effect)),
        source: rule,
        actions,
      });
    }
  }
  for (const [field, editor] of editors) editor.diagnose(all.filter((diagnostic) => diagnostic.field === field));
}

export function setUpFindings(): void {
  results.watch(["checked"], showList);
  results.watch(["outcome", "checked"], underline);
  const shows = fadeWhileBehind("findings");
  results.onChange(["checked"], ({ checked }) => shows(checked?.work));
}
