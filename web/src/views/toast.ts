import { button, byId, fill, h } from "../dom.ts";
import { t } from "../i18n.ts";
import { preferences } from "../state/preferences.ts";
import { work } from "../state/session.ts";
import { type Field, FIELDS, type Work } from "../state/work.ts";

const SECONDS = { plain: 4, withAction: 12 };
let timer = 0;
/** What the toast on screen offers to undo. */
let undoable: Partial<Work> = {};

function dismiss(): void {
  undoable = {};
  fill(byId("toast"));
}

preferences.onChange(["language"], dismiss);
// Undoing would now take a later edit with it.
work.onChange(FIELDS, (values) => {
  if (Object.entries(undoable).some(([field, value]) => values[field as Field] !== value)) dismiss();
});

export function toast(message: string, action?: { label: string; run: () => void }): void {
  dismiss();
  const act = () => {
    dismiss();
    action?.run();
  };
  fill(byId("toast"), h("div", "toast", h("span", {}, message), action && button(action.label, act)));
  clearTimeout(timer);
  timer = window.setTimeout(dismiss, 1000 * (action ? SECONDS.withAction : SECONDS.plain));
}

/** Writes over part of the work, and offers to put it back. */
export function replaceWork(patch: Partial<Work>, message: string): void {
  const before = Object.fromEntries(Object.entries(work.value).filter(([field]) => field in patch));
  work.update(patch);
  toast(message, { label: t("undo"), run: () => work.update(before) });
  undoable = patch;
}

export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    toast(t("copied"));
    return true;
  } catch {
    // There is no clipboard on plain HTTP, other than on loopback.
    toast(t("not-copied"));
    return false;
  }
}
