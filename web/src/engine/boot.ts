/** Starts Python from the site's bundle. The worker, the build and the tests all come through here. */
import { loadPyodide, type Lockfile, type PyodideAPI } from "pyodide";
import lock from "pyodide/pyodide-lock.json" with { type: "json" };
import { splitFiles } from "./bundle.ts";
import type { Calls, Method } from "./protocol.ts";

type Options = NonNullable<Parameters<typeof loadPyodide>[0]>;

export interface Python {
  pyodide: PyodideAPI;
  call<M extends Method>(method: M, input: Calls[M]["input"]): Calls[M]["output"];
}

/** `options` say where Pyodide's own files are, and name an empty file as its standard library. */
export async function boot(bundle: BufferSource, options: Options): Promise<Python> {
  const unpacked = new Response(new Response(bundle).body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const pyodide = await loadPyodide({
    ...options,
    // With no packages listed and a base of our own, Pyodide has no CDN to fall back on.
    lockFileContents: { info: lock.info, packages: {} } as Lockfile,
    packageBaseUrl: options.indexURL,
    env: { PYTHONPATH: "/lib/engine" },
    async fsInit(files) {
      for (const [path, content] of splitFiles(new Uint8Array(await unpacked))) {
        files.mkdirTree(path.slice(0, path.lastIndexOf("/")));
        files.writeFile(path, content);
      }
    },
  });
  const bridge = pyodide.pyimport("promptglass.web.bridge.call") as (method: string, input: string) => string;
  return { pyodide, call: (method, input) => JSON.parse(bridge(method, JSON.stringify(input))) as never };
}
