/** The licences of everything that the site carries. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { version as pyodideVersion } from "pyodide";
import { ROOT, WEB } from "./paths.ts";
import type { Dependencies } from "./python.ts";

const PYODIDE_NOTICE = `Pyodide is under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
Its source, and that of the libraries compiled into it, is at https://github.com/pyodide/pyodide/tree/${pyodideVersion}
Its own Python modules are compiled to bytecode here, and are otherwise unchanged.`;

const PYTHON_NOTICE = `Copyright (c) 2001 Python Software Foundation; All Rights Reserved. https://docs.python.org/3/license.html
The standard library here is a subset, compiled to bytecode without its docstrings.`;

function npmLicence(name: string): [string, string] {
  const folder = join(WEB, "node_modules", name);
  const { version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as { version: string };
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  return [`${name} ${version}`, readFileSync(join(folder, file), "utf8")];
}

/** `inputs` are the files that went into the page's script. */
export function writeLicences(inputs: string[], { packages, pythonLicence }: Dependencies): string {
  const bundled = new Set(inputs.flatMap((path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  const licences = [
    ["promptglass", readFileSync(join(ROOT, "LICENSE"), "utf8")],
    [`Pyodide ${pyodideVersion}`, PYODIDE_NOTICE],
    ["Python", `${PYTHON_NOTICE}\n\n${pythonLicence}`],
    ...packages.map(({ name, version, licence }) => [`${name} ${version}`, licence]),
    ...[...bundled].sort().map(npmLicence),
  ];
  return licences
    .map(([name = "", text = ""]) => `${name}\n${"=".repeat(name.length)}\n\n${text.trim()}\n`)
    .join("\n\n");
}
