/** Colours for Go templates, Jinja and Modelfiles. Only colours: what a template means is the engine's to say. */
import { StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";

interface State {
  /** What ends the action or comment that we are in. */
  closer: RegExp | null;
  inComment: boolean;
  /** Inside a Modelfile's triple quotes, where a word such as SYSTEM is not a command. */
  inQuotes: boolean;
}

interface Dialect {
  delimiters: { opener: RegExp; closer: RegExp; comment?: true }[];
  keywords: RegExp;
  word: string;
  commands?: RegExp;
}

const GO: Dialect = {
  delimiters: [
    { opener: /^\{\{(- )?\/\*/, closer: /^\*\/( -)?\}\}/, comment: true },
    { opener: /^\{\{(-(?=\s|$))?/, closer: /^-?\}\}/ },
  ],
  keywords: /^(if|else|end|range|with|define|template|block|break|continue)\b/,
  word: "callee",
};

const JINJA: Dialect = {
  delimiters: [
    { opener: /^\{#/, closer: /^#\}/, comment: true },
    { opener: /^\{\{[-+]?/, closer: /^-?\}\}/ },
    { opener: /^\{%[-+]?/, closer: /^[-+]?%\}/ },
  ],
  keywords: /^((end)?(if|for|set|macro|call|filter|generation)|elif|else|in|is|not|and|or|break|continue)\b/,
  word: "variableName",
};

const MODELFILE: Dialect = {
  ...GO,
  commands: /^\s*(from|template|system|parameter|message|adapter|license|renderer|parser|requires)(?=\s)/i,
};

function inAction(stream: StringStream, dialect: Dialect): string | null {
  if (stream.match(/^("(\\.|[^"\\])*"|'(\\.|[^'\\])*'|`[^`]*`)/)) return "string";
  if (stream.match(dialect.keywords)) return "keyword";
  if (stream.match(/^(-?\d[\w.]*|([Tt]rue|[Ff]alse|[Nn]one|nil)\b)/)) return "number";
  if (stream.match(/^\$\w*/)) return "variableName";
  if (stream.match(/^\.\w*/)) return "propertyName";
  if (stream.match(/^\w+/)) return dialect.word;
  stream.next();
  return null;
}

function inText(stream: StringStream, state: State, dialect: Dialect): string | null {
  if (dialect.commands) {
    if (stream.sol() && !state.inQuotes && stream.match(dialect.commands)) return "keyword";
    if (stream.sol() && !state.inQuotes && stream.match(/^\s*#.*/)) return "comment";
    if (stream.match('"""')) {
      state.inQuotes = !state.inQuotes;
      return "brace";
    }
  }
  const delimiter = dialect.delimiters.find(({ opener }) => stream.match(opener));
  if (delimiter) {
    state.closer = delimiter.closer;
    state.inComment = delimiter.comment ?? false;
    return state.inComment ? "comment" : "brace";
  }
  stream.next();
  stream.eatWhile(/[^{"]/);
  return null;
}

function define(dialect: Dialect): StreamLanguage<State> {
  return StreamLanguage.define<State>({
    startState: () => ({ closer: null, inComment: false, inQuotes: false }),
    tokenTable: { callee: tags.function(tags.variableName) },
    token(stream, state) {
      if (!state.closer) return inText(stream, state, dialect);
      if (stream.match(state.closer)) {
        state.closer = null;
        return state.inComment ? "comment" : "brace";
      }
      if (!state.inComment) return inAction(stream, dialect);
      stream.next();
      return "comment";
    },
  });
}

export const goLanguage = define(GO);
export const jinjaLanguage = define(JINJA);
export const modelfileLanguage = define(MODELFILE);
