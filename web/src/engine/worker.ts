/** The worker: Python, and a loop that hands it the page's calls. */
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { boot, type Python } from "./boot.ts";
import type { Parts } from "./download.ts";
import type { Calls, Method } from "./protocol.ts";

export interface Job<M extends Method = Method> {
  method: M;
  input: Calls[M]["input"];
  /** Readable during the call, as `/files/<its name>`. */
  file?: File;
}
export type Reply = { output: unknown } | { crash: string; overflow: boolean };

let python: Python;

async function start({ wasm, python: bundle }: Parts): Promise<null> {
  // Pyodide has no way to be handed its files, and would fetch them: its standard library is in our bundle, and its
  // WebAssembly is compiled already.
  self.fetch = () => Promise.resolve(new Response());
  WebAssembly.instantiateStreaming = async (_, imports) => {
    // Pyodide would swallow a failure, such as a lack of memory, and wait for ever.
    const instance = WebAssembly.instantiate(wasm, imports);
    instance.catch(report);
    return { module: wasm, instance: await instance };
  };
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

function report(error: unknown): void {
  const crash = String(error).trim().split("\n").at(-1) ?? "";
  // Python's recursion through C uses the browser's stack, which ends before Python would notice.
  postMessage({ crash, overflow: /call stack size|too much recursion/.test(crash) } satisfies Reply);
}

self.onmessage = async ({ data }: MessageEvent<Parts | Job>) => {
  try {
    postMessage({ output: "method" in data ? run(data) : await start(data) } satisfies Reply);
  } catch (error) {
    report(error);
  }
};
