/** index.html, with its English and the first example's prompt in place, so that both are there at first paint. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Outcome } from "../src/engine/protocol.ts";
import { type Key, labelOf, t } from "../src/i18n.ts";
import { segments } from "../src/views/segments.ts";
import { WEB } from "./paths.ts";

const escape = (text: string) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
const prose = (sentence: string) => escape(sentence).replace(/`([^`]+)`/g, "<code>$1</code>");

function policy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "worker-src blob:",
    "connect-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

function firstPaint({ prompt, trace, info, problem }: Outcome): Record<string, string> {
  if (!prompt || !info) throw new Error(`The first example has no prompt: ${problem?.message}`);
  const spans = segments(prompt.text, [0, prompt.text.length], { markers: prompt.markers, trace, whitespace: false });
  return {
    prompt: `<span class="block">${spans.map(({ text, classes }) => `<span class="${classes.join(" ")}">${escape(text)}</span>`).join("")}</span>`,
    verdict: `<span class="pill accent">${escape(labelOf("selected", info.selected))}</span><span>${prose(info.reason)}</span>`,
    counts: `${t("count.characters", { n: prompt.characters })} · ${t("count.bytes", { n: prompt.bytes })}`,
  };
}

export function writeHtml(assets: Record<string, string>, nonce: string, first: Outcome): string {
  const values: Record<string, string> = { ...assets, policy: policy(nonce), ...firstPaint(first) };
  return readFileSync(join(WEB, "src", "index.html"), "utf8")
    .replace(/data-t="([^"]+)">/g, (opening, key: Key) => opening + prose(t(key)))
    .replace(/data-label="([^"]+)"/g, (attribute, key: Key) => `${attribute} aria-label="${escape(t(key))}"`)
    .replace(/\$\{(\w+)\}/g, (slot, name: string) => values[name] ?? slot);
}
