import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { deserialise, fromFragment, serialise, toFragment } from "../src/state/format.ts";
import { BLANK_WORK } from "../src/state/work.ts";

// Links in this form are out there. Never edit these: add a version.
const VERSION_1_LINK =
  "#work=eJxVkT1uAjEQha-yerWBXSBSYkUp0kWKokjQsSkMnv0Ra3tlmwS0ooArUKWKUqfIofYCOULkJURQzpt58_NNg1eyrjQaPGF4M3YJ3sCT" +
  "qivhCRxNE_WfrVG1j7bb1Kb65-N9D4ZFIfz0okyRcyInN4tf-gujPelgAYPbOE8KHBNTumhuKeuDQQsVjDkpJcZ8lMzBkAlVVpt_FQyWtCRL9l" +
  "yrhXWXyty4qVmSBsetuwMDnQmDThFS3hsHDm9XFCzC0YMERyy60SF-Oq6kjKSqn-erDAy5ObsyE5UL5u68tX8knfsCHNfJzRAM8lg1jIdXvTjp" +
  "jZJpMuajOBxmbAAwN3IDBl-UegmOoswLMJzAgWP2EtLGVF0Qhaju4INDhG1IkxWeJiekYXW3yrJyDY5Fh0IGgE36Z0zBoxTt7tDuD-3uq919tr" +
  "vvFOEvpGVtSh16D0RdDk7NwWB80REO3z_OCq_cbn8BW7-34Q";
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
