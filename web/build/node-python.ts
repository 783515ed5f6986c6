import { devNull } from "node:os";
import { boot, type Python } from "../src/engine/boot.ts";
import { PYODIDE } from "./paths.ts";

/** The engine exactly as the page runs it, in Node. */
export function bootInNode(bundle: Buffer): Promise<Python> {
  return boot(new Uint8Array(bundle), { indexURL: PYODIDE, stdLibURL: devNull });
}
