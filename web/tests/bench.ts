/** `npm run bench [-- MODEL.gguf]`. Without a GGUF, tokens are counted with a vocabulary of single bytes. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { launch, Visitor } from "./support/browser.ts";
import { example, serve, writeGguf } from "./support/python.ts";
import { transferSize } from "./support/site.ts";

const VISITS = 5;
const KEYSTROKES = 30;
/** Long enough for the checks to start between keystrokes, which is the harder case. */
const PAUSE_MILLISECONDS = 220;

// Strings, because the TypeScript loader adds helpers to functions that the page would lack.
const NOTE_LIVE = `new MutationObserver(() => {
  if (document.documentElement.dataset.engine === "live") window.live ??= performance.now();
}).observe(document, { subtree: true, attributeFilter: ["data-engine"] })`;

const TIME_NEXT_KEY = `void (window.timed = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
  const observer = new MutationObserver(() => {
    observer.disconnect();
    document.getElementById("prompt").offsetHeight;
    resolve(performance.now() - timeStamp);
  });
  observer.observe(document.getElementById("prompt"), { subtree: true, childList: true });
}, { once: true, capture: true })))`;

function report(name: string, times: number[]): void {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number) => `${sorted[Math.floor(share * (sorted.length - 1))]?.toFixed(0)} ms`;
  console.log(`| ${name} | ${at(0.5)} | ${at(0)} | ${at(1)} |`);
}

async function typing(name: string, v: Visitor): Promise<void> {
  await v.checked();
  await v.editor("Template").press("ControlOrMeta+End");
  const times = [];
  for (let count = 0; count < KEYSTROKES; count++) {
    await v.page.evaluate(TIME_NEXT_KEY);
    await v.page.keyboard.press(String.fromCharCode(97 + (count % 26)));
    times.push(await v.page.evaluate<number>("window.timed"));
    await v.page.waitForTimeout(PAUSE_MILLISECONDS);
  }
  report(`Keystroke to prompt: ${name}`, times);
}

function conversation(length: number): string {
  const call = (port: number) => [{ function: { name: "get_tide", arguments: { port: `Port ${port}` } } }];
  const turns = (index: number) => [
    { role: "user", content: `When is high tide at port number ${index}, and is it safe to sail then?` },
    { role: "assistant", content: "", tool_calls: call(index) },
    { role: "tool", content: `${index % 24}:${10 + (index % 50)}` },
    { role: "assistant", content: `High tide at port ${index} is at ${index % 24} o'clock, and the sea is calm.` },
  ];
  return JSON.stringify(Array.from({ length: length / 4 }, (_, index) => turns(index)).flat(), null, 2);
}

const [browser, served] = await Promise.all([launch(), serve()]);
try {
  console.log(
    `| The page | Median | Best | Worst |\n|---|---|---|---|\n| Transfer, gzipped | ${(transferSize() / 1e6).toFixed(2)} MB | | |`,
  );
  const starts = [];
  for (let visit = 0; visit < VISITS; visit++) {
    const v = new Visitor(await (await browser.newContext()).newPage());
    await v.page.addInitScript(NOTE_LIVE);
    await v.go(served.url);
    starts.push(await v.page.evaluate<number>("window.live"));
    await v.leave();
  }
  report("Time to a live engine, nothing cached", starts);

  const v = await Visitor.arrive(browser, served.url);
  await typing("first example", v);
  await v.paste("messages", conversation(1000));
  await typing("1,000 messages", v);

  await v.example("chatml-tools");
  const gguf = process.argv[2] ? resolve(process.env.INIT_CWD ?? "", process.argv[2]) : writeGguf("bytes.gguf");
  await v.page.locator("#file-picker").setInputFiles(gguf);
  await v.sees("#base", /./);
  await v.tab("Advanced");
  await v.page.getByLabel("OLLAMA_GO_TEMPLATE").selectOption("true");
  await v.tab("Template");
  await v.paste("Template", readFileSync(example("chatml-tools.gotmpl"), "utf8"));
  await v.button("Tokens").click();
  await v.sees("#counts", /tokens/);
  await typing("first example, tokens on", v);
  await v.paste("messages", conversation(1000));
  await typing("1,000 messages cut to 4,096, tokens on", v);
  await v.leave();
} finally {
  served.stop();
  await browser.close();
}
