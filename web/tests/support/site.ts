/** The site as `npm run build` left it. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { SITE } from "../../build/paths.ts";

const assets = () => readdirSync(join(SITE, "assets")).map((name) => join(SITE, "assets", name));

export function pythonBundle(): Buffer {
  return Buffer.concat(
    assets()
      .filter((path) => path.endsWith(".bin"))
      .map((path) => readFileSync(path)),
  );
}

/** The bytes of a first visit, from a host that gzips. */
export function transferSize(): number {
  return [join(SITE, "index.html"), ...assets()].reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
}
