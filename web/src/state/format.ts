/** Work as it is saved and shared. Links outlive releases: a change here is a new version, and the old ones stay. */
import { BLANK_WORK, FIELDS, type Work } from "./work.ts";

const VERSION = 1;
const LINK_PREFIX = "#work=";
/** A short link can unpack to gigabytes. */
const LARGEST_WORK = 64 << 20;

export class UnreadableWork extends Error {
  constructor(readonly reason: "damaged" | "newer") {
    super(reason);
  }
}

export function serialise(work: Work): string {
  const set = FIELDS.filter((field) => work[field] !== BLANK_WORK[field]);
  return JSON.stringify({ version: VERSION, work: Object.fromEntries(set.map((field) => [field, work[field]])) });
}

export function deserialise(text: string): Work {
  let saved: { version?: unknown; work?: Record<string, unknown> } | null;
  try {
    saved = JSON.parse(text) as typeof saved;
  } catch {
    throw new UnreadableWork("damaged");
  }
  if (typeof saved?.version === "number" && saved.version > VERSION) throw new UnreadableWork("newer");
  if (saved?.version !== VERSION || !saved.work) throw new UnreadableWork("damaged");
  const work = { ...BLANK_WORK };
  for (const field of FIELDS) {
    const value = saved.work[field] ?? BLANK_WORK[field];
    if (typeof value !== "string") throw new UnreadableWork("damaged");
    work[field] = value;
  }
  return work;
}

export function isLink(fragment: string): boolean {
  return fragment.startsWith(LINK_PREFIX);
}

/** The serialised work, deflated, in URL-safe base64. */
export async function toFragment(work: Work): Promise<string> {
  const deflated = new Blob([serialise(work)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return LINK_PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function fromFragment(fragment: string): Promise<Work> {
  return deserialise(await inflate(fragment.slice(LINK_PREFIX.length)).catch(() => ""));
}

async function inflate(base64: string): Promise<string> {
  const bytes = Uint8Array.from(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, output) {
      if ((size += piece.length) > LARGEST_WORK) throw new UnreadableWork("damaged");
      output.enqueue(piece);
    },
  });
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit),
  ).text();
}
