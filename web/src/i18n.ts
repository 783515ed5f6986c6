/** The interface's own strings. The library's sentences arrive from Python already translated. */
import en from "./locales/en.json" with { type: "json" };
import fr from "./locales/fr.json" with { type: "json" };
import ja from "./locales/ja.json" with { type: "json" };
import ptBR from "./locales/pt-BR.json" with { type: "json" };
import vi from "./locales/vi.json" with { type: "json" };

export type Key = keyof typeof en;
export const CATALOGUES = { en, fr, ja, "pt-BR": ptBR, vi } satisfies Record<string, Record<Key, string>>;
export type Language = keyof typeof CATALOGUES;
export const LANGUAGES = Object.keys(CATALOGUES) as Language[];

let current: Language = "en";
let numbers = new Intl.NumberFormat(current);
let plurals = new Intl.PluralRules(current);

export function language(): Language {
  return current;
}

export function setLanguage(chosen: Language): void {
  current = chosen;
  numbers = new Intl.NumberFormat(chosen);
  plurals = new Intl.PluralRules(chosen);
}

/** The first of the wanted languages that we have, whatever its region. */
export function chooseLanguage(wanted: readonly string[]): Language {
  const primary = (tag: string) => tag.toLowerCase().split("-")[0];
  return wanted.flatMap((tag) => LANGUAGES.filter((ours) => primary(ours) === primary(tag)))[0] ?? "en";
}

export function formatNumber(value: number): string {
  return numbers.format(value);
}

/** A string may hold a singular and a plural, as "one || other"; the argument `n` picks. */
export function t(key: Key, args: Record<string, string | number> = {}): string {
  const [one = "", other = one] = CATALOGUES[current][key].split(" || ");
  const form = typeof args.n === "number" && plurals.select(args.n) === "one" ? one : other;
  return form.replace(/\{(\w+)\}/g, (whole, name: string) => {
    const value = args[name] ?? whole;
    return typeof value === "number" ? formatNumber(value) : value;
  });
}

/** For a name that the library chose: its string under `prefix` if we have one, or else the name itself. */
export function labelOf(prefix: string, name: string): string {
  const key = `${prefix}.${name}`;
  return key in en ? t(key as Key) : name;
}
