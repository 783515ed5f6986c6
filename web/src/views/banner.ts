/** Says whose work this is, and what went wrong in opening or saving it. */
import { button, byId, fill, h } from "../dom.ts";
import { t } from "../i18n.ts";
import { preferences } from "../state/preferences.ts";
import { keepVisit, leaveVisit, session, visitedSource } from "../state/session.ts";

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

export function setUpBanner(): void {
  session.watch(["visit", "trouble"], showBanner);
  preferences.onChange(["language"], showBanner);
}
