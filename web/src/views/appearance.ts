/** Language and theme: the browser's, until the visitor picks. */
import { byId, fill, prose } from "../dom.ts";
import { chooseLanguage, type Key, language, setLanguage, t } from "../i18n.ts";
import { preferences } from "../state/preferences.ts";

function translatePage(): void {
  document.documentElement.lang = language();
  document.title = `promptglass: ${t("tagline")}`;
  for (const element of document.querySelectorAll<HTMLElement>("[data-t]"))
    fill(element, ...prose(t(element.dataset.t as Key)));
  for (const element of document.querySelectorAll<HTMLElement>("[data-label]")) {
    element.ariaLabel = t(element.dataset.label as Key);
    if (element instanceof HTMLButtonElement) element.title = element.ariaLabel;
  }
}

export function setUpAppearance(): void {
  const menu = byId<HTMLSelectElement>("language");
  menu.onchange = () => preferences.update({ language: menu.value });
  preferences.watch(["language"], (chosen) => {
    setLanguage(chooseLanguage([chosen.language, ...navigator.languages]));
    menu.value = language();
    translatePage();
  });

  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  byId("theme").onclick = () => {
    const next = (preferences.value.theme || system()) === "dark" ? "light" : "dark";
    preferences.update({ theme: next === system() ? "" : next });
  };
  preferences.watch(["theme"], ({ theme }) => (document.documentElement.dataset.theme = theme));
}
