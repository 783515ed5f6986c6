/** How much of the context the prompt takes, what takes it, and what Ollama drops or cuts. */
import { button, byId, fill, h, prose } from "../dom.ts";
import { goTo } from "../editors.ts";
import type { ContextUse, Trace } from "../engine/protocol.ts";
import { formatNumber, labelOf, t } from "../i18n.ts";
import { placeOfPath } from "../request-places.ts";
import { results } from "../results.ts";
import { work } from "../state/session.ts";
import { fadeWhileBehind, whileShown } from "./panel.ts";
import { problemBox } from "./problem.ts";

const MOST_LISTED = 100;

function meter({ parts, size, used }: ContextUse): HTMLElement[] {
  const shares = Object.entries(parts).filter(([, count]) => count);
  const bars = shares.map(([part, count]) => {
    const bar = h("span", `part-${part}`);
    bar.style.width = `${(100 * count) / Math.max(size, used)}%`;
    return bar;
  });
  const legend = shares.map(([part, count]) =>
    h("li", {}, h("span", `swatch part-${part}`), labelOf("part", part), h("strong", {}, formatNumber(count))),
  );
  return [h("div", "meter", ...bars), h("ul", "legend", ...legend)];
}

function usage(context: ContextUse): (HTMLElement | null)[] {
  const { used, size, total, cut, images, refusal, reason } = context;
  return [
    h("p", "headline", t("count.tokens", { used, size })),
    ...meter(context),
    h("p", "hint", ...prose(t("context.size", { reason }))),
    images ? h("p", "hint", t("context.images", { n: images })) : null,
    cut && h("p", "warning-text", t("context.cut", { n: total - used })),
    refusal && problemBox(refusal, work.value),
  ];
}

function droppedList(dropped: Trace["dropped"]): HTMLElement[] {
  if (!dropped.length) return [];
  const items = dropped.slice(0, MOST_LISTED).map(({ path, role, start }) => {
    const show = () => {
      const place = placeOfPath(path);
      if (place) goTo(place);
    };
    return h("li", {}, button(path, show, "link"), h("span", "pill", role), h("span", "excerpt", start));
  });
  if (dropped.length > MOST_LISTED) items.push(h("li", "hint", t("more", { n: dropped.length - MOST_LISTED })));
  return [h("p", "warning-text", t("context.dropped", { n: dropped.length })), h("ul", "dropped-list", ...items)];
}

function draw(): void {
  const { trace, outcome } = results.value;
  const panel = byId("context");
  if (!outcome?.answer.prompt) fill(panel, h("p", "empty", t("context.no-prompt")));
  else if (trace?.context) fill(panel, ...usage(trace.context), ...droppedList(trace.dropped));
  else if (trace)
    fill(
      panel,
      h(
        "div",
        "empty",
        h("p", {}, ...prose(trace.uncounted ?? t("context.none"))),
        button(t("context.choose"), () => byId("open").click()),
      ),
    );
}

export function setUpContext(): void {
  const shows = fadeWhileBehind("context");
  whileShown("context", ["outcome", "trace"], draw);
  results.watch(["outcome", "trace"], ({ outcome, trace }) => {
    if (outcome?.answer.prompt && !trace) return;
    shows(outcome?.work);
    byId("context-count").textContent = trace?.dropped.length || trace?.context?.cut ? "!" : "";
  });
}
