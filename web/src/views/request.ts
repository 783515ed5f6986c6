/** The three forms of the request, and the ready-made conversations. */
import { BUILD } from "../build-info.ts";
import { button, byId, fill } from "../dom.ts";
import { quickLane } from "../engine/engine.ts";
import type { NamedRequest } from "../engine/protocol.ts";
import { labelOf, t } from "../i18n.ts";
import { preferences } from "../state/preferences.ts";
import { work } from "../state/session.ts";
import type { Work } from "../state/work.ts";
import { showPanel } from "./tabs.ts";
import { replaceWork } from "./toast.ts";

const FORMS = ["chat", "generate", "body"];

/** An empty form starts from something that works: the whole body from the request so far, the others from a sample. */
async function startingPoint(form: string): Promise<Partial<Work>> {
  const before = work.value;
  if (form === "body") {
    if (before.body) return {};
    const body = await quickLane.call({ method: "whole_body", input: { work: before } }, before.baseId).catch(() => "");
    return work.value.body ? {} : { body };
  }
  const sample = BUILD.samples.find(({ fields }) => fields.form === form)?.fields;
  if (form === "chat") return before.messages ? {} : { messages: sample?.messages ?? "" };
  return before.prompt || before.generateSystem || before.suffix ? {} : { prompt: sample?.prompt ?? "" };
}

export function loadSample({ name, fields }: NamedRequest): void {
  replaceWork(fields, t("loaded", { name: labelOf("sample", name) }));
}

export function setUpRequest(): void {
  for (const form of FORMS) {
    byId(`form-${form}`).addEventListener("tabshown", () => {
      if (work.value.form === form) return;
      void startingPoint(form).then((patch) => work.update(patch));
      work.update({ form });
    });
  }
  work.watch(["form"], ({ form }) => {
    showPanel(`form-${form}`);
    byId("think-setting").hidden = form === "body";
    byId("endpoint-setting").hidden = form !== "body";
  });
  preferences.watch(["language"], () => {
    const buttons = BUILD.samples.map((sample) =>
      button(labelOf("sample", sample.name), () => loadSample(sample), "chip"),
    );
    fill(byId("samples"), ...buttons);
  });
}
