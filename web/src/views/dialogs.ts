/** The dialogs for sharing and for help, and how every dialog closes. */
import { BUILD } from "../build-info.ts";
import { byId, fill, h, prose } from "../dom.ts";
import { t } from "../i18n.ts";
import { toFragment } from "../state/format.ts";
import { work } from "../state/session.ts";
import { copy } from "./toast.ts";

const HELP_TOPICS = ["page", "running", "ignored", "modes", "support", "json", "limits"] as const;

async function share(): Promise<void> {
  const link = location.href.replace(/#.*/, "") + (await toFragment({ ...work.value, baseId: "" }));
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

export function setUpDialogs(): void {
  byId("share").onclick = () => void share();
  byId("help").onclick = showHelp;
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.addEventListener(
      "click",
      ({ target }) => (target === dialog || (target as Element).matches(".close")) && dialog.close(),
    );
  }
}
