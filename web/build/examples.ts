/** The page's examples, from the project's examples/ folder. The first is the one that the page opens with. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Python } from "../src/engine/boot.ts";
import { BLANK_WORK, type Work } from "../src/state/work.ts";
import { ROOT } from "./paths.ts";

const EXAMPLES: Record<string, { request: string; chatTemplate?: string }> = {
  "chatml-tools": { request: "tools" },
  thinking: { request: "thinking" },
  "per-turn": { request: "conversation" },
  "fill-in-the-middle": { request: "fill-in-the-middle" },
  "template-ignored": { request: "conversation", chatTemplate: "chatml-tools.jinja" },
  "go-struct": { request: "tools" },
};

const read = (name: string) => readFileSync(join(ROOT, "examples", name), "utf8");

export function readExamples(python: Python): Record<string, Work> {
  const examples = Object.entries(EXAMPLES).map(([id, { request, chatTemplate }]): [string, Work] => [
    id,
    {
      ...BLANK_WORK,
      ...python.call("fill_form", { body: read(`requests/${request}.json`) }),
      template: read(`${id}.gotmpl`),
      chatTemplate: chatTemplate ? read(chatTemplate) : "",
    },
  ]);
  return Object.fromEntries(examples);
}
