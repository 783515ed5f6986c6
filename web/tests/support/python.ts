/** The native promptglass, for serving the page, making files and giving the answers to compare with. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PYTHON, ROOT } from "../../build/paths.ts";

export const scratch = mkdtempSync(join(tmpdir(), "promptglass-page-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("OLLAMA_"));
const env = {
  ...Object.fromEntries(inherited),
  PYTHONPATH: join(ROOT, "tests"),
  OLLAMA_MODELS: join(scratch, "store"),
};

export function python(...args: string[]): string {
  return execFileSync(PYTHON, args, { encoding: "utf8", env, stdio: "pipe", maxBuffer: 1 << 28 });
}

export function promptglass(...args: string[]): string {
  return python("-m", "promptglass", ...args);
}

/** A GGUF whose tokens are single bytes, but for <s>, </s> and ChatML's two markers. */
export function writeGguf(name: string, chatTemplate = ""): string {
  const code =
    "import pathlib, sys; from support.gguf_files import write_model; write_model(pathlib.Path(sys.argv[1]), chat_template=sys.argv[2] or None, special=('<|im_start|>', '<|im_end|>'))";
  python("-c", code, join(scratch, name), chatTemplate);
  return join(scratch, name);
}

export function example(name: string): string {
  return join(ROOT, "examples", name);
}

export interface Served {
  url: string;
  stop(): void;
}

export async function serve(...args: string[]): Promise<Served> {
  const command = ["-m", "promptglass", "web", "--no-open", "--port", "0", ...args];
  const server = spawn(PYTHON, command, { env, stdio: ["ignore", "pipe", "pipe"] });
  let complaint = "";
  server.stderr.on("data", (data) => (complaint += String(data)));
  const ended = once(server, "close").then(() => Promise.reject(new Error(`promptglass web ended: ${complaint}`)));
  const [url] = (await Promise.race([once(createInterface(server.stdout), "line"), ended])) as [string];
  return { url, stop: () => server.kill() };
}
