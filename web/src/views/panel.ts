import { byId } from "../dom.ts";
import { results } from "../results.ts";

/** Calls `draw` when its tab's panel is shown, and while it is shown, after each change to one of `keys`. */
export function whileShown(id: string, keys: Parameters<typeof results.watch>[0], draw: () => void): void {
  const panel = byId(id);
  panel.addEventListener("tabshown", draw);
  results.watch(keys, () => panel.hidden || draw());
}
