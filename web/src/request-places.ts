/** Between the paths that the engine names (`messages[2].content`) and places in the editors. */
import { pathAt, rangeOf } from "./editor/json-paths.ts";
import { editors } from "./editors.ts";
import type { Place } from "./engine/protocol.ts";
import { results } from "./results.ts";
import { work } from "./state/session.ts";
import type { Field } from "./state/work.ts";

/** The editors that are in use, each with the path of what it holds. */
function roots(): [Field, string][] {
  const { form, body } = work.value;
  const system: [Field, string] = ["system", ".model.system"];
  if (form === "chat") return [system, ["messages", ".messages"], ["tools", ".tools"]];
  if (form === "generate") return [system, ["generateSystem", ".system"], ["prompt", ".prompt"], ["suffix", ".suffix"]];
  return [system, ["body", /^\s*\[/.test(body) ? ".messages" : ""]];
}

const declared = () => results.value.trace?.declared ?? [];
const holdsJson = (field: Field) => ["messages", "tools", "body"].includes(field);

/** Whether `inner` is `outer` or something below it. */
export function isWithin(inner: string, outer: string): boolean {
  return inner.startsWith(outer) && /^($|[.[])/.test(inner.slice(outer.length));
}

export function placeOfPath(path: string): Place | null {
  const inModelfile = declared().find((entry) => isWithin(path, entry.path));
  if (inModelfile) return inModelfile.place;
  const [field, root] = roots().find(([, root]) => isWithin(`.${path}`, root)) ?? [];
  const state = field && editors.get(field)?.view.state;
  if (!state?.doc.length || !field || root === undefined) return null;
  const steps = `.${path}`.slice(root.length);
  if (!steps || !holdsJson(field)) return { field, range: [0, state.doc.length] };
  const range = path.startsWith("model.") ? null : rangeOf(state, steps);
  return range && { field, range };
}

export function covers(place: Place | null, field: Field, offset: number): boolean {
  return place?.field === field && place.range[0] <= offset && offset < place.range[1];
}

/** Null outside the request's editors and a Modelfile's messages. */
export function pathOfOffset(field: Field, offset: number): string | null {
  const inModelfile = declared().find(({ place }) => covers(place, field, offset));
  if (inModelfile) return inModelfile.path;
  const root = roots().find(([candidate]) => candidate === field)?.[1];
  const state = editors.get(field)?.view.state;
  if (root === undefined || !state) return null;
  return (holdsJson(field) ? root + pathAt(state, offset) : root).slice(1);
}
