/** Pointing at a piece of the prompt lights up what made it, and the other way round. */
import { byId, fill, h } from "./dom.ts";
import { editors, goTo } from "./editors.ts";
import type { Piece, Place } from "./engine/protocol.ts";
import { labelOf, t } from "./i18n.ts";
import { covers, isWithin, pathOfOffset, placeOfPath } from "./request-places.ts";
import { results } from "./results.ts";
import { work } from "./state/session.ts";
import type { Field } from "./state/work.ts";
import type { PromptView } from "./views/prompt-view.ts";

const isPlace = (place: Place | null | undefined): place is Place => Boolean(place);

/** None while the prompt on screen lags behind the editors. */
function currentPieces(): Piece[] {
  const { outcome, trace } = results.value;
  return outcome?.work === work.value ? (trace?.pieces ?? []) : [];
}

function markEditors(kind: "lit" | "around" | "dropped", places: Place[]): void {
  for (const [field, editor] of editors) {
    editor.mark(
      kind,
      places.filter((place) => place.field === field).map(({ range }) => range),
    );
  }
}

function describe(piece: Piece | undefined): void {
  const { source, fields = [], owner, goValue } = piece ?? {};
  const line = source && editors.get(source.field)?.view.state.doc.lineAt(source.range[0]).number;
  const parts = [
    line && t("place", { field: labelOf("field", source.field), line }),
    fields.length ? h("code", {}, [...new Set(fields)].slice(0, 3).join(", ")) : owner && h("code", {}, owner),
    goValue && t("pointing.go-value"),
  ].filter((part): part is string | HTMLElement => Boolean(part));
  fill(byId("pointing"), ...parts.flatMap((part, index) => (index ? [" · ", part] : [part])));
}

function lightSources(piece: Piece | undefined): void {
  const lit = [piece?.source, ...(piece?.fields ?? []).slice(0, 50).map(placeOfPath)].filter(isPlace);
  const around = [piece?.owner ? placeOfPath(piece.owner) : null].filter(isPlace);
  markEditors("lit", lit);
  markEditors("around", around);
  for (const { field, range } of [...around, ...lit]) editors.get(field)?.scrollTo(range[0]);
  describe(piece);
}

function indexesWhere(pieces: Piece[], test: (piece: Piece) => boolean): number[] {
  return pieces.flatMap((piece, index) => (test(piece) ? [index] : []));
}

/** The pieces that show the value at `path`; failing that, all that was written for its message or tool. */
function piecesOfPath(pieces: Piece[], path: string): number[] {
  if (["", "messages"].includes(path)) return [];
  const showing = ({ fields }: Piece) => fields.some((field) => isWithin(field, path) || isWithin(path, field));
  const found = indexesWhere(pieces, (piece) => showing(piece) || piece.owner === path);
  return found.length ? found : indexesWhere(pieces, ({ owner }) => owner !== null && isWithin(path, owner));
}

function piecesAt(field: Field, offset: number): number[] {
  const pieces = currentPieces();
  const path = pathOfOffset(field, offset);
  if (path !== null) return piecesOfPath(pieces, path);
  return indexesWhere(pieces, ({ source }) => covers(source, field, offset));
}

export function linkPromptAndEditors(view: PromptView): void {
  view.onPoint = (index) => {
    view.light(index === null ? [] : [index]);
    lightSources(currentPieces()[index ?? -1]);
  };
  view.onChoose = (index) => {
    const piece = currentPieces()[index];
    const place = piece?.source ?? placeOfPath(piece?.fields[0] ?? piece?.owner ?? "");
    if (place) goTo(place);
  };
  for (const [field, editor] of editors) {
    editor.onPoint = (offset) => {
      const indexes = offset === null ? [] : piecesAt(field, offset);
      view.light(indexes);
      view.scrollTo(indexes);
    };
  }
  results.watch(["outcome", "trace"], ({ outcome, trace }) => {
    lightSources(undefined);
    // Until the trace of a large prompt arrives, the old marks are the best guess.
    if (!trace && outcome?.answer.prompt) return;
    const paths = trace?.dropped.map(({ path }) => path) ?? [];
    const inModelfile = paths.filter((path) => path.startsWith("model.")).map(placeOfPath);
    markEditors("dropped", [...inModelfile.filter(isPlace), ...droppedPlaces(paths)]);
  });
}

/** Ollama drops a run of messages, so the first and the last say where it is; system messages in it stay. */
function droppedPlaces(paths: string[]): Place[] {
  const indexes = paths.flatMap((path) => /^messages\[(\d+)\]$/.exec(path)?.[1] ?? []).map(Number);
  const starts = indexes.filter((index, at) => indexes[at - 1] !== index - 1);
  const ends = indexes.filter((index, at) => indexes[at + 1] !== index + 1);
  return starts.flatMap((start, run) => {
    const [first, last] = [placeOfPath(`messages[${start}]`), placeOfPath(`messages[${ends[run]}]`)];
    return first && last ? [{ field: first.field, range: [first.range[0], last.range[1]] }] : [];
  });
}
