import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { example, promptglass } from "./support/python.ts";
import { inBrowser } from "./support/suite.ts";

const EACH_MESSAGE = "{{ range .Messages }}[{{ .Content }}]{{ end }}";
const native = (template: string, request: string, ...more: string[]) =>
  promptglass("render", example(`${template}.gotmpl`), example(`requests/${request}.json`), ...more);

inBrowser("editing", (stage) => {
  test("each example gives the prompt that the command line gives", async () => {
    const v = stage.regular;
    const prompts = {
      thinking: native("thinking", "thinking"),
      "per-turn": native("per-turn", "conversation"),
      "fill-in-the-middle": native("fill-in-the-middle", "fill-in-the-middle"),
      "template-ignored": native("template-ignored", "conversation", "--chat-template", example("chatml-tools.jinja")),
      "go-struct": native("go-struct", "tools"),
      "chatml-tools": native("chatml-tools", "tools"),
    };
    for (const [id, prompt] of Object.entries(prompts)) {
      await v.example(id);
      await v.sees(v.prompt, prompt);
    }
    await v.checked();
    await v.sees("#findings", /Nothing found/);
  });

  test("the prompt follows the keys, with its counts, and can be copied and downloaded", async () => {
    const v = stage.regular;
    await v.write("<s>{{ .Prompt }}");
    await v.editor("Template").pressSequentially(" é🙂\n");
    const expected = "<s>Hello! é🙂\n";
    await v.sees(v.prompt, expected);
    await v.sees("#counts", "13 characters · 17 bytes");
    await v.sees("#prompt .marker", "<s>");
    await v.button("Copy").click();
    assert.equal(await v.page.evaluate(() => navigator.clipboard.readText()), expected);
    const [download] = await Promise.all([v.page.waitForEvent("download"), v.button("Download").click()]);
    assert.equal(readFileSync(await download.path(), "utf8"), expected);
  });

  test("showing white space marks it, and leaves the text as it is", async () => {
    const v = stage.regular;
    await v.write("a b\tc\n");
    await v.sees(v.prompt, "a b\tc\n");
    await v.button("Whitespace").click();
    await v.sees("#prompt :is(.space, .tab, .newline)", " \t\n");
    await v.sees(v.prompt, "a b\tc\n");
    await v.button("Whitespace").click();
    await v.sees("#prompt .space", "");
  });

  test("CRLF stays through pasting and editing, until the user converts it", async () => {
    const v = stage.regular;
    await v.write("a\r\n{{ .Prompt }}\r\n");
    await v.editor("Template").pressSequentially("b");
    await v.editor("Template").press("ControlOrMeta+Home");
    await v.editor("Template").pressSequentially("c");
    await v.sees(v.prompt, "ca\r\nHello!\r\nb");
    await v.button("Convert to LF").click();
    await v.sees(v.prompt, "ca\nHello!\nb");
  });

  test("a pasted Modelfile or Jinja template is run as one", async () => {
    const v = stage.regular;
    await v.write('FROM llama3\nSYSTEM Be brief.\nTEMPLATE """{{ .System }}|{{ .Prompt }}"""\n');
    await v.sees(v.prompt, "Be brief.|Hello!");
    await v.sees("#kind", "Modelfile");
    await v.write("{% for message in messages %}({{ message.content }}){% endfor %}");
    await v.sees(v.prompt, "(Hello!)");
    await v.sees("#verdict .pill", "GGUF chat template");
  });

  test("an error is given in Ollama's words and underlined in place, also after wide characters", async () => {
    const v = stage.regular;
    await v.write("🙂🙂 {{ nope .Prompt }}");
    await v.sees("#problem pre", 'template error: template: :1: function "nope" not defined');
    await v.sees("#template-editor .cm-lintRange-error", "nope");
    await v.sees(v.prompt, "");
    await v.write(EACH_MESSAGE);
    await v.paste("messages", '[{"role": "🙂", "content": 12345}]');
    await v.sees("#problem", /HTTP 400.*cannot unmarshal number/);
    await v.sees("#messages-editor .cm-lintRange-error", "12345");
  });

  test("a refusal for lack of tools offers a request that works", async () => {
    const v = stage.regular;
    await v.example("chatml-tools");
    await v.paste("Template", EACH_MESSAGE);
    await v.sees("#problem pre", /does not support tools$/);
    await v.button("Try a request that suits this model").click();
    await v.sees(v.prompt, /\[Lisbon\.\]/);
  });

  test("completion offers the fields that are valid at the cursor", async () => {
    const v = stage.regular;
    await v.write("🙂🙂🙂{{ range .Messages }}{{ ");
    await v.editor("Template").pressSequentially(".");
    await v.sees(".cm-completionLabel", /\.Content.*\.Role|\.Role.*\.Content/);
    assert.ok(!(await v.page.locator(".cm-completionLabel").allTextContents()).includes(".Messages"));
    await v.page.getByRole("option", { name: /^\.Content/ }).click();
    await v.editor("Template").pressSequentially(" }}{{ end }}");
    await v.sees(v.prompt, "🙂🙂🙂Hello!");
  });

  test("generate, think, and a pasted /v1 body", async () => {
    const v = stage.regular;
    await v.example("thinking");
    await v.page.getByRole("combobox", { name: "think" }).selectOption("false");
    await v.sees(
      v.prompt,
      promptglass(
        "render",
        example("thinking.gotmpl"),
        JSON.stringify({ ...JSON.parse(readFileSync(example("requests/thinking.json"), "utf8")), think: false }),
      ),
    );
    await v.write("{{ .System }}|{{ .Prompt }}");
    await v.tab("/api/generate");
    await v.paste("system", 'say "a"');
    await v.paste("prompt", "b\\n");
    await v.sees(v.prompt, 'say "a"|b\\n');
    await v.tab("/api/chat");
    await v.paste(
      "messages",
      '{"max_tokens": 9, "messages": [{"role": "user", "content": [{"type": "text", "text": "v1"}]}]}',
    );
    await v.sees(v.prompt, "|v1");
    await v.tab("Details");
    await v.sees("#details", /Once a turn.*\/v1\/chat\/completions.*completion.*prompt/);
    await v.tab("curl");
    await v.sees("#curl-command", /11434\/v1\/chat\/completions[^]*"_debug_render_only": ?true/);
    await v.tab(/Findings/);
  });

  test("the advanced settings reach the engine", async () => {
    const v = stage.regular;
    await v.example("template-ignored");
    await v.sees("#verdict .pill", "GGUF chat template");
    await v.tab("Advanced");
    await v.page.getByLabel("OLLAMA_GO_TEMPLATE").selectOption("true");
    await v.sees("#verdict .pill", "TEMPLATE");
    await v.button("Hello").click();
    await v.paste("SYSTEM", "From the model.");
    await v.sees(v.prompt, /From the model\./);
    await v.page.getByLabel("Name", { exact: true }).fill("not a name");
    await v.sees("#problem pre", "invalid model name");
    await v.example("chatml-tools");
  });

  test("a renderer is tried with no model at hand", async () => {
    const v = stage.regular;
    await v.example("chatml-tools");
    await v.page.getByLabel("RENDERER").selectOption("qwen3.5");
    await v.sees(v.prompt, promptglass("render", "--renderer", "qwen3.5", example("requests/tools.json")));
    await v.page.getByLabel("RENDERER").selectOption("");
    await v.sees("#verdict .pill", "TEMPLATE");
  });

  test("pointing links the prompt with the template and the message, both ways", async () => {
    const v = stage.regular;
    await v.write(`FROM x\n# 🙂🙂\nTEMPLATE """${EACH_MESSAGE}"""`, "🙂 one", "two", "three");
    await v.sees(v.prompt, "[🙂 one][two][three]");
    await v.prompt.getByText("two").hover();
    await v.sees("#template-editor .lit", /^(\{\{ )?\.Content( \}\})?$/);
    await v.sees("#messages-editor .lit", '"two"');
    await v.sees("#pointing", "Template, line 3 · messages[1].content");
    await v.editor("messages").getByText('"three"').hover();
    await v.sees("#prompt .lit", "three");
    await v.editor("Template").getByText(".Content").hover();
    await v.sees("#prompt .lit", "🙂 onetwothree");
    await v.page.mouse.move(0, 0);
    await v.prompt.press("ArrowRight");
    await v.prompt.press("ArrowRight");
    await v.sees("#messages-editor .lit", '"🙂 one"');
  });

  test("a Modelfile's SYSTEM is linked like a message, and a missing base comes with a way on", async () => {
    const v = stage.regular;
    await v.write(`FROM x\r\nSYSTEM 🙂 Brief.\r\nTEMPLATE """${EACH_MESSAGE}"""`);
    await v.prompt.getByText("Brief.").hover();
    await v.sees("#template-editor .lit", "🙂 Brief.{{ .Content }}");
    await v.page.mouse.move(0, 0);
    await v.editor("Template").press("ControlOrMeta+Home");
    for (const key of ["ArrowDown", "End", "ArrowLeft", "ArrowLeft"]) await v.page.keyboard.press(key);
    await v.sees("#prompt .lit", "[🙂 Brief.]");
    await v.paste("Template", "FROM x");
    await v.sees("#notes", /drop its GGUF on this page/);
  });

  test("Undo is withdrawn once it would take a later edit with it", async () => {
    const v = stage.regular;
    await v.example("per-turn");
    await v.button("Undo").waitFor();
    await v.paste("Template", "an hour's work");
    assert.equal(await v.button("Undo").count(), 0);
  });

  test("from the moment of an edit until its answer, no panel passes for current", async () => {
    const v = stage.regular;
    await v.write("{{ .Prompt }}");
    for (const [tab, id] of Object.entries({ Context: "context", Compare: "comparisons", curl: "curl-command" })) {
      await v.tab(tab);
      const current = v.page.locator(`#${id}[aria-busy=false]`);
      await current.waitFor();
      const atOnce = await current.evaluate((panel, name) => {
        const input = document.querySelector<HTMLInputElement>("[data-field=name]");
        if (input) input.value = name;
        input?.dispatchEvent(new Event("input"));
        return [panel.ariaBusy, document.querySelector("#copy-curl:disabled") !== null];
      }, id);
      assert.deepEqual(atOnce, ["true", true]);
      await current.waitFor();
    }
    await v.sees("#curl-command", /"model":"curl-command"/);
    assert.ok(await v.page.locator("#copy-curl").isEnabled());
    await v.example("chatml-tools");
    await v.tab(/Findings/);
  });

  test("a finding's fix is one click, and can be undone", async () => {
    const v = stage.regular;
    await v.example("go-struct");
    await v.sees("#prompt .go-value", /get_tide Get the next/);
    await v.checked();
    await v.page
      .locator(".finding", { hasText: "go-value-printed" })
      .first()
      .getByRole("button", { name: "Apply the fix" })
      .click();
    await v.sees(v.prompt, /\{"name":"get_tide"/);
    await v.button("Undo").click();
    await v.sees(v.prompt, /\{get_tide Get the next/);
  });

  test("a finding loads the request that shows it", async () => {
    const v = stage.regular;
    await v.write(
      '{{ range .Messages }}{{ if ne .Role "system" }}<|{{ .Role }}|>{{ .Content }}<|end|>{{ end }}{{ end }}',
    );
    await v.sees(v.prompt, "<|user|>Hello!<|end|>");
    await v.checked();
    await v.page
      .locator(".finding", { hasText: "content-dropped" })
      .first()
      .getByRole("button", { name: /Load the request/ })
      .click();
    await v.sees(v.editor("messages"), /"system"/);
  });

  test("two sources, or a model's two templates, are compared side by side", async () => {
    const v = stage.regular;
    await v.write("<a>{{ .Prompt }}\n");
    await v.tab("Compare");
    await v.button("Pin the current one").click();
    await v.sees("#comparisons .pill", "same");
    await v.paste("Template", "<a> {{ .Prompt }}\n");
    await v.sees("#comparisons del", " ");
    await v.example("template-ignored");
    await v.page.getByLabel("Which requests").selectOption("probes");
    await v.sees("#comparisons details:first-of-type th", "TEMPLATEGGUF chat template");
    await v.sees("#comparisons .comparison-title", /user.*system/);
    await v.tab(/Findings/);
  });

  test("a thousand messages are all there, and linked", async () => {
    const v = stage.regular;
    await v.example("chatml-tools");
    const contents = Array.from({ length: 1001 }, (_, index) => `Message number ${index} of many.`);
    await v.write("{{ range .Messages }}{{ .Content }}\n{{ end }}", ...contents);
    await v.sees(v.prompt, `${contents.join("\n")}\n`);
    await v.checked();
    await v.prompt.evaluate((element) => (element.scrollTop = element.scrollHeight));
    await v.page.locator("#prompt .from-user", { hasText: "number 1000 " }).hover();
    await v.sees("#messages-editor .lit", '"Message number 1000 of many."');
  });
});
