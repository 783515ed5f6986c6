/** Cuts a stretch of the prompt into runs that each look one way. The build uses it too, for the first paint. */
import type { Range, Trace } from "../engine/protocol.ts";

/** Characters that would otherwise show as nothing, or pass for a space. */
// eslint-disable-next-line no-control-regex
export const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\xa0\xad\u061c\u2000-\u200f\u2028-\u202f\u2060-\u2069\u3000\ufeff]/;
const SINGLED_OUT = new RegExp(`(${INVISIBLE.source})`);
const SINGLED_OUT_WITH_SPACE = new RegExp(`(${INVISIBLE.source}| +|[\\t\\n])`);
const WHITESPACE: Record<string, string> = { " ": "space", "\t": "tab", "\n": "newline" };

export function nameOfInvisible(code: number): string {
  return code === 13 ? "CR" : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
}

export interface Segment {
  text: string;
  classes: string[];
  /** Becomes `data-` attributes: the index of its piece, an invisible character's name, the ids of a token. */
  data: { piece?: string; name?: string; ids?: string };
}

export interface Layers {
  markers: Range[];
  trace: Trace | null;
  whitespace: boolean;
}

/** `text` as segments, with invisible characters, and on request white space, in segments of their own. */
export function spellOut(
  text: string,
  whitespace: boolean,
  classes: string[] = [],
  data: Segment["data"] = {},
): Segment[] {
  return text.split(whitespace ? SINGLED_OUT_WITH_SPACE : SINGLED_OUT).flatMap((part, index) => {
    if (index % 2 === 0) return part ? [{ text: part, classes, data }] : [];
    const kind = WHITESPACE[part.charAt(0)];
    const named = kind ? data : { ...data, name: nameOfInvisible(part.charCodeAt(0)) };
    return [{ text: part, classes: [...classes, kind ?? "invisible"], data: named }];
  });
}

/** Walks ranges that are in order and do not overlap, for offsets that only grow. */
class Walker<T> {
  index = 0;

  constructor(
    readonly items: T[],
    readonly rangeOf: (item: T) => Range,
    start: number,
  ) {
    for (let high = items.length; this.index < high;) {
      const middle = (this.index + high) >> 1;
      if (rangeOf(items[middle] as T)[1] <= start) this.index = middle + 1;
      else high = middle;
    }
  }

  /** The item that covers `offset`, if one does, and the offset at which that next changes. */
  at(offset: number): [item: T | undefined, until: number] {
    for (; this.index < this.items.length; this.index++) {
      const item = this.items[this.index] as T;
      const [start, end] = this.rangeOf(item);
      if (offset < end) return offset < start ? [undefined, start] : [item, end];
    }
    return [undefined, Infinity];
  }
}

export function segments(text: string, [start, end]: Range, { markers, trace, whitespace }: Layers): Segment[] {
  const special = new Walker(trace?.special ?? markers, (range) => range, start);
  const cuts = new Walker(trace?.context?.cut ? [trace.context.cut] : [], (range) => range, start);
  const pieces = new Walker(trace?.pieces ?? [], ({ range }) => range, start);
  const tokens = new Walker(trace?.tokens ?? [], ({ range }) => range, start);
  // A token's id goes before its line break, which therefore needs a segment of its own.
  const spaced = whitespace || tokens.items.length > 0;
  const result: Segment[] = [];
  for (let offset = start; offset < end;) {
    const [marker, markerEnd] = special.at(offset);
    const [cut, cutEnd] = cuts.at(offset);
    const [piece, pieceEnd] = pieces.at(offset);
    const [token, tokenEnd] = tokens.at(offset);
    const next = Math.min(end, markerEnd, cutEnd, pieceEnd, tokenEnd);
    const classes = [
      marker && "marker",
      cut && "cut",
      piece?.role && `from-${piece.role}`,
      piece?.goValue && "go-value",
      token && `token-${tokens.index % 2}`,
    ].filter((name): name is string => Boolean(name));
    result.push(...spellOut(text.slice(offset, next), spaced, classes, piece ? { piece: `${pieces.index}` } : {}));
    const last = result.at(-1);
    if (last && token && next === tokenEnd) {
      last.data = { ...last.data, ids: token.ids.join(" ") };
    }
    offset = next;
  }
  return result;
}
