/** Tab lists, as the WAI-ARIA pattern has them. A tab says `tabshown` on its panel when it is chosen. */
import { byId } from "../dom.ts";

function tabsBeside(tab: Element): HTMLElement[] {
  return [...(tab.parentElement?.querySelectorAll<HTMLElement>("[role=tab]") ?? [])];
}

export function showPanel(id: string): void {
  const chosen = document.querySelector(`[aria-controls="${id}"]`);
  if (!chosen || chosen.ariaSelected === "true") return;
  for (const tab of tabsBeside(chosen)) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
  }
  byId(id).dispatchEvent(new Event("tabshown"));
}

export function bringIntoView(element: Element): void {
  const panel = element.closest("[role=tabpanel]");
  if (panel) showPanel(panel.id);
}

export function setUpTabs(): void {
  for (const tab of document.querySelectorAll<HTMLElement>("[role=tab]")) {
    tab.onclick = () => showPanel(tab.getAttribute("aria-controls") ?? "");
    tab.onkeydown = (event) => {
      const tabs = tabsBeside(tab);
      const here = tabs.indexOf(tab);
      const index = { ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: -1 }[event.key];
      if (index === undefined) return;
      event.preventDefault();
      const next = tabs.at(index % tabs.length);
      next?.focus();
      next?.click();
    };
  }
}
