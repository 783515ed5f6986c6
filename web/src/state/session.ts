/**
 * Where work comes from and where it is saved. The visitor's own goes to localStorage, and to the tab's sessionStorage,
 * so that a reload never brings another tab's in its place. Work that came from a link or from `promptglass web SOURCE`
 * is a visit: it lives in the tab alone until the visitor chooses to keep it.
 */
import { BUILD } from "../build-info.ts";
import type { Opened } from "../engine/protocol.ts";
import { keepBase } from "./bases.ts";
import { deserialise, fromFragment, isLink, serialise, UnreadableWork } from "./format.ts";
import { read, write } from "./storage.ts";
import { Store } from "./store.ts";
import { BLANK_MODEL, BLANK_WORK, FIELDS, type Work } from "./work.ts";

const SAVE_DELAY = 300;
const LINK = "link";

interface Status {
  /** "link", the id of the served source, or "" for the visitor's own work. */
  visit: string;
  trouble: "" | "damaged" | "newer" | "unsaved" | "source";
}

export const firstExample = Object.values(BUILD.examples)[0] ?? BLANK_WORK;
const served = document.documentElement.dataset;

export const work = new Store<Work>(firstExample);
export const session = new Store<Status>({ visit: "", trouble: "" });
export const visitedSource = () => (session.value.visit === LINK ? "" : (served.sourceName ?? ""));

/** What storage is known to hold, so that a tab that was only looked at never writes over another tab's edits. */
let saved = work.value;

function stored(visit: string): Work | null {
  const text = visit ? read("sessionStorage", "work") : (read("sessionStorage", "own") ?? read("localStorage", "work"));
  try {
    return text === null ? null : deserialise(text);
  } catch {
    return null;
  }
}

function save(): void {
  saved = work.value;
  const [text, { visit }] = [serialise(saved), session.value];
  const written = write(visit ? "sessionStorage" : "localStorage", "work", text);
  if (!visit && !write("sessionStorage", "own", text)) write("sessionStorage", "own", null);
  session.update({ trouble: written ? "" : "unsaved" });
}

function saveEdits(): void {
  if (saved !== work.value) save();
}

function enter(visit: string, content: Work): void {
  write("sessionStorage", "visit", visit || null);
  session.update({ visit });
  work.update(content);
  saved = work.value;
}

export function keepVisit(): void {
  enter("", work.value);
  save();
}

export function leaveVisit(): void {
  enter("", stored("") ?? firstExample);
}

async function openLink(): Promise<void> {
  const fragment = location.hash;
  if (!isLink(fragment)) return;
  // The address would go stale with the first edit.
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const shared = await fromFragment(fragment);
    saveEdits();
    enter(read("localStorage", "work") === null ? "" : LINK, shared);
    save();
  } catch (error) {
    if (!(error instanceof UnreadableWork)) throw error;
    session.update({ trouble: error.reason });
  }
}

async function openSource(id: string, edited: Work | null): Promise<void> {
  write("sessionStorage", "source", id);
  try {
    const { patch, base } = (await (await fetch("source.json")).json()) as Opened;
    if (base) keepBase(patch.baseId ?? "", base);
    enter(id, edited ?? { ...firstExample, ...BLANK_MODEL, ...patch });
    save();
  } catch {
    leaveVisit();
    session.update({ trouble: "source" });
  }
}

export async function startSession(): Promise<void> {
  const visit = read("sessionStorage", "visit") ?? "";
  const id = served.sourceId;
  if (id && visit === id) await openSource(id, stored(visit));
  else if (id && read("sessionStorage", "source") !== id) await openSource(id, null);
  else if (visit === LINK) enter(LINK, stored(LINK) ?? firstExample);
  else leaveVisit();
  await openLink();

  let timer = 0;
  work.onChange(FIELDS, () => {
    clearTimeout(timer);
    timer = window.setTimeout(saveEdits, SAVE_DELAY);
  });
  addEventListener("pagehide", saveEdits);
  addEventListener("hashchange", () => void openLink());
}
