import assert from "node:assert/strict";
import { test } from "node:test";
import { Visitor } from "./support/browser.ts";
import { example, python, writeGguf } from "./support/python.ts";
import { inBrowser } from "./support/suite.ts";

const REASON_IN_FRENCH = `
import json, pathlib, sys, promptglass
model = promptglass.load(sys.argv[1], chat_template=pathlib.Path(sys.argv[2]).read_text("utf-8"))
print(json.dumps(model.inspect().reason.text("fr")))`;

async function share(v: Visitor): Promise<string> {
  await v.button("Share").click();
  await v.page.getByRole("dialog").getByRole("button", { name: "Copy" }).click();
  await v.page.getByRole("dialog").waitFor({ state: "hidden" });
  return v.page.evaluate(() => navigator.clipboard.readText());
}

inBrowser("saving and sharing", (stage) => {
  test("work and preferences survive a reload", async () => {
    const v = stage.regular;
    await v.write("mine\r\n{{ .Prompt }}");
    await v.button("Switch between light and dark").click();
    await v.reload();
    await v.sees(v.prompt, "mine\r\nHello!");
    assert.equal(await v.page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");
  });

  test("a link opens for a newcomer, and never writes over saved work unasked", async () => {
    await stage.regular.write("shared {{ .Prompt }}", "🙂");
    const link = await share(stage.regular);
    const v = await stage.arrive(link);
    await v.sees(v.prompt, "shared 🙂");
    await v.write("my own");

    await v.page.goto("about:blank");
    await v.go(link);
    await v.sees("#banner", /shared link/);
    await v.paste("Template", "shared, and edited");
    await v.reload();
    await v.sees(v.prompt, "shared, and edited");
    await v.button("Back to my work").click();
    await v.sees(v.prompt, "my own");

    await v.go(link);
    await v.button("Save this over my work").click();
    await v.reload();
    await v.sees(v.prompt, "shared 🙂");
    await v.sees("#banner", "");
    assert.deepEqual(
      v.requests.filter((url) => /work=/.test(url)),
      [],
    );
    await v.leave();
  });

  test("two tabs each keep their own work over a reload", async () => {
    const first = stage.regular;
    await first.write("the first tab's");
    await first.reload();
    const second = new Visitor(await first.page.context().newPage());
    await second.go(stage.url);
    await second.sees(second.prompt, "the first tab's");
    await second.write("the second tab's");
    await second.reload();
    await first.reload();
    await first.sees(first.prompt, "the first tab's");
    await second.sees(second.prompt, "the second tab's");
    await second.page.close();
  });

  test("a damaged link says so, and changes nothing", async () => {
    const v = stage.regular;
    await v.write("still here");
    await v.go((await share(v)).slice(0, -12));
    await v.sees("#banner", /damaged/);
    await v.sees(v.prompt, "still here");
  });

  test("a link says that it lacks the GGUF, and carries what it can of it", async () => {
    const v = stage.regular;
    await v.write("");
    await v.page
      .locator("#file-picker")
      .setInputFiles(writeGguf("mine.gguf", "{{ messages[0].content }}{{ eos_token }}!"));
    await v.sees(v.prompt, "Hello!</s>!");
    await v.go(await share(v));
    await v.sees("#base-missing", /mine\.gguf, which this browser does not have/);
    await v.sees("#counts", /bytes$/);
    await v.sees(v.prompt, "Hello!</s>!");
  });

  test("a Modelfile from a link can still be edited, with none of its lines pinned", async () => {
    const v = stage.regular;
    const modelfile = (system: string) => `FROM x\nSYSTEM ${system}\nTEMPLATE {{ .System }}`;
    await v.tab("Template");
    await v.write(modelfile("One"));
    await v.page.locator("#file-picker").setInputFiles(writeGguf("plain.gguf"));
    await v.sees("#counts", /tokens$/);
    await v.go(await share(v));
    await v.sees("#base-missing", /plain\.gguf/);
    await v.paste("Template", modelfile("Two"));
    await v.sees(v.prompt, "Two");
  });

  test("the language comes from the browser, and switches, the library's sentences too", async () => {
    const v = await stage.arrive(stage.url, { locale: "ja-JP" });
    await v.sees("#help", "ヘルプ");
    await v.editor("テンプレート").waitFor();
    await v.page.locator("#language").selectOption("fr");
    await v.paste("Template", "{{ nope }}");
    await v.sees("#problem", /refuse ce modèle.*function "nope" not defined/);
    await v.reload();
    assert.equal(await v.page.locator("html").getAttribute("lang"), "fr");
    await v.example("template-ignored");
    const reason = python("-c", REASON_IN_FRENCH, example("template-ignored.gotmpl"), example("chatml-tools.jinja"));
    await v.sees("#verdict .pill + span", (JSON.parse(reason) as string).replaceAll("`", ""));
    await v.leave();
  });
});
