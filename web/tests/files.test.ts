import assert from "node:assert/strict";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Visitor } from "./support/browser.ts";
import { example, promptglass, scratch, serve, writeGguf } from "./support/python.ts";
import { inBrowser } from "./support/suite.ts";

const CHATML = "{{ range .Messages }}<|im_start|>{{ .Content }}<|im_end|>{{ end }}";

function write(name: string, content: string | Buffer): string {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

/** As from a file manager, and onto the editor, which has ideas of its own about dropped files. */
async function drop({ page }: Visitor, ...files: string[]): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 200, data });
  }
}

inBrowser("files", (stage) => {
  test("a dropped Modelfile keeps its CRLF, also from UTF-16", async () => {
    const v = stage.regular;
    await v.button("Hello").click();
    await drop(
      v,
      write("Modèle file", Buffer.from('\ufeffFROM x\r\nTEMPLATE """é\r\n{{ .Prompt }}"""\r\n', "utf16le")),
    );
    await v.sees(v.prompt, "é\r\nHello!");
  });

  test("a chosen request becomes the body", async () => {
    const v = stage.regular;
    await v.write("{{ .Prompt }}");
    await v.page.locator("#file-picker").setInputFiles(write("request.json", '\ufeff{"prompt": "from a file"}'));
    await v.sees(v.prompt, "from a file");
  });

  test("a file that is no source is refused with the cause, and the work stays", async () => {
    const v = stage.regular;
    await v.write("kept");
    await drop(v, write("cut.gguf", readFileSync(writeGguf("whole.gguf")).subarray(0, 100)));
    await v.sees("#file-problem", /cut\.gguf/);
    await v.page.keyboard.press("Escape");
    await v.sees(v.prompt, "kept");
  });

  test("a GGUF that lies about its lengths is refused", async () => {
    const v = stage.regular;
    const honest = readFileSync(writeGguf("honest.gguf"));
    const tokenCount = honest.indexOf("tokenizer.ggml.tokens") + "tokenizer.ggml.tokens".length + 8;
    // The counts of tensors and of keys, the first key's length, and the number of tokens.
    for (const offset of [8, 16, 24, tokenCount]) {
      const lying = Buffer.from(honest);
      lying.writeBigUInt64LE(1n << 33n, offset);
      const path = write(`lying-${offset}.gguf`, lying);
      truncateSync(path, 20 * 2 ** 30);
      await drop(v, path);
      await v.sees("#file-problem", new RegExp(`^(Stopped at a limit|This input cannot be used).*lying-${offset}`));
      await v.page.keyboard.press("Escape");
    }
  });

  test("a 20 GB GGUF gives its chat template and its tokens, and survives a reload", async () => {
    const v = stage.regular;
    const gguf = writeGguf("large.gguf", readFileSync(example("chatml-tools.jinja"), "utf8"));
    const expected = promptglass("render", gguf, example("requests/tools.json"));
    truncateSync(gguf, 20 * 2 ** 30);
    await v.example("chatml-tools");
    await drop(v, gguf);
    await v.sees("#verdict .pill", "GGUF chat template");
    await v.sees(v.prompt, expected);
    await v.reload();
    await v.sees(v.prompt, expected);
    await v.sees("#counts", /of 4,096 tokens$/);
  });

  test("tokens are shown with their ids, and what does not fit is marked", async () => {
    const v = stage.regular;
    await v.example("chatml-tools");
    await drop(v, writeGguf("bytes.gguf"), write("chatml.gotmpl", CHATML));
    await v.sees("#base", /bytes\.gguf/);
    await v.write(CHATML, "aé");
    await v.button("Tokens").click();
    await v.sees("#prompt [data-ids]", "<|im_start|>aé<|im_end|>");
    const ids = await v.page
      .locator("#prompt [data-ids]")
      .evaluateAll((tokens) => tokens.map(({ dataset }) => dataset.ids));
    assert.deepEqual(ids.slice(1, 3), ["97", "195 169"]);
    await v.button("Tokens").click();

    await v.tab(/Context/);
    await v.sees("#context .headline", "5 of 4,096 tokens");
    await v.write(CHATML, "old".repeat(1000), "reply".repeat(300), "new");
    await v.sees("#context", /1 message is dropped to fit\.messages\[0\]useroldold/);
    await v.sees(v.prompt, /^<\|im_start\|>reply/);
    await v.write(CHATML, "long".repeat(1200));
    await v.sees("#context", /tokens are cut from the prompt/);
    await v.sees("#prompt .cut", /longlong/);
    await v.button("Remove bytes.gguf").click();
    await v.sees("#context", /needs the vocabulary/);
  });

  test("`web SOURCE` brings the GGUF under a Modelfile, and leaves saved work alone", async () => {
    writeGguf("base.gguf");
    const text = `FROM ./base.gguf\nPARAMETER num_ctx 64\nSYSTEM Brief.\nMESSAGE user ${"old ".repeat(20)}\nMESSAGE assistant Hi\nTEMPLATE """${CHATML}"""\n`;
    const args = [write("Modelfile", text), "--user", "new"];
    const served = await serve(...args);
    try {
      const v = await stage.arrive(served.url);
      await v.sees(v.prompt, promptglass("render", ...args));
      await v.sees(v.prompt, /^[^o]*$/);
      await v.sees("#counts", /of 64 tokens$/);
      await v.paste("Template", text.replace("SYSTEM Brief.\n", ""));
      await v.reload();
      await v.sees(v.prompt, "<|im_start|>Hi<|im_end|><|im_start|>new<|im_end|>");
      await v.button("Back to my work").click();
      await v.sees(v.prompt, /get_tide/);
      await v.leave();
    } finally {
      served.stop();
    }
  });
});
