/** The calls of src/promptglass/web/bridge.py. Offsets arrive in UTF-16 units, and sentences translated. */
import type { Field, Work } from "../state/work.ts";

export type Range = [start: number, end: number];

export interface Place {
  field: Field;
  range: Range;
}

export interface Problem {
  /** The library's kinds of error, and the page's own: "stopped", "crashed", "unavailable". */
  kind: string;
  /** Ollama's HTTP status; null where it is `ollama create` that refuses, or not Ollama at all. */
  status: number | null;
  message: string;
  hint: string | null;
  place: Place | null;
}

export interface Prompt {
  text: string;
  characters: number;
  bytes: number;
  endpoint: string;
  mode: string;
  /** What looks like a special token. */
  markers: Range[];
}

export interface Piece {
  range: Range;
  source: Place | null;
  fields: string[];
  owner: string | null;
  /** Whose words the piece shows: "system", "user", "assistant", "tool", "tools" or "other". */
  role: string | null;
  goValue: string | null;
}

export interface ContextUse {
  size: number;
  reason: string;
  total: number;
  used: number;
  images: number;
  parts: Record<string, number>;
  cut: Range | null;
  refusal: Problem | null;
  /** Tokens with no text of their own, before and after the prompt. */
  before: string[];
  after: string[];
}

export interface Trace {
  pieces: Piece[];
  /** A Modelfile's own SYSTEM and MESSAGEs. */
  declared: { path: string; place: Place }[];
  dropped: { path: string; role: string; start: string }[];
  context: ContextUse | null;
  /** Why a GGUF that is there gives no count. */
  uncounted: string | null;
  /** The special tokens, where there is a vocabulary to say which they are. */
  special: Range[] | null;
  /** A character that takes several tokens has all their ids. */
  tokens: { range: Range; ids: number[] }[] | null;
}

export interface Info {
  selected: string;
  reason: string;
  toSwitch: string | null;
  capabilities: string[];
  goCapabilities: string[] | null;
  chatCapabilities: string[] | null;
  mode: string | null;
  names: string[];
  thinkingTags: string[];
  toolCallTag: string | null;
  renderer: string | null;
  hasBothTemplates: boolean;
  /** The name of a ready-made request that the model does not refuse. */
  sample: string;
}

export interface Outcome {
  kind: "go" | "modelfile" | "jinja" | "tokenizer_config";
  /** The model's settings in effect, wherever they came from. */
  settings: Partial<Work>;
  info: Info | null;
  prompt: Prompt | null;
  problem: Problem | null;
  notes: string[];
  /** Null for a large request, whose prompt should not wait for it: ask `trace`. */
  trace: Trace | null;
}

/** A ready-made request, as the fields of the form that suits it. */
export interface NamedRequest {
  name: string;
  fields: Partial<Work>;
}

export interface Finding {
  rule: string;
  severity: "error" | "warning" | "info";
  effect: string;
  fix: string;
  place: Place | null;
  edit: { place: Place; replacement: string } | null;
  /** Null where the user's own request shows it, or none does. */
  request: NamedRequest | null;
}

export interface Comparison {
  request: NamedRequest | null;
  same: boolean;
  declined: boolean;
  problems: [Problem | null, Problem | null];
  /** Both prompts, cut into pairs that are either the same text or a change. */
  segments: [string, string][];
}

/** What a file or a source means for the work. */
export interface Opened {
  patch: Partial<Work>;
  /** The model under the editors' text, opaque. */
  base: string | null;
}

export interface Catalogue {
  ollamaVersion: string;
  /** Each with its usual parser. */
  renderers: Record<string, string>;
  parsers: string[];
  samples: NamedRequest[];
}

export interface Asked {
  work: Work;
  language: string;
}

type OrProblem<T> = (T & { problem?: undefined }) | { problem: Problem };

export interface Calls {
  attach: { input: { base: string }; output: null };
  catalogue: { input: object; output: Catalogue };
  check: { input: Asked; output: OrProblem<{ findings: Finding[] }> };
  compare: { input: Asked & { own: boolean; probes: boolean }; output: OrProblem<{ comparisons: Comparison[] }> };
  complete: { input: { text: string; offset: number }; output: { name: string; type: string }[] };
  curl: { input: Asked; output: OrProblem<{ command: string }> };
  fill_form: { input: { body: string }; output: Partial<Work> };
  open: { input: { path: string; language: string }; output: OrProblem<Opened> };
  render: { input: Asked & { tokens: boolean }; output: Outcome };
  trace: { input: Asked & { tokens: boolean }; output: OrProblem<{ trace: Trace }> };
  whole_body: { input: { work: Work }; output: string };
}

export type Method = keyof Calls;
