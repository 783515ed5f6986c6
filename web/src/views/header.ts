/** Examples, the share link, help, and the banner that says whose work this is. */
import { BUILD } from "../build-info.ts";
import { button, byId, fill, h, prose } from "../dom.ts";
import { labelOf, t } from "../i18n.ts";
import { results } from "../results.ts";
import { toFragment } from "../state/format.ts";
import { preferences } from "../state/preferences.ts";
import { keepVisit, leaveVisit, session, visitedSource, work } from "../state/session.ts";
import type { Work } from "../state/work.ts";
import { showPanel } from "./tabs.ts";
import { copy, replaceWork } from "./toast.ts";

const HELP_TOPICS = ["page", "running", "ignored", "modes", "support", "json", "limits"] as const;

function setUpExamples(): void {
  const menu = byId<HTMLSelectElement>("examples");
  preferences.watch(["language"], () => {
    const options = Object.keys(BUILD.examples).map((id) => new Option(labelOf("example", id), id));
    fill(menu, h("option", { value: "", hidden: true }, t("examples")), ...options);
  });
  menu.onchange = () => {
    const example = BUILD.examples[menu.value];
    if (example) replaceWork(example, t("loaded", { name: labelOf("example", menu.value) }));
    menu.value = "";
    showPanel("template");
  };
}

/** A link has no room for a GGUF's header, so it takes along the settings that came from one. */
function portable(): Work {
  return { ...work.value, ...(work.value.baseId ? results.value.outcome?.answer.settings : {}), baseId: "" };
}

async function share(): Promise<void> {
  const link = location.href.replace(/#.*/, "") + (await toFragment(portable()));
  const field = byId<HTMLInputElement>("share-link");
  const { baseName } = work.value;
  field.value = link;
  const isLocal = ["127.0.0.1", "localhost"].includes(location.hostname);
  fill(
    byId("share-caveats"),
    isLocal && h("p", "hint", ...prose(t("share.local"))),
    baseName && h("p", "notice", t("share.base", { name: baseName })),
  );
  byId("copy-link").onclick = () =>
    void copy(link).then((copied) => copied && byId<HTMLDialogElement>("share-dialog").close());
  byId<HTMLDialogElement>("share-dialog").showModal();
  field.setSelectionRange(0, link.length, "backward");
  field.scrollLeft = 0;
}

function showHelp(): void {
  const topics = HELP_TOPICS.map((topic) => {
    const paragraphs = t(`help.${topic}.text`, { version: BUILD.ollamaVersion }).split("\n");
    return h(
      "section",
      {},
      h("h3", {}, ...prose(t(`help.${topic}`))),
      ...paragraphs.map((text) => h("p", {}, ...prose(text))),
    );
  });
  fill(byId("help-topics"), ...topics);
  byId<HTMLDialogElement>("help-dialog").showModal();
}

function showBanner(): void {
  const { visit, trouble } = session.value;
  const name = visitedSource();
  const visiting = () => [
    h("span", {}, name ? t("visit.source", { name }) : t("visit.link")),
    button(t("visit.keep"), keepVisit),
    button(t("visit.leave"), leaveVisit),
  ];
  const dismiss = () => session.update({ trouble: "" });
  fill(
    byId("banner"),
    visit && h("div", "banner", ...visiting()),
    trouble && h("div", "banner warning", h("span", {}, t(`trouble.${trouble}`)), button(t("close"), dismiss)),
  );
}

export function setUpHeader(): void {
  setUpExamples();
  byId("share").onclick = () => void share();
  byId("help").onclick = showHelp;
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.addEventListener(
      "click",
      ({ target }) => (target === dialog || (target as Element).matches(".close")) && dialog.close(),
    );
  }
  session.watch(["visit", "trouble"], showBanner);
  preferences.onChange(["language"], showBanner);
}
