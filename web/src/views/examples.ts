/** The menu of examples. */
import { BUILD } from "../build-info.ts";
import { byId, fill, h } from "../dom.ts";
import { labelOf, t } from "../i18n.ts";
import { preferences } from "../state/preferences.ts";
import { showPanel } from "./tabs.ts";
import { replaceWork } from "./toast.ts";

export function setUpExamples(): void {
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
