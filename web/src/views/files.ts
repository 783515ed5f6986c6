/** Files that are dropped on the page, or chosen. The engine tells what each one is. */
import { BUILD } from "../build-info.ts";
import { byId, fill } from "../dom.ts";
import { showMainTemplate } from "../editors.ts";
import { asProblem, quickLane } from "../engine/engine.ts";
import { language, t } from "../i18n.ts";
import { keepBase } from "../state/bases.ts";
import { work } from "../state/session.ts";
import { BLANK_MODEL, type BLANK_WORK, type Work } from "../state/work.ts";
import { problemBox } from "./problem.ts";
import { replaceWork, toast } from "./toast.ts";

/** A file joins the user's own model, but replaces an example's. */
function withoutExample(patch: Partial<Work>): Partial<Work> {
  const isExample =
    !work.value.baseId && Object.values(BUILD.examples).some(({ template }) => template === work.value.template);
  return isExample && Object.keys(patch).some((field) => field in BLANK_MODEL) ? { ...BLANK_MODEL, ...patch } : patch;
}

async function openFiles(files: File[]): Promise<void> {
  const name = files.map((file) => file.name).join(", ");
  const patch: Partial<typeof BLANK_WORK> = {};
  toast(t("file.reading", { name }));
  for (const file of files) {
    const job = { method: "open", input: { path: `/files/${file.name}`, language: language() }, file } as const;
    const opened = await quickLane.call(job, work.value.baseId).catch(asProblem);
    if (opened.problem) {
      fill(byId("toast"));
      fill(byId("file-problem"), problemBox(opened.problem, work.value));
      return byId<HTMLDialogElement>("file-dialog").showModal();
    }
    Object.assign(patch, opened.patch);
    if (opened.base) {
      // A new id, or dropping a file that has gone missing would look like no change.
      patch.baseId = `${opened.patch.baseId}-${Date.now()}`;
      keepBase(patch.baseId, opened.base);
    }
  }
  replaceWork(withoutExample(patch), t("loaded", { name }));
  showMainTemplate();
}

export function setUpFiles(): void {
  const picker = byId<HTMLInputElement>("file-picker");
  byId("open").onclick = () => picker.click();
  picker.onchange = () => {
    if (picker.files?.length) void openFiles([...picker.files]);
    picker.value = "";
  };

  // On the way down, since an editor would insert a dropped file as text, all of it.
  const onDrag = (type: "dragover" | "dragleave" | "drop", react: (event: DragEvent) => void) => {
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      react(event);
    };
    addEventListener(type, listener, { capture: true });
  };
  const overlay = byId("drop-overlay");
  onDrag("dragover", () => (overlay.hidden = false));
  onDrag("dragleave", ({ relatedTarget }) => (overlay.hidden = relatedTarget === null));
  onDrag("drop", ({ dataTransfer }) => {
    overlay.hidden = true;
    if (dataTransfer?.files.length) void openFiles([...dataTransfer.files]);
  });
}
