/** Chromium, and a visitor to the page who notes every request and every error. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
const onPath = NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));

/** Milliseconds. Generous, for a busy machine: no test measures time. */
const PATIENCE = 25_000;
const MISSING = "No Chromium was found: put one on PATH, or set CHROMIUM to its path.";
/** For `describe`. In CI a missing browser is a failure, which `launch` raises. */
export const skip = !executablePath && !process.env.CI && MISSING;

export function launch(): Promise<Browser> {
  assert.ok(executablePath, MISSING);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export class Visitor {
  readonly requests: string[] = [];
  readonly errors: string[] = [];

  constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE);
    page.context().on("request", (request) => this.requests.push(request.url()));
    page.on("pageerror", (error) => this.errors.push(String(error)));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  static async arrive(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Visitor> {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({
      viewport: { width: 1400, height: 900 },
      locale: "en",
      permissions,
      ...options,
    });
    const visitor = new Visitor(await context.newPage());
    await visitor.go(url);
    return visitor;
  }

  async go(url: string): Promise<void> {
    await this.page.goto(url);
    await this.live();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.live();
  }

  async live(): Promise<void> {
    await this.page.locator("html[data-engine=live]").waitFor({ state: "attached" });
  }

  async leave(): Promise<void> {
    await this.page.context().close();
    assert.deepEqual(this.errors, []);
  }

  editor(name: string): Locator {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  get prompt(): Locator {
    return this.page.getByRole("region", { name: "Prompt", exact: true });
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async tab(name: string | RegExp): Promise<void> {
    await this.page.getByRole("tab", { name, exact: true }).click();
  }

  async example(id: string): Promise<void> {
    await this.page.locator("#examples").selectOption(id);
  }

  /** Over all that the editor holds. */
  async paste(name: string, text: string): Promise<void> {
    await this.editor(name).press("ControlOrMeta+a");
    await this.editor(name).evaluate((element, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
  }

  async write(template: string, ...contents: string[]): Promise<void> {
    await this.button("Hello").click();
    if (contents.length)
      await this.paste(
        "messages",
        JSON.stringify(contents.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }))),
      );
    await this.paste("Template", template);
  }

  /** Waits until the text of what `target` finds is `expected`, to the character, or matches it. */
  async sees(target: string | Locator, expected: string | RegExp): Promise<void> {
    const locator = typeof target === "string" ? this.page.locator(target) : target;
    const holds = (text: string) => (typeof expected === "string" ? text === expected : expected.test(text));
    let text = "";
    for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await this.page.waitForTimeout(20)) {
      text = (await locator.allTextContents()).join("");
      if (holds(text)) return;
    }
    assert.fail(`${String(target)} shows ${JSON.stringify(text.slice(0, 2000))}, not ${String(expected)}`);
  }

  async checked(): Promise<void> {
    await this.page.locator("#findings[aria-busy=false]").waitFor({ state: "attached" });
  }
}
