/** The Python side of the site: the engine, its dependencies and the standard library, compiled. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { loadPyodide } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { joinFiles } from "../src/engine/bundle.ts";
import { PACKAGE, PYODIDE, PYTHON, WEB } from "./paths.ts";

export interface Dependencies {
  packages: { name: string; version: string; folder: string; licence: string }[];
  pythonLicence: string;
}

export function findDependencies(): Dependencies {
  return JSON.parse(
    execFileSync(PYTHON, [join(WEB, "build", "dependencies.py")], { encoding: "utf8" }),
  ) as Dependencies;
}

export async function packPython({ packages }: Dependencies): Promise<Buffer> {
  // Column numbers for tracebacks would be a tenth of the download.
  const pyodide = await loadPyodide({ indexURL: PYODIDE, env: { PYTHONNODEBUGRANGES: "1" } });
  const cache = join(WEB, "node_modules", ".cache", "bytecode");
  mkdirSync(cache, { recursive: true });
  pyodide.mountNodeFS("/cache", cache);
  for (const { name, folder } of [{ name: "promptglass", folder: PACKAGE }, ...packages]) {
    pyodide.mountNodeFS(`/packages/${name}`, folder);
  }
  pyodide.runPython(readFileSync(join(WEB, "build", "pack.py"), "utf8"));
  const files = (pyodide.runPython("list(pack().items())") as PyProxy).toJs() as [string, Uint8Array][];
  return gzipSync(await joinFiles(files).arrayBuffer(), { level: 9 });
}
