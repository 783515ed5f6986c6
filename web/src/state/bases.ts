/** The models under people's work (a dropped GGUF's header, an installed model), kept across reloads. */
import { BUILD } from "../build-info.ts";

interface Stored {
  /** Another build of the engine may not understand the content. */
  build: string;
  content: string;
  time: number;
}

/** Enough for the saved work, a visit beside it and an undo; a header with its vocabulary is some 10 MB. */
const KEPT = 4;
const inMemory = new Map<string, string>();

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("IndexedDB failed"));
  });
}

async function table(): Promise<IDBObjectStore> {
  const opening = indexedDB.open("promptglass", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("bases").createIndex("time", "time");
  return (await settled(opening)).transaction("bases", "readwrite").objectStore("bases");
}

async function persist(id: string, content: string): Promise<void> {
  const bases = await table();
  bases.put({ build: BUILD.id, content, time: Date.now() } satisfies Stored, id);
  for (const old of (await settled(bases.index("time").getAllKeys())).slice(0, -KEPT)) bases.delete(old);
}

async function restore(id: string): Promise<string | undefined> {
  const stored = (await settled((await table()).get(id))) as Stored | undefined;
  return stored?.build === BUILD.id ? stored.content : undefined;
}

export function keepBase(id: string, content: string): void {
  inMemory.set(id, content);
  // Without storage it lasts until a reload, after which the page asks for the file again.
  persist(id, content).catch(() => undefined);
}

/** The content, or "" if this browser does not have it. */
export async function findBase(id: string): Promise<string> {
  if (id && !inMemory.has(id)) inMemory.set(id, (await restore(id).catch(() => undefined)) ?? "");
  return inMemory.get(id) ?? "";
}
