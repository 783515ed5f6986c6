import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { deserialise, fromFragment, serialise, toFragment } from "../src/state/format.ts";
import { BLANK_WORK } from "../src/state/work.ts";

// Links in this form are out there. Never edit these: add a version.
const VERSION_1_LINK =
  "#work=eJxVkTtug0AQhq-CtrYx2ImUoChFukh5SXZnXCxmgJVhF-0uiS1Ega_gKlWUOkUOxQVyhMxAHNnl_837n5q9gjZCSRb4I_am9IYFNbNQlD" +
  "m3wAJW1477olVRWqdpQh3Kn4_3PRuxdcbt4iytAGN4Cmbprdy1khYklWCq2RlsiElzJYwTaUhcpJIXVJhCUfCLYOZHyBJeiHz3T5FokDFo0Kes5N" +
  "qck0iZhdoAHsFuzC0COAGTnvA4vlMGtdUVUAk3cB-j9ng_mvTTsFKhYsjdNK0S5Kk6uTLhuaHi_rytfQCZ2gz5lX89RRwPWVNvejn2_PHMX_h4mU" +
  "eHKU0GRCreobKZkOgzy0SaoTwah2S5orBSeS8cUmVvPkpO24AEjVPmR0tpdVMlidiiWPdWxGRgHf4VhixwQta1h25_6Nqvrv3s2u-Q0V_Q2lIJSb" +
  "0nvBSTY3MMKZv1DtP3h1nDK8ml58rmQsIwZPgtDgnZI0KXOjfNL13BxNA";
const VERSION_1_WORK = {
  template: "{{ .Prompt }}\r\n🙂",
  chatTemplate: "{{ messages[0].content }}",
  system: "Sois bref.",
  name: "gemma4:31b",
  family: "gemma4",
  renderer: "gemma4",
  parser: "gemma4",
  bosToken: "<s>",
  eosToken: "</s>",
  addBos: "true",
  baseId: "0a1b",
  baseName: "model.gguf",
  baseOutline: '{"system":"Mine."}',
  goTemplate: "false",
  contextLength: "8192",
  date: "2025-01-31T14:30",
  form: "body",
  think: "high",
  messages: "[]",
  tools: "[ ]",
  prompt: "a",
  generateSystem: "b",
  suffix: "c",
  body: '{"prompt": "こんにちは"}',
  endpoint: "/api/generate",
  other: "{{ .System }}",
};

const link = (text: string | Buffer) => `#work=${deflateSync(text).toString("base64url")}`;

test("a version 1 link opens, with every field", async () => {
  assert.deepEqual(await fromFragment(VERSION_1_LINK), { ...BLANK_WORK, ...VERSION_1_WORK });
});

test("work is saved as version 1, without what is unset", () => {
  assert.equal(serialise({ ...BLANK_WORK, template: "x" }), '{"version":1,"work":{"template":"x"}}');
  assert.equal(deserialise('{"version":1,"work":{}}').form, "chat");
});

test("a link carries any text unchanged, in characters that need no escaping", async () => {
  const work = { ...BLANK_WORK, template: "\ufeff\0\r\n\ud800<script>".repeat(50), system: "\u{10ffff}" };
  const fragment = await toFragment(work);
  assert.match(fragment, /^#work=[\w-]+$/);
  assert.deepEqual(await fromFragment(fragment), work);
});

test("fields that we do not know are left out", () => {
  assert.deepEqual(deserialise('{"version":1,"work":{"__proto__":"x","base":"y"}}'), BLANK_WORK);
});

test("a link from a newer release is told from a damaged one", async () => {
  await assert.rejects(fromFragment(link('{"version":2}')), { reason: "newer" });
  const damaged = [
    "#work=",
    "#work=%%%",
    VERSION_1_LINK.slice(0, -9),
    link("null"),
    link('{"version":1,"work":{"name":1}}'),
  ];
  for (const fragment of damaged) await assert.rejects(fromFragment(fragment), { reason: "damaged" });
});

test("a link that unpacks to more than any work is refused", async () => {
  await assert.rejects(fromFragment(link(`{"version":1,"work":{}}${" ".repeat(65 << 20)}`)), { reason: "damaged" });
});
