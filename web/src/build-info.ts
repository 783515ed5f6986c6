import type { Catalogue } from "./engine/protocol.ts";
import type { Work } from "./state/work.ts";

/** What the build knows and writes into the script. */
export interface BuildInfo extends Catalogue {
  id: string;
  /** Lets CodeMirror's style sheet past the content security policy. */
  nonce: string;
  examples: Record<string, Work>;
  downloads: Record<"worker" | "wasm" | "python", { path: string; size: number }>;
}

declare const BUILD_INFO: BuildInfo;
export const BUILD = BUILD_INFO;
