"""Seeded templates and requests: mostly sound, now and then ill-typed or mistyped."""

TEXTS = ["", "hi", "Hello, world.", "é<b>&'\"", "日本語", "🩷 a\tb\n", " x ", "a\\b`c", "\x00\x7f\u2028", "user"]
NUMBERS = [0, 1, -2, 20, 0.25, 1.5, -0.0, 1e-7, 123456, 12345678, 1e21, 99.995, 2.5e-5, 1e100]
KEYS = ["city", "a", "B", "é", "n", "x-y", "type"]
TYPE_NAMES = ["string", "integer", "number", "boolean", "array", "object", "null", "other"]
FIELDS = {
    "root": {
        **dict.fromkeys(["System", "Prompt", "Response", "ThinkLevel"], "string"),
        "Think": "bool",
        "IsThinkSet": "bool",
        "Messages": "[message",
        "Tools": "[tool",
    },
    "message": {
        **dict.fromkeys(["Role", "Content", "Thinking", "ToolName", "ToolCallID"], "string"),
        "ToolCalls": "[call",
        "Images": "[[int",
    },
    "call": {"ID": "string", "Function": "called"},
    "called": {"Index": "int", "Name": "string", "Arguments": "{any"},
    "tool": {"Type": "string", "Items": "any", "Function": "function"},
    "function": {"Name": "string", "Description": "string", "Parameters": "parameters"},
    "parameters": {"Type": "string", "Defs": "any", "Required": "[string", "Properties": "{property"},
    "property": {
        "Type": "[string",
        "Description": "string",
        "ToTypeScriptType": "string",
        "Enum": "[any",
        "Items": "any",
        "AnyOf": "[property",
        "Properties": "nested",
    },
    "nested": {"Len": "int", "ToMap": "{property", "All": "{property", "MarshalJSON": "[int"},
    "{any": dict.fromkeys(["city", "a", "n"], "any") | {"String": "string"},
    "{property": dict.fromkeys(["city", "a", "n"], "property"),
    "any": dict.fromkeys(["a", "type"], "any"),
}
LITERALS = {
    "string": ['""', '"user"', '"assistant"', '"tool"', '"city"', '"é\\n"', "`a\\b`", '"\\xc3"', '"\\251\\u00e9"'],
    "int": ["0", "1", "2", "3", "-1", "'a'", "0x2", "0b1", "1_0", "03"],
    "bool": ["true", "false"],
    "any": ["nil", "1.5", "1e6", "-0.0", "0x1p-2", ".5", "20.0", "-0x1e", "9223372036854775808", "'\\U0001FA77'"],
}
FUNCTIONS = ["and", "or", "not", "len", "index", "slice", "eq", "ne", "lt", "le", "gt", "ge", "print", "println"]
FUNCTIONS += ["printf", "printf", "html", "js", "urlquery", "call", "json", "toTypeScriptType"]
SLIPS = [*"{}()|.$\"'`,:=-+ \n\\/*0_xe#é²", "{{", "}}", " -}}", "{{- ", "{{end}}", "{{else}}", "{{break}}", "/*", "*/"]
SLIPS += ["else ", "if ", "with ", "range ", "nil", ":=", '{{define "t"}}', '{{template "t"}}', "\u00a0", "\r\n"]


def random_json(rng, depth=0):
    kind = rng.randrange(6 if depth < 2 else 4)
    if kind < 4:
        return rng.choice([TEXTS, NUMBERS, NUMBERS, [True, False, None]][kind])
    if kind == 4:
        return [random_json(rng, depth + 1) for _ in range(rng.randrange(4))]
    return {key: random_json(rng, depth + 1) for key in rng.sample(KEYS, rng.randrange(4))}


def _some(rng, **makers):
    return {key: make() for key, make in makers.items() if rng.random() < (0.8 if key == "type" else 0.4)}


def _properties(rng, depth):
    return {key: _schema(rng, depth) for key in rng.sample(KEYS, rng.randrange(4))}


def _schema(rng, depth):
    schema = _some(
        rng,
        type=lambda: rng.choice([rng.choice(TYPE_NAMES), rng.sample(TYPE_NAMES, rng.randrange(4))]),
        description=lambda: rng.choice(TEXTS),
        enum=lambda: [random_json(rng, 2) for _ in range(rng.randrange(4))],
        items=lambda: random_json(rng, 1),
    )
    if depth < 2:
        schema |= _some(
            rng,
            anyOf=lambda: [_schema(rng, depth + 1) for _ in range(rng.randrange(4))],
            properties=lambda: _properties(rng, depth + 1),
        )
    return schema


