/** The worker: Python, and a loop that hands it the page's calls. */
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { boot, type Python } from "./boot.ts";
import type { Downloads } from "./download.ts";
import type { Calls, Method } from "./protocol.ts";

export interface Job<M extends Method = Method> {
  method: M;
  input: Calls[M]["input"];
  /** Readable during the call, as `/files/<its name>`. */
  file?: File;
}
export type Reply = { output: unknown } | { crash: string; overflow: boolean };

let python: Python;

async function start({ wasm, python: bundle }: Downloads): Promise<null> {
  // Pyodide asks for its WebAssembly and for a standard library, which is in our bundle instead.
  self.fetch = (url) => Promise.resolve(new Response(url instanceof URL && url.href.endsWith(".wasm") ? wasm : ""));
  // Pyodide would wait for ever in a browser that refuses WebAssembly.
  await WebAssembly.compile(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0));
  python = await boot(bundle, { indexURL: `${self.origin}/`, createPyodideModule });
  python.pyodide.FS.mkdirTree("/files");
  return null;
}

function run({ method, input, file }: Job): unknown {
  if (!file) return python.call(method, input);
  const { FS } = python.pyodide;
  // WORKERFS reads only the bytes that Python asks for, so the size of a GGUF does not matter.
  const { WORKERFS } = (FS as unknown as { filesystems: { WORKERFS: Emscripten.FileSystemType } }).filesystems;
  FS.mount(WORKERFS, { files: [file] }, "/files");
  try {
    return python.call(method, input);
  } finally {
    FS.unmount("/files");
  }
}

self.onmessage = async ({ data }: MessageEvent<Downloads | Job>) => {
  try {
    postMessage({ output: "method" in data ? run(data) : await start(data) } satisfies Reply);
  } catch (error) {
    // Python's recursion through C uses the browser's stack, which ends before Python would notice.
    const crash = String(error).trim().split("\n").at(-1) ?? "";
    postMessage({ crash, overflow: /call stack size|too much recursion/.test(crash) } satisfies Reply);
  }
};
