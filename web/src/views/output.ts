/** The prompt's pane: which template was used, the prompt or the refusal, notes, and the counts. */
import { BUILD } from "../build-info.ts";
import { button, byId, fill, h, prose } from "../dom.ts";
import { loading } from "../engine/engine.ts";
import type { Outcome, Trace } from "../engine/protocol.ts";
import { labelOf, t } from "../i18n.ts";
import { results } from "../results.ts";
import { preferences } from "../state/preferences.ts";
import { firstExample, work } from "../state/session.ts";
import { type Field, FIELDS, sameWork } from "../state/work.ts";
import { problemBox } from "./problem.ts";
import { MOST_SHOWN, PromptView } from "./prompt-view.ts";
import { loadSample } from "./request.ts";
import { copy } from "./toast.ts";

function downloadPrompt(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
  h("a", { href, download: "prompt.txt" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function setUpButtons(): void {
  const text = () => results.value.outcome?.answer.prompt?.text ?? "";
  byId("copy-prompt").onclick = () => void copy(text());
  byId("download-prompt").onclick = () => downloadPrompt(text());
  results.watch(["outcome", "busy"], ({ outcome, busy }) => {
    for (const id of ["copy-prompt", "download-prompt"])
      byId<HTMLButtonElement>(id).disabled = busy || !outcome?.answer.prompt;
  });
  for (const name of ["whitespace", "tokens"] as const) {
    const toggle = byId(`toggle-${name}`);
    toggle.onclick = () => preferences.update({ [name]: preferences.value[name] ? "" : "on" });
    preferences.watch([name], (values) => (toggle.ariaPressed = String(Boolean(values[name]))));
  }
}

function showVerdict({ info }: Outcome): void {
  const chosen = info && h("span", "pill accent", labelOf("selected", info.selected));
  fill(byId("verdict"), chosen, info && h("span", {}, ...prose(info.reason)));
}

function showNotes({ notes, prompt, problem, kind }: Outcome, trace: Trace | null): void {
  const own = [
    ["jinja", "tokenizer_config"].includes(kind) && work.value.chatTemplate && t("note.two-chat-templates"),
    kind === "modelfile" && problem?.kind === "declined" && !work.value.baseName && t("note.give-base"),
    prompt?.text === "" && t("note.empty"),
    prompt && prompt.text.length > MOST_SHOWN && t("note.shortened", { n: MOST_SHOWN }),
    preferences.value.tokens && trace && !trace.context && (trace.uncounted ?? t("context.none")),
  ].filter((note): note is string => Boolean(note));
  const all = [...own, ...notes];
  fill(byId("notes"), ...all.map((note) => h("li", {}, ...prose(note))));
  byId("notes").hidden = !all.length;
}

function showCounts({ prompt }: Outcome, trace: Trace | null): void {
  const context = trace?.context;
  const counts = [
    prompt && t("count.characters", { n: prompt.characters }),
    prompt && t("count.bytes", { n: prompt.bytes }),
    context && t("count.tokens", { used: context.used, size: context.size }),
  ];
  byId("counts").textContent = counts.filter(Boolean).join(" · ");
}

/** Pasting a plain template over the first example leaves a request with tools: the way on is one click. */
function sampleOffer({ info, problem }: Outcome): HTMLElement | null {
  const sample = BUILD.samples.find(({ name }) => name === info?.sample);
  const isTried = Object.entries(sample?.fields ?? {}).every(([field, value]) => work.value[field as Field] === value);
  if (!sample || isTried || problem?.status !== 400 || problem.place?.field === "template") return null;
  return h(
    "div",
    "actions",
    button(t("sample.suited"), () => loadSample(sample)),
  );
}

function showPrompt(view: PromptView): void {
  const { outcome, trace } = results.value;
  if (!outcome) return;
  const { prompt, problem } = outcome.answer;
  view.show(prompt?.text ?? "", {
    markers: prompt?.markers ?? [],
    trace,
    whitespace: Boolean(preferences.value.whitespace),
  });
  view.element.dataset.before = (trace?.tokens && trace.context?.before.join(" ")) ?? "";
  view.element.dataset.after = (trace?.tokens && trace.context?.after.join(" ")) ?? "";
  fill(byId("problem"), problem && problemBox(problem, outcome.work), sampleOffer(outcome.answer));
  showVerdict(outcome.answer);
  showNotes(outcome.answer, trace);
  showCounts(outcome.answer, trace);
}

function showActivity(): void {
  const { outcome, busy } = results.value;
  const progress = byId<HTMLProgressElement>("progress");
  const downloading = !outcome && loading.value.share < 1;
  if (downloading) progress.value = loading.value.share;
  else progress.removeAttribute("value");
  const state = outcome ? (busy ? "busy" : "live") : "starting";
  progress.hidden = state === "live";
  document.documentElement.dataset.engine = state;
  const words = state === "live" ? "" : t(downloading ? "engine.downloading" : `engine.${state}`);
  if (byId("activity").textContent !== words) byId("activity").textContent = words;
}

/** The prompt that came with the HTML is the first example's, and must not pass for any other work's. */
function withdrawFirstPaint(): void {
  if (results.value.outcome || sameWork(work.value, firstExample)) return;
  for (const id of ["prompt", "verdict", "counts"]) fill(byId(id));
}

export function setUpOutput(): PromptView {
  const view = new PromptView(byId("prompt"));
  work.watch(FIELDS, withdrawFirstPaint);
  setUpButtons();
  results.watch(["outcome", "trace"], () => showPrompt(view));
  preferences.onChange(["whitespace"], () => showPrompt(view));
  results.watch(["outcome", "busy"], showActivity);
  loading.watch(["share"], showActivity);
  return view;
}
