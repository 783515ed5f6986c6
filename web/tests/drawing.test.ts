import assert from "node:assert/strict";
import { test } from "node:test";
import type { Trace } from "../src/engine/protocol.ts";
import { fold, toRows } from "../src/views/diff-rows.ts";
import { segments } from "../src/views/segments.ts";

const piece = { source: null, fields: [], owner: null, role: null, goValue: null };
const TEXT = "<s>a b\r\nc";
const TRACE: Trace = {
  pieces: [
    { ...piece, range: [0, 2] },
    { ...piece, range: [2, 9], role: "user" },
  ],
  declared: [],
  dropped: [],
  context: null,
  uncounted: null,
  special: null,
  tokens: [
    { range: [0, 3], ids: [1] },
    { range: [3, 9], ids: [7, 8] },
  ],
};

test("segments break wherever a piece, a marker or a token does", () => {
  const drawn = segments(TEXT, [0, 9], { markers: [[0, 3]], trace: TRACE, whitespace: false });
  assert.deepEqual(
    drawn.map(({ text, classes, data }) => [text, classes.join(" "), data]),
    [
      ["<s", "marker token-0", { piece: "0" }],
      [">", "marker from-user token-0", { piece: "1", ids: "1" }],
      ["a", "from-user token-1", { piece: "1" }],
      [" ", "from-user token-1 space", { piece: "1" }],
      ["b", "from-user token-1", { piece: "1" }],
      ["\r", "from-user token-1 invisible", { piece: "1", name: "CR" }],
      ["\n", "from-user token-1 newline", { piece: "1" }],
      ["c", "from-user token-1", { piece: "1", ids: "7 8" }],
    ],
  );
});

test("the segments of any stretch make up exactly that stretch", () => {
  for (let start = 0; start <= TEXT.length; start++) {
    for (let end = start; end <= TEXT.length; end++) {
      const drawn = segments(TEXT, [start, end], { markers: [[0, 3]], trace: TRACE, whitespace: true });
      assert.equal(drawn.map(({ text }) => text).join(""), TEXT.slice(start, end));
    }
  }
});

test("a comparison's rows line up again after a line that only one side has", () => {
  const rows = toRows([
    ["a\n", "a\n"],
    ["", "new\n"],
    ["b ", "b "],
    ["x", "y"],
    ["\nc", "\nc"],
  ]);
  assert.deepEqual(
    rows.map(({ sides, changed }) => [...sides.map((parts) => parts.map(({ text }) => text).join("")), changed]),
    [
      ["a\n", "a\n", false],
      ["", "new\n", true],
      ["b x\n", "b y\n", true],
      ["c", "c", false],
    ],
  );
});

test("rows far from a change are folded", () => {
  const same = "line\n".repeat(10);
  const folded = fold(
    toRows([
      [same, same],
      ["x\n", "y\n"],
      [same, same],
    ]),
  );
  assert.deepEqual(
    folded.map((row) => (typeof row === "number" ? row : row.changed)),
    [7, false, false, false, true, false, false, false, 7],
  );
});
