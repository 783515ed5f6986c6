import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { WEB } from "../build/paths.ts";
import { CATALOGUES, chooseLanguage, type Key, LANGUAGES, setLanguage, t } from "../src/i18n.ts";
import { python } from "./support/python.ts";

const KEYS = Object.keys(CATALOGUES.en) as Key[];
const literals = (text: string) => [...new Set(text.match(/\{\w+\}|`[^`]+`/g))].sort();

for (const language of LANGUAGES.filter((language) => language !== "en")) {
  test(`${language} has every string, with the same arguments and code`, () => {
    assert.deepEqual(Object.keys(CATALOGUES[language]), KEYS);
    for (const key of KEYS) {
      const [english, translated] = [CATALOGUES.en[key], CATALOGUES[language][key]];
      assert.deepEqual(literals(translated), literals(english), key);
      assert.ok(
        translated && (translated !== english || (english.match(/(?<!\{)\b\w+/g) ?? []).length < 4),
        `${key} is not translated`,
      );
    }
  });
}

test("the page and the library have the same languages", () => {
  assert.equal(
    python("-c", "from promptglass.remarks import LANGUAGES; print(*LANGUAGES)").trim(),
    LANGUAGES.join(" "),
  );
});

test("every string that the HTML names exists, and every ready-made request has one", () => {
  const html = readFileSync(join(WEB, "src", "index.html"), "utf8");
  const named = [...html.matchAll(/data-(?:t|label)="([^"]+)"/g)].map(([, key]) => key ?? "");
  const samples = python("-c", "from promptglass.samples import SAMPLES; print(*SAMPLES)").trim().split(" ");
  assert.deepEqual(
    [...named, ...samples.map((name) => `sample.${name}`)].filter((key) => !(key in CATALOGUES.en)),
    [],
  );
});

test("the browser's first language that we have is chosen, whatever its region", () => {
  assert.equal(chooseLanguage(["de", "pt-PT", "en"]), "pt-BR");
  assert.equal(chooseLanguage(["", "FR-ca"]), "fr");
  assert.equal(chooseLanguage(["de"]), "en");
});

test("numbers and plurals follow the language", () => {
  assert.deepEqual(
    [1, 1200].map((n) => t("count.bytes", { n })),
    ["1 byte", "1,200 bytes"],
  );
  setLanguage("pt-BR");
  assert.equal(t("count.characters", { n: 1200 }), "1.200 caracteres");
});
