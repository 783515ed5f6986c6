import { byId } from "../dom.ts";
import { results } from "../results.ts";
import { work } from "../state/session.ts";
import { FIELDS, type Work } from "../state/work.ts";

/** Calls `draw` when its tab's panel is shown, and while it is shown, after each change to one of `keys`. */
export function whileShown(id: string, keys: Parameters<typeof results.watch>[0], draw: () => void): void {
  const panel = byId(id);
  panel.addEventListener("tabshown", draw);
  results.watch(keys, () => panel.hidden || draw());
}

/** Marks an element as busy while it lags behind the editors. Tell the function that comes back which work it shows. */
export function fadeWhileBehind(id: string): (about: Work | undefined) => void {
  let shown: Work | undefined;
  const mark = () => (byId(id).ariaBusy = String(shown !== work.value));
  work.watch(FIELDS, mark);
  return (about) => {
    shown = about;
    mark();
  };
}
