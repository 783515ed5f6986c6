/** Everything that the user can set, as typed. An empty string leaves a setting unset. */
export const BLANK_MODEL = {
  /** A Go template, a Modelfile, a Jinja template or a tokenizer_config.json. */
  template: "",
  chatTemplate: "",
  system: "",
  name: "",
  family: "",
  renderer: "",
  parser: "",
  bosToken: "",
  eosToken: "",
  addBos: "",
  /** The GGUF or installed model underneath, which is too large for links and is stored apart. */
  baseId: "",
  baseName: "",
  /** All of that model but its GGUF's header. The engine uses it where the browser lacks the whole. */
  baseOutline: "",
};

export const BLANK_WORK = {
  ...BLANK_MODEL,
  goTemplate: "",
  contextLength: "",
  date: "",
  /** Which of the three groups below makes the request: "chat", "generate" or "body". */
  form: "chat",
  think: "",
  messages: "",
  tools: "",
  prompt: "",
  generateSystem: "",
  suffix: "",
  body: "",
  endpoint: "",
  /** The source to compare with. */
  other: "",
};

export type Work = Readonly<typeof BLANK_WORK>;
export type Field = keyof Work;
export const FIELDS = Object.keys(BLANK_WORK) as Field[];

export function sameWork(a: Work, b: Work): boolean {
  return FIELDS.every((field) => a[field] === b[field]);
}
