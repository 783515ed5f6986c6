/** Builds the site into src/promptglass/web/site. */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build, type BuildOptions } from "esbuild";
import type { BuildInfo } from "../src/build-info.ts";
import { BLANK_WORK } from "../src/state/work.ts";
import { readExamples } from "./examples.ts";
import { writeHtml } from "./html.ts";
import { writeLicences } from "./licences.ts";
import { bootInNode } from "./node-python.ts";
import { PYODIDE, SITE, WEB } from "./paths.ts";
import { findDependencies, packPython } from "./python.ts";

const site = new Map<string, Uint8Array | string>();
const digest = (content: Uint8Array) => createHash("sha256").update(content).digest("hex").slice(0, 12);

/** Named after its content, so that it can be cached for good and never mixes with another build's. */
function addAsset(name: string, content: Uint8Array): { path: string; size: number } {
  const path = `assets/${name.replace(".", `-${digest(content)}.`)}`;
  site.set(path, content);
  return { path, size: content.length };
}

async function bundle(entry: string, options: BuildOptions = {}): Promise<{ content: Uint8Array; inputs: string[] }> {
  const { outputFiles, metafile } = await build({
    entryPoints: [join(WEB, "src", entry)],
    bundle: true,
    minify: true,
    format: "esm",
    charset: "utf8",
    ...options,
    write: false,
    metafile: true,
  });
  return { content: Buffer.concat(outputFiles.map(({ contents }) => contents)), inputs: Object.keys(metafile.inputs) };
}

const dependencies = findDependencies();
const pythonBundle = await packPython(dependencies);
const python = await bootInNode(pythonBundle);
const examples = readExamples(python);
// Pyodide imports these only under Node.
const worker = await bundle("engine/worker.ts", { external: ["node:*", "ws"] });

const info: BuildInfo = {
  ...python.call("catalogue", {}),
  id: digest(pythonBundle),
  nonce: digest(worker.content),
  examples,
  downloads: {
    worker: addAsset("worker.js", worker.content),
    wasm: addAsset("pyodide.wasm", readFileSync(join(PYODIDE, "pyodide.asm.wasm"))),
    // Not named .gz, which some hosts would unpack on the way.
    python: addAsset("python.bin", pythonBundle),
  },
};
const script = await bundle("main.ts", { define: { BUILD_INFO: JSON.stringify(info) } });
const assets = {
  icon: addAsset("icon.svg", readFileSync(join(WEB, "src", "icon.svg"))).path,
  styles: addAsset("page.css", (await bundle("styles/index.css")).content).path,
  script: addAsset("page.js", script.content).path,
  ...Object.fromEntries(Object.entries(info.downloads).map(([name, { path }]) => [name, path])),
};
const first = python.call("render", { work: Object.values(examples)[0] ?? BLANK_WORK, language: "en", tokens: false });
site.set("index.html", writeHtml(assets, info.nonce, first));
site.set("licences.txt", writeLicences(script.inputs, dependencies));

rmSync(SITE, { recursive: true, force: true });
for (const [path, content] of site) {
  mkdirSync(dirname(join(SITE, path)), { recursive: true });
  writeFileSync(join(SITE, path), content);
}
console.log(`Built the page in ${SITE}`);
