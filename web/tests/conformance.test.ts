/** The site's own bundle, under Pyodide and through the page's calls, against the library run natively. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bootInNode } from "../build/node-python.ts";
import { ROOT, WEB } from "../build/paths.ts";
import type { Python } from "../src/engine/boot.ts";
import { BLANK_WORK, type Work } from "../src/state/work.ts";
import { python, scratch } from "./support/python.ts";
import { pythonBundle } from "./support/site.ts";

const CONFORMANCE = join(ROOT, "..", "shared", "conformance");
const CASES_A_SUITE = process.env.CASES_A_SUITE ?? "12";

interface Case {
  id: string;
  files: string[];
  fields: Partial<Work>;
  answer: Record<string, unknown>;
}

function pageAnswer(engine: Python, { files, fields, answer }: Case): Record<string, unknown> {
  const dropped = files.map((file) => engine.call("open", { path: `/scratch/${file}`, language: "en" }));
  let [work, base] = [BLANK_WORK, ""];
  for (const opened of dropped) {
    if (opened.problem) return { create_error: opened.problem.message };
    [work, base] = [{ ...work, ...opened.patch }, opened.base ?? base];
  }
  engine.call("attach", { base });
  const asked = { work: { ...work, ...fields }, language: "en", tokens: false };
  const { info, prompt, problem } = engine.call("render", asked);
  const checked = "rules" in answer ? engine.call("check", { work: asked.work, language: "en" }) : null;
  const rules =
    checked && !checked.problem ? { rules: [...new Set(checked.findings.map(({ rule }) => rule))].sort() } : {};
  if (info && "selected" in answer) return { selected: info.selected, capabilities: info.capabilities.toSorted() };
  if (problem?.kind === "ollama") {
    return {
      ...(problem.status === null
        ? { create_error: problem.message }
        : { status: problem.status, error: problem.message }),
      ...rules,
    };
  }
  if (problem) return { problem: problem.kind, ...rules };
  const traced = "token_count" in answer ? engine.call("trace", asked) : null;
  const context = traced && !traced.problem && traced.trace.context;
  const counted = context ? { token_count: context.images || context.refusal ? null : context.used } : {};
  return { prompt: prompt?.text, ...counted, ...rules };
}

const engine = await bootInNode(pythonBundle());

test("every module in the bundle finds what it imports", () => {
  const imported = engine.pyodide.runPython(`
import importlib, pathlib
root = pathlib.Path("/lib/engine")
names = [".".join(path.relative_to(root).with_suffix("").parts) for path in root.glob("promptglass/**/*.pyc")]
len([importlib.import_module(name.removesuffix(".__init__")) for name in names])`) as number;
  assert.ok(imported > 50);
});

test(
  "conformance cases",
  { skip: !existsSync(CONFORMANCE) && "There is no ../shared/conformance." },
  async (context) => {
    const printed = python(join(WEB, "tests", "native_answers.py"), CONFORMANCE, scratch, CASES_A_SUITE);
    engine.pyodide.mountNodeFS("/scratch", scratch);
    for (const [suite, cases] of Object.entries(JSON.parse(printed) as Record<string, Case[]>)) {
      await context.test(`${suite}: ${cases.length} cases`, () => {
        assert.ok(cases.length);
        const by = (answer: (each: Case) => unknown) =>
          Object.fromEntries(cases.map((each) => [each.id, answer(each)]));
        assert.deepEqual(
          by((each) => pageAnswer(engine, each)),
          by(({ answer }) => answer),
        );
      });
    }
  },
);