def _tool(rng):
    parameters = _some(rng, type=lambda: "object", required=lambda: rng.sample(KEYS, rng.randrange(4)))
    if rng.random() < 0.9:
        parameters["properties"] = _properties(rng, 0)
    if rng.random() < 0.2:
        parameters["$defs"] = random_json(rng)
    function = {"name": rng.choice(["get", "a-b"]), "description": rng.choice(TEXTS), "parameters": parameters}
    return {"type": "function", "function": function}


def _call(rng):
    arguments = {key: random_json(rng) for key in rng.sample(KEYS, rng.randrange(5))}
    function = {"name": "get", "index": rng.randrange(2)} | ({"arguments": arguments} if rng.random() < 0.9 else {})
    return {"function": function} | _some(rng, id=lambda: "call_1")


def random_request(rng):
    messages = [
        {"role": rng.choice(["system", "user", "user", "assistant", "assistant", "tool", "other"])}
        | {"content": rng.choice(TEXTS)}
        | _some(rng, thinking=lambda: rng.choice(TEXTS), tool_name=lambda: "get")
        | _some(rng, tool_calls=lambda: [_call(rng) for _ in range(rng.randrange(4))])
        for _ in range(rng.randint(1, 6))
    ]
    request = {"messages": messages} | _some(rng, think=lambda: rng.choice([True, False, "high"]))
    return request | ({"tools": [_tool(rng) for _ in range(rng.randrange(4))]} if rng.random() < 0.8 else {})


def random_template(rng, per_turn=False):
    writer = _Writer(rng, per_turn)
    source = writer.body("root", {"$": "root"}, 0, in_loop=False)
    if not per_turn:
        # These words earn the template the capabilities of tools and thinking.
        source += "{{ if false }}{{ .Tools }}{{ range .Messages }}<t>{{ .Thinking }}</t>{{ end }}{{ end }}"
    if 'template "t"' in source:
        source += '{{ define "t" }}' + _Writer(rng, per_turn).action("any", {"$": "any"}) + "{{ end }}"
    while rng.random() < 0.2:
        place = rng.randrange(len(source) + 1)
        source = source[:place] + rng.choice(["", *SLIPS]) + source[place + rng.randrange(3) :]
    return source


def random_format(rng):
    def directive():
        flags = "".join(flag for flag in "+-# 0" if rng.random() < 0.15)
        index = rng.choice([""] * 20 + ["[1]", "[2]", "[0]", "[x", "[]"])
        width, precision = rng.choice([""] * 6 + ["3", "12", "*"]), rng.choice([""] * 7 + [".", ".2", ".9", ".*"])
        return f"%{flags}{width}{precision}{index}{rng.choice('vvvvvsssqqddxXobOcUeEfFgGtTw%é')}"

    return '"' + "|".join(directive() for _ in range(rng.randint(1, 2))) + rng.choice(['"'] * 30 + ['%"', '%."'])


