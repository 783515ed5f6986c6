import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { test } from "node:test";
import { Visitor } from "./support/browser.ts";
import { example, promptglass, scratch } from "./support/python.ts";
import { transferSize } from "./support/site.ts";
import { inBrowser } from "./support/suite.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** A host that knows nothing of us: no headers of ours, and no type for WebAssembly. */
async function staticHost(asked: string[]): Promise<[Server, string]> {
  const server = createServer(({ url = "" }, response) => {
    asked.push(url);
    const path = url.replace(/\/$/, "/index.html");
    readFile(join(scratch, path)).then(
      (content) => response.setHeader("Content-Type", TYPES[extname(path)] ?? "application/octet-stream").end(content),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return [server, `http://127.0.0.1:${(server.address() as AddressInfo).port}`];
}

test("the page is under 7 MB gzipped", () => {
  assert.ok(transferSize() < 7e6, `${transferSize()} bytes`);
});

inBrowser("hosting", (stage) => {
  const firstPrompt = () => promptglass("render", example("chatml-tools.gotmpl"), example("requests/tools.json"));

  test("the first prompt is there with no script, and progress shows until the engine is", async () => {
    const page = await stage.newPage();
    const v = new Visitor(page);
    await page.route("**/page-*.js", () => undefined);
    await page.goto(stage.url, { waitUntil: "commit" });
    await v.sees(v.prompt, firstPrompt());
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.route("**/*.wasm", () => undefined);
    await page.reload();
    await v.editor("Template").waitFor();
    await v.sees(v.prompt, firstPrompt());
    assert.ok(await page.getByRole("progressbar").isVisible());
    await v.paste("Template", "another");
    await v.sees(v.prompt, "");
    await page.close();
  });

  test("an engine that cannot be fetched is reported", async () => {
    const page = await stage.newPage();
    await page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
    await page.goto(stage.url);
    await new Visitor(page).sees("#problem", /could not start.*HTTP 404/);
    await page.close();
  });

  test("an export works under a sub-path, and asks for nothing outside it", async () => {
    promptglass("web", "--export", join(scratch, "some", "where"));
    const asked: string[] = [];
    const [server, origin] = await staticHost(asked);
    const v = await stage.arrive(`${origin}/some/where/`);
    await v.write("exported {{ .Prompt }}");
    await v.sees(v.prompt, "exported Hello!");
    await v.example("template-ignored");
    await v.sees("#findings", /template-ignored/);
    await v.leave();
    server.close();
    assert.deepEqual(
      asked.filter((path) => !path.startsWith("/some/where/")),
      [],
    );
    assert.deepEqual(
      v.requests.filter((url) => !url.replace(/^blob:/, "").startsWith(`${origin}/`)),
      [],
    );
  });

  test("the policy keeps the page and its workers from any other origin", async () => {
    const asked: string[] = [];
    const [server, elsewhere] = await staticHost(asked);
    const { page } = await stage.arrive();
    const send = `new Promise((resolve) => {
      const request = new XMLHttpRequest();
      request.onloadend = resolve;
      request.open("GET", "${elsewhere}/leak");
      request.send();
    }).then(() => "ended", () => "ended")`;
    assert.ok(page.workers().length);
    assert.equal(await page.evaluate(send), "ended");
    for (const worker of page.workers()) assert.equal(await worker.evaluate(send), "ended");
    await page.context().close();
    server.close();
    assert.deepEqual(asked, []);
  });

  test("markup in a message, a template or an error stays text", async () => {
    const v = stage.regular;
    const markup = '<script>document.title = "ran"</script><img src=x onerror="document.title = `ran`">';
    const elements = () => v.page.locator("script, img").count();
    const before = await elements();
    await v.write(`{{ .Prompt }}${markup}`, markup);
    await v.sees(v.prompt, markup + markup);
    await v.tab("Compare");
    await v.paste("Other source", "x");
    await v.sees("#comparisons td", /<script>/);
    await v.tab("curl");
    await v.sees("#curl-command", /<script>/);
    await v.paste("Template", "{{ template `<img src=x>` . }}");
    await v.sees("#problem", /<img src=x>/);
    await v.checked();
    assert.equal(await elements(), before);
    assert.match(await v.page.title(), /^promptglass/);
  });
});
