/** Two prompts side by side: the TEMPLATE's against the chat template's, or this source's against another's. */
import { byId, fill, h } from "../dom.ts";
import { asked, asProblem, coalesced, slowLane } from "../engine/engine.ts";
import type { Comparison } from "../engine/protocol.ts";
import { t } from "../i18n.ts";
import { isHopeless, results } from "../results.ts";
import { work } from "../state/session.ts";
import { fold, type Part, type Row, toRows } from "./diff-rows.ts";
import { requestButton } from "./findings.ts";
import { paint } from "./paint.ts";
import { fadeWhileBehind, whileShown } from "./panel.ts";
import { problemBox } from "./problem.ts";
import { spellOut } from "./segments.ts";
import { replaceWork } from "./toast.ts";

const MOST_ROWS = 400;
const MOST_CHARACTERS = 4000;

function cell(parts: Part[], side: number): HTMLElement {
  const marked = parts.map(({ text, changed }) => {
    const shown =
      text.length > MOST_CHARACTERS
        ? `${text.slice(0, MOST_CHARACTERS / 2)} … ${text.slice(-MOST_CHARACTERS / 2)}`
        : text;
    return h(changed ? (side ? "ins" : "del") : "span", {}, paint(spellOut(shown, changed)));
  });
  return h("td", {}, ...marked);
}

function tableRow(row: Row | number): HTMLElement {
  if (typeof row === "number") return h("tr", "fold", h("td", { colSpan: 2 }, t("compare.folded", { n: row })));
  return h("tr", row.changed ? "changed" : "", ...row.sides.map(cell));
}

function table({ segments, problems }: Comparison, headings: string[]): HTMLElement {
  const all = fold(toRows(segments));
  const rows = all.slice(0, MOST_ROWS).map(tableRow);
  if (all.length > MOST_ROWS)
    rows.push(h("tr", "fold", h("td", { colSpan: 2 }, t("more", { n: all.length - MOST_ROWS }))));
  if (problems.some(Boolean)) {
    const cells = problems.map((problem) =>
      h("td", "refused", problem ? problemBox({ ...problem, place: null }, work.value) : t("compare.renders")),
    );
    rows.push(h("tr", {}, ...cells));
  }
  return h(
    "table",
    "diff",
    h("thead", {}, h("tr", {}, ...headings.map((heading) => h("th", {}, heading)))),
    h("tbody", {}, ...rows),
  );
}

function section(comparison: Comparison, headings: string[], open: boolean): HTMLElement {
  const { request, same, declined } = comparison;
  const [tone, verdict] = same
    ? (["ok", "same"] as const)
    : declined
      ? (["info", "unknown"] as const)
      : (["warning", "differs"] as const);
  const title = [
    h("span", `pill ${tone}`, t(`compare.${verdict}`)),
    request ? h("code", {}, request.name) : t("compare.given"),
  ];
  if (same) return h("div", "comparison-title", ...title);
  const load = request && h("div", "actions", requestButton(request));
  return h("details", { open }, h("summary", "comparison-title", ...title), table(comparison, headings), load);
}

export function setUpCompare(): void {
  const [against, on] = [byId<HTMLSelectElement>("compare-against"), byId<HTMLSelectElement>("compare-on")];
  const shows = fadeWhileBehind("comparisons");
  let chosenByHand = false;

  const draw = coalesced(async (isLatest) => {
    const outcome = results.value.outcome?.answer;
    if (!outcome) return;
    if (!chosenByHand && outcome.info)
      against.value = outcome.info.hasBothTemplates && !work.value.other ? "own" : "other";
    const input = { ...asked(), own: against.value === "own", probes: on.value === "probes" };
    byId("other-source").hidden = input.own;
    const show = (...content: HTMLElement[]) => {
      fill(byId("comparisons"), ...content);
      shows(input.work);
    };
    shows(undefined);
    if (isHopeless(outcome)) return show(h("p", "empty", t("context.no-prompt")));
    if (!input.own && !input.work.other) return show(h("p", "empty", t("compare.empty")));
    const answer = await slowLane.call({ method: "compare", input }, input.work.baseId, isLatest).catch(asProblem);
    if (!isLatest()) return;
    if (answer.problem) return show(problemBox(answer.problem, input.work));
    const headings = input.own
      ? [t("selected.go_template"), t("selected.gguf_chat_template")]
      : [t("compare.this"), t("field.other")];
    const first = answer.comparisons.find(({ same }) => !same);
    show(...answer.comparisons.map((comparison) => section(comparison, headings, comparison === first)));
  });

  against.onchange = () => {
    chosenByHand = true;
    draw();
  };
  on.onchange = draw;
  byId("pin-other").onclick = () => replaceWork({ other: work.value.template }, t("compare.pinned"));
  whileShown("compare", ["settled"], draw);
}
