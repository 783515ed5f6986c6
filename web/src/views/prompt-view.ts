/**
 * The prompt's text. The element holds exactly that text, so that finding, selecting and reading aloud work; marks are
 * drawn by CSS. A long prompt is cut into blocks, and only those in sight are broken into marked segments.
 */
import { h } from "../dom.ts";
import type { Range } from "../engine/protocol.ts";
import { paint } from "./paint.ts";
import { type Layers, segments } from "./segments.ts";

export const MOST_SHOWN = 2_000_000;
const BLOCK = 3000;

/** Blocks end with a line where one ends soon enough, and never inside a surrogate pair. */
function cutIntoBlocks(text: string): Range[] {
  const blocks: Range[] = [];
  const length = Math.min(text.length, MOST_SHOWN);
  for (let start = 0; start < length;) {
    const lineEnd = text.slice(start + BLOCK, start + 4 * BLOCK).indexOf("\n");
    let end = Math.min(length, lineEnd < 0 ? start + 4 * BLOCK : start + BLOCK + lineEnd + 1);
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    blocks.push([start, end]);
    start = end;
  }
  return blocks;
}

interface Block {
  element: HTMLElement;
  range: Range;
  text: string;
  inSight: boolean;
  painted: boolean;
}

export class PromptView {
  /** Hears which piece is pointed at, by its index; null for none. */
  onPoint: (index: number | null) => void = () => undefined;
  onChoose: (index: number) => void = () => undefined;
  #text = "";
  #layers: Layers = { markers: [], trace: null, whitespace: false };
  #lit = new Set<number>();
  #pointed: number | null = null;
  readonly #blocks: Block[] = [];
  readonly #sight: IntersectionObserver;

  constructor(readonly element: HTMLElement) {
    this.#sight = new IntersectionObserver((entries) => this.#noteSight(entries), {
      root: element,
      rootMargin: "200px",
    });
    const pieceOf = ({ target }: Event) => {
      const index = (target as HTMLElement).dataset.piece;
      return index === undefined ? null : Number(index);
    };
    element.onpointermove = element.onpointerdown = (event) => this.#point(pieceOf(event));
    element.onmouseleave = element.onblur = () => this.#point(null);
    element.ondblclick = (event) => this.#choose(pieceOf(event));
    element.onkeydown = (event) => this.#pressed(event);
  }

  show(text: string, layers: Layers): void {
    // The first paint came with the HTML.
    if (!this.#blocks.length) this.element.replaceChildren();
    const restyled = layers.trace !== null || layers.whitespace !== this.#layers.whitespace;
    [this.#text, this.#layers, this.#pointed] = [text, layers, null];
    this.#lit.clear();
    const ranges = cutIntoBlocks(text);
    for (const { element } of this.#blocks.splice(ranges.length)) {
      this.#sight.unobserve(element);
      element.remove();
    }
    ranges.forEach((range, index) => {
      const block = (this.#blocks[index] ??= this.#newBlock(index));
      const content = text.slice(...range);
      const changed = content !== block.text;
      Object.assign(block, { range, text: content, painted: false });
      // While a trace is on its way, a block that reads the same keeps its colours.
      if (block.inSight && (changed || restyled)) this.#paint(block);
      else if (changed) block.element.textContent = content;
    });
  }

  light(indexes: number[]): void {
    if (!indexes.length && !this.#lit.size) return;
    this.#lit = new Set(indexes);
    for (const block of this.#blocks) if (block.painted) this.#lightBlock(block);
  }

  /** Brings the first of these pieces into sight, unless one of them is there. The page itself never moves. */
  scrollTo(indexes: number[]): void {
    const start = this.#layers.trace?.pieces[indexes[0] ?? -1]?.range[0];
    const block = this.#blocks.find(({ range }) => start !== undefined && start < range[1]);
    if (!block) return;
    const frame = this.element.getBoundingClientRect();
    const shows = (span: Element) => {
      const { top, bottom } = span.getBoundingClientRect();
      return bottom > frame.top && top < frame.bottom;
    };
    if (this.#blocks.some(({ inSight, element }) => inSight && [...element.querySelectorAll(".lit")].some(shows)))
      return;
    if (!block.painted) this.#paint(block);
    const { top } = (block.element.querySelector(".lit") ?? block.element).getBoundingClientRect();
    this.element.scrollTop += top - frame.top - frame.height / 3;
  }

  #newBlock(index: number): Block {
    const element = this.element.appendChild(h("span", "block"));
    this.#sight.observe(element);
    return { element, range: [0, 0], text: "", inSight: index === 0, painted: false };
  }

  #noteSight(entries: IntersectionObserverEntry[]): void {
    const seen = new Map(entries.map(({ target, isIntersecting }) => [target, isIntersecting]));
    for (const block of this.#blocks) {
      block.inSight = seen.get(block.element) ?? block.inSight;
      if (block.inSight && !block.painted) this.#paint(block);
    }
  }

  #paint(block: Block): void {
    block.element.replaceChildren(paint(segments(this.#text, block.range, this.#layers)));
    block.painted = true;
    if (this.#lit.size) this.#lightBlock(block);
  }

  #lightBlock({ element }: Block): void {
    for (const span of element.querySelectorAll<HTMLElement>("[data-piece]")) {
      span.classList.toggle("lit", this.#lit.has(Number(span.dataset.piece)));
    }
  }

  #point(index: number | null): void {
    if (index === this.#pointed) return;
    this.#pointed = index;
    this.onPoint(index);
  }

  #choose(index: number | null): void {
    if (index !== null) this.onChoose(index);
  }

  #pressed(event: KeyboardEvent): void {
    const count = this.#layers.trace?.pieces.length ?? 0;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "a" && (event.ctrlKey || event.metaKey)) getSelection()?.selectAllChildren(this.element);
    else if (event.key === "Enter") this.#choose(this.#pointed);
    else if (step && count && !event.shiftKey && !event.altKey) {
      const index = ((this.#pointed ?? (step > 0 ? -1 : 0)) + step + count) % count;
      this.#point(index);
      this.scrollTo([index]);
    } else return;
    event.preventDefault();
  }
}
