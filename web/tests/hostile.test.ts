/** In Chromium and not in Node, because a worker there has the smaller stack. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { inBrowser } from "./support/suite.ts";

// On a busy machine the page's time limit may come before the engine's limit on steps.
const LIMIT = /^Stopped/;
const REFUSED = /^(Stopped|promptglass cannot reproduce|Ollama answers|ollama create refuses)/;
const nested = (open: string, middle: string, close: string, depth: number) =>
  open.repeat(depth) + middle + close.repeat(depth);
const jinja = (text: string) => `{% set unused = 1 %}${text}`;

const TEMPLATES: Record<string, [template: string, expected: RegExp]> = {
  "a huge range": ["{{ range 2000000000 }}x{{ end }}", LIMIT],
  "nested empty loops": [nested("{{ range 1000 }}", "", "{{ end }}", 4), LIMIT],
  "a template that calls itself": ['{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}', REFUSED],
  "a string doubled in a loop": ['{{ $s := "ab" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}', LIMIT],
  "huge printf widths": ['{{ range 1000 }}{{ printf "%1000000d" 1 }}{{ end }}', LIMIT],
  "deeply nested blocks": [nested("{{ if 1 }}", "", "{{ end }}", 5000), LIMIT],
  "deeply nested parentheses": [`{{ ${nested("(", "1", ")", 5000)} }}`, REFUSED],
  "a huge Jinja string": [jinja("{{ 'a' * 10**10 }}"), REFUSED],
  "a huge Jinja power": [jinja("{{ 9**9**9 }}"), REFUSED],
  "a huge Jinja loop": [jinja(nested("{% for i in range(10000) %}", "", "{% endfor %}", 3)), LIMIT],
  "a macro that calls itself": [jinja("{% macro a() %}{{ a() }}{% endmacro %}{{ a() }}"), REFUSED],
  "deeply nested Jinja": [jinja(`{{ ${nested("[", "1", "]", 5000)} }}`), REFUSED],
  "a deeply nested Jinja value": [
    jinja("{% set n = namespace(v=[]) %}{% for i in range(5000) %}{% set n.v = [n.v] %}{% endfor %}{{ n.v | tojson }}"),
    REFUSED,
  ],
  "a sandbox escape": [jinja("{{ ''.__class__.__mro__[1].__subclasses__() }}"), REFUSED],
};

inBrowser("hostile input", (stage) => {
  async function recovers(): Promise<void> {
    await stage.regular.write("fine: {{ .Prompt }}");
    await stage.regular.sees(stage.regular.prompt, "fine: Hello!");
  }

  for (const [name, [template, expected]] of Object.entries(TEMPLATES)) {
    test(`${name} is refused, and the page goes on`, async () => {
      const v = stage.regular;
      await recovers();
      await v.paste("Template", template);
      await v.sees("#problem", /./);
      assert.match((await v.page.locator("#problem").textContent()) ?? "", expected);
    });
  }

  test("deeply nested JSON is refused", async () => {
    const v = stage.regular;
    await recovers();
    await v.paste("tools", nested("[", "", "]", 50_000));
    await v.sees("#problem", /./);
    assert.match((await v.page.locator("#problem").textContent()) ?? "", REFUSED);
    await recovers();
    // This one overflows the browser's stack, which Pyodide reports on the console as it goes down.
    v.errors.length = 0;
  });

  test("nesting up to the limits works", async () => {
    const v = stage.regular;
    await v.write(nested("{{ if 1 }}", "deep", "{{ end }}", 95));
    await v.sees(v.prompt, "deep");
    await v.paste("Template", "{{ .Messages | len }}{{ json .Tools }}{{ range .Tools }}{{ .Function }}{{ end }}");
    await v.paste("tools", `[{"items": ${nested("[", "7", "]", 120)}}]`);
    await v.sees(v.prompt, /\[{120}7/);
    await v.checked();
    assert.equal(await v.page.locator(".problem").count(), 0);
  });

  test("a 200-branch chain and 20 MB of images are ordinary", async () => {
    const v = stage.regular;
    const branches = Array.from({ length: 200 }, (_, index) => `{{ else if eq .Prompt "${index}" }}branch ${index}`);
    await v.write(`{{ if false }}${branches.join("")}{{ end }}`, "199");
    await v.sees(v.prompt, "branch 199");
    await v.paste("Template", "{{ .Prompt }}");
    const body = JSON.stringify({ messages: [{ role: "user", content: "Look", images: ["AAAA".repeat(7e6)] }] });
    await v.page
      .locator("#file-picker")
      .setInputFiles({ name: "images.json", mimeType: "application/json", buffer: Buffer.from(body) });
    await v.sees(v.prompt, "[img-0]Look");
    await v.button("Undo").click();
  });

  test("a worker that never answers is stopped with a message, and replaced", async () => {
    const v = stage.regular;
    await recovers();
    await v.checked();
    for (const worker of v.page.workers()) await worker.evaluate("self.onmessage = () => { for (;;); }; 0");
    await v.paste("Template", "never");
    await v.sees("#problem", /^StoppedThis ran for more than 10 seconds/);
    await recovers();
  });
});
