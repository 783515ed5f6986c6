import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = join(WEB, "..");
export const PACKAGE = join(ROOT, "src", "promptglass");
export const PYODIDE = join(WEB, "node_modules", "pyodide");
export const SITE = join(PACKAGE, "web", "site");

/** An interpreter that has the project's dependencies. */
export const PYTHON = process.env.PYTHON ?? "python";