class _Writer:
    """Types are names from FIELDS, with `[` before a slice's element type and `{` before a map's."""

    def __init__(self, rng, per_turn):
        self.rng = rng
        self.absent = ("Messages", "Tools") if per_turn else ("Prompt",)

    def path(self, dot, variables):
        rng = self.rng
        text, kind = rng.choice([("", dot), ("", dot), *variables.items()])
        while kind in FIELDS and rng.random() < (0.95 if kind == "root" else 0.3 if kind == "any" else 0.75):
            name = rng.choice([name for name in FIELDS[kind] if name not in self.absent])
            text, kind = f"{text}.{name}", FIELDS[kind][name]
        return (text + ".Nope", "any") if rng.random() < 0.015 else (text or ".", kind)

    def operand(self, dot, variables, wanted=None, depth=0):
        """An operand and its type: the wanted one, or one that begins so, where that can be had."""
        for _ in range(30):
            roll = self.rng.random()
            if roll < 0.2:
                kind = self.rng.choice(list(LITERALS))
                text = self.rng.choice(LITERALS[kind])
            elif roll < 0.75 or depth > 2:
                text, kind = self.path(dot, variables)
            else:
                text, kind = self.call(dot, variables, depth + 1)
                text = f"({text})"
                if kind in FIELDS and self.rng.random() < 0.5:
                    name, kind = self.rng.choice(list(FIELDS[kind].items()))
                    text += "." + name
            if not wanted or kind.startswith(wanted) or self.rng.random() < 0.005:
                break
        return text, kind

    def call(self, dot, variables, depth):
        rng, name = self.rng, self.rng.choice(FUNCTIONS)

        def operand(wanted=None):
            return self.operand(dot, variables, wanted, depth)

        arguments, kind = [operand() for _ in range(rng.randrange(4))], "string"
        if rng.random() < 0.03:
            kind = "any"
        elif name in ("and", "or"):
            arguments.append(operand())
            kind = arguments[-1][1]
        elif name in ("eq", "ne", "lt", "le", "gt", "ge"):
            shared = rng.choice(["string", "int", "string", "int", None])
            arguments, kind = [operand(shared) for _ in range(rng.choice([2, 2, 3]) if name == "eq" else 2)], "bool"
        elif name in ("len", "index", "slice"):
            arguments = [operand(("[", "string") if name == "slice" else ("[", "{", "string"))]
            whole = arguments[0][1]
            count = {"len": 0, "index": 1, "slice": rng.choice([0, 1, 1, 1, 2, 2, 3])}[name]
            keys = ['"city"', '"a"'] if whole[0] == "{" else ["0", "0", "0", "1", "1", "2", "4", operand("int")[0]]
            arguments += [(key, "") for key in sorted(rng.choices(keys, k=count))]
            kind = whole if name == "slice" else whole[1:] if name == "index" and whole[0] in "[{" else "int"
        elif name == "printf":
            arguments = [(random_format(rng), ""), operand(), *arguments[:1]]
        elif name in ("not", "json", "toTypeScriptType", "call"):
            name = "json" if name == "call" else name
            arguments, kind = [operand()], "bool" if name == "not" else "string"
        words = [name, *(text for text, _ in arguments)]
        if len(words) > 1 and rng.random() < 0.2:
            words = [words[-1], "|", *words[:-1]]
        return " ".join(words), kind

    def pipeline(self, dot, variables):
        return self.call(dot, variables, 0) if self.rng.random() < 0.5 else self.operand(dot, variables)

    def tag(self, inside):
        return self.rng.choice(["{{", "{{ ", "{{- ", "{{\n"]) + inside + self.rng.choice(["}}", " }}", " -}}"])

    def action(self, dot, variables):
        return self.tag(self.pipeline(dot, variables)[0])

    def body(self, dot, variables, depth, in_loop):
        variables = dict(variables)
        return "".join(self.statement(dot, variables, depth, in_loop) for _ in range(self.rng.randint(1, 3)))

    def statement(self, dot, variables, depth, in_loop):
        rng, name = self.rng, self.rng.choice(["$a", "$b", "$c"])
        roll = rng.random() * (1 if depth < 4 else 0.55)
        if roll < 0.12:
            return rng.choice(["<|x|>", " é ", "\n  ", "{ ", "<c>{.", "{{/* c */}}", "{{- /* c\n*/ -}}"])
        if roll < 0.42:
            return self.action(dot, variables)
        if roll < 0.5:
            text, kind = self.pipeline(dot, variables)
            sign = "=" if name in variables and rng.random() < 0.7 else ":="
            variables[name] = kind
            skippable = rng.random() < 0.1
            return self.tag(f"or $.System ({name} {sign} {text})" if skippable else f"{name} {sign} {text}")
        if roll < 0.53:
            return self.tag(rng.choice(["break", "continue"])) if in_loop else "."
        if roll < 0.55:
            return self.tag(f'template "t" {self.pipeline(dot, variables)[0]}')
        return self.block(rng.choice(["if", "with", "range", "range"]), dot, dict(variables), depth + 1, in_loop)

    def block(self, keyword, dot, variables, depth, in_loop):
        rng, source = self.rng, ""
        for arm in range(1 if keyword == "range" else rng.choice([1, 1, 1, 2, 3])):
            if keyword == "range":
                head, kind = self.operand(dot, variables, ("[", "{") if rng.random() < 0.9 else ("int", "any"))
                key, kind = "int" if kind[0] == "[" else "string", kind[1:] if kind[0] in "[{" else "any"
                head = "2" if head in ("'a'", "'\\U0001FA77'") else head
                names = rng.choice([{}, {"$b": kind}, {"$a": key, "$b": kind}])
            else:
                head, kind = self.pipeline(dot, variables)
                names = rng.choice([{}, {}, {"$c": kind}])
            sign = "=" if names.keys() <= variables.keys() and rng.random() < 0.3 else ":="
            variables |= names
            head = f"{', '.join(names)} {sign} {head}" if names else head
            source += self.tag(f"{'else ' if arm else ''}{keyword} {head}")
            source += self.body(dot if keyword == "if" else kind, variables, depth, in_loop or keyword == "range")
        if rng.random() < 0.3:
            source += self.tag("else") + self.body(dot, variables, depth, in_loop)
        return source + self.tag("end")
