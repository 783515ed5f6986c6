/** How this visitor likes the page. Unlike work, it is never shared. */
import { read, write } from "./storage.ts";
import { Store } from "./store.ts";

const DEFAULTS = { language: "", theme: "", whitespace: "", tokens: "", columns: "", sources: "", results: "" };

export type Preference = keyof typeof DEFAULTS;
export const preferences = new Store(DEFAULTS);

for (const name of Object.keys(DEFAULTS) as Preference[]) {
  preferences.update({ [name]: read("localStorage", name) ?? "" });
  preferences.onChange([name], (values) => write("localStorage", name, values[name] || null));
}
