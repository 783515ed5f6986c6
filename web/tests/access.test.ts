import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import type { Visitor } from "./support/browser.ts";
import { writeGguf } from "./support/python.ts";
import { inBrowser } from "./support/suite.ts";

const STATES: Record<string, (v: Visitor) => Promise<void>> = {
  async "findings, and the linked pieces"(v) {
    await v.example("go-struct");
    await v.sees("#findings", /go-value-printed/);
    await v.prompt.press("ArrowRight");
  },
  async "a comparison, and the settings"(v) {
    await v.example("template-ignored");
    await v.tab("Advanced");
    await v.tab("Compare");
    await v.sees("#comparisons", /differs/);
  },
  async "tokens, and the context"(v) {
    await v.example("fill-in-the-middle");
    await v.page.locator("#file-picker").setInputFiles(writeGguf("bytes.gguf"));
    await v.sees("#base", /bytes/);
    await v.write("<|im_start|>{{ .Prompt }}");
    await v.button("Generate").click();
    await v.tab(/Context/);
    await v.sees("#context", /of 4,096/);
  },
  async "an error, and curl"(v) {
    await v.write("{{ nope }}");
    await v.tab("curl");
    await v.sees("#problem", /nope/);
  },
  async help(v) {
    await v.tab("Details");
    await v.button("Help").click();
  },
};

async function seriousFindings({ page }: Visitor): Promise<string[]> {
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}

inBrowser("access", (stage) => {
  for (const [colorScheme, width] of [
    ["light", 1400],
    ["dark", 375],
  ] as const) {
    test(`axe finds nothing serious, and nothing overflows: ${colorScheme}, ${width} wide`, async () => {
      const v = stage.regular;
      await v.page.emulateMedia({ colorScheme });
      await v.page.setViewportSize({ width, height: 900 });
      await v.page.evaluate(axe.source);
      await v.tab(/Findings/);
      for (const [name, enter] of Object.entries(STATES)) {
        await enter(v);
        // What lags behind is faint on purpose.
        await v.page.locator("[aria-busy=true]:visible").first().waitFor({ state: "detached" });
        assert.deepEqual(await seriousFindings(v), [], name);
        assert.ok(await v.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), name);
        await v.page.keyboard.press("Escape");
      }
    });
  }

  test("long labels stay inside their boxes on a phone", async () => {
    const v = stage.regular;
    await v.page.setViewportSize({ width: 320, height: 900 });
    await v.example("go-struct");
    await v.write("{{ range .Tools }}{{ .Function }}{{ end }}{{ range .Messages }}{{ .Content }}{{ end }}");
    await v.tab(/Findings/);
    await v.page.locator("#language").selectOption("fr");
    await v.sees("#findings", /Charger la requête/);
    const overflowing = await v.page
      .locator(".finding, [role=tablist]")
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent));
    await v.page.locator("#language").selectOption("en");
    assert.deepEqual(overflowing, []);
  });

  test("the keyboard gets through the editors to the prompt, and along the tabs", async () => {
    const v = stage.regular;
    await v.example("chatml-tools");
    await v.button("Help").focus();
    const reached = [];
    for (let step = 0; step < 40; step++) {
      await v.page.keyboard.press("Tab");
      reached.push(await v.page.evaluate(() => document.activeElement?.ariaLabel));
    }
    const wanted = ["Template", "messages", "tools", "Prompt"];
    assert.deepEqual([...new Set(reached.filter((name) => wanted.includes(name ?? "")))], wanted);
    await v.page.getByRole("tab", { name: "Template", exact: true }).press("ArrowLeft");
    await v.editor("SYSTEM").waitFor();
  });
});
