/** The inputs and menus that set a field of the work, and the signs around the model's editors. */
import { BUILD } from "../build-info.ts";
import { button, byId, fill, h } from "../dom.ts";
import { labelOf, t } from "../i18n.ts";
import { results } from "../results.ts";
import { findBase } from "../state/bases.ts";
import { preferences } from "../state/preferences.ts";
import { work } from "../state/session.ts";
import { BLANK_MODEL, type Field, type Work } from "../state/work.ts";
import { replaceWork } from "./toast.ts";

/** A renderer by itself would refuse tools and thinking: it is the parser that grants them. */
function patchFor(field: Field, value: string): Partial<Work> {
  return field === "renderer" ? { renderer: value, parser: BUILD.renderers[value] ?? "" } : { [field]: value };
}

function bindControls(): void {
  byId("renderer").append(...Object.keys(BUILD.renderers).map((name) => new Option(name)));
  byId("parser").append(...BUILD.parsers.map((name) => new Option(name)));
  for (const control of document.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[data-field]")) {
    const field = control.dataset.field as Field;
    control.oninput = () => work.update(patchFor(field, control.value));
    work.watch([field], ({ [field]: value }) => {
      // A link or a source may name something that the menu lacks, and what is in effect must show.
      if (control instanceof HTMLSelectElement && ![...control.options].some((option) => option.value === value)) {
        control.add(new Option(value));
      }
      if (control.value !== value) control.value = value;
    });
    if (control instanceof HTMLInputElement && field in BLANK_MODEL) {
      results.watch(["outcome"], ({ outcome }) => (control.placeholder = outcome?.answer.settings[field] ?? ""));
    }
  }
}

/** Marks a tab that hides something which bears on the prompt. */
function markTabs(): void {
  const advanced = [...byId("advanced").querySelectorAll<HTMLElement>("[data-field]")].map(
    ({ dataset }) => dataset.field as Field,
  );
  for (const [id, fields] of [
    ["chat-template", ["chatTemplate"]],
    ["advanced", ["system", ...advanced]],
  ] as const) {
    const tab = document.querySelector(`[aria-controls="${id}"]`);
    work.watch(fields, (values) =>
      tab?.classList.toggle(
        "filled",
        fields.some((field) => values[field]),
      ),
    );
  }
}

async function showBase(): Promise<void> {
  const { baseId, baseName } = work.value;
  const missing = Boolean(baseName) && !(await findBase(baseId));
  if (baseId !== work.value.baseId) return;
  const remove = button(
    "×",
    () =>
      replaceWork(
        { baseId: "", baseName: "", baseOutline: "", chatTemplate: "" },
        t("base.removed", { name: baseName }),
      ),
    "link",
  );
  remove.ariaLabel = remove.title = t("base.remove", { name: baseName });
  fill(
    byId("base"),
    baseName && h("span", `pill ${missing ? "warning" : "accent"}`, h("span", "excerpt", baseName), remove),
  );
  fill(byId("base-missing"), missing && h("p", "notice", t("base.missing", { name: baseName })));
}

function showLineEnds(): void {
  const { template } = work.value;
  const convert = () => replaceWork({ template: work.value.template.replaceAll("\r\n", "\n") }, t("crlf.converted"));
  fill(
    byId("line-ends"),
    template.includes("\r\n") && h("p", "notice", t("crlf.kept"), button(t("crlf.convert"), convert, "link")),
  );
}

export function setUpSettings(): void {
  bindControls();
  markTabs();
  work.watch(["baseId", "baseName"], () => void showBase());
  work.watch(["template"], showLineEnds);
  preferences.onChange(["language"], () => {
    void showBase();
    showLineEnds();
  });
  results.watch(["outcome"], ({ outcome }) => {
    byId("kind").textContent = outcome?.work.template ? labelOf("kind", outcome.answer.kind) : "";
  });
}
