"""Seeded /api/chat bodies that lean on the corners of every built-in format."""

import base64

PIXEL = base64.b64encode(
    bytes.fromhex(
        "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
        "0000000d49444154789c63f8cfc0f01f00050001ff89993d1d0000000049454e44ae426082"
    )
).decode()
AUDIO = base64.b64encode(b"RIFF\x24\0\0\0WAVEfmt ").decode()

WORDS = [
    *(
        "hello",
        "Oslo",
        "é",
        "日本",
        "\U0001fa77",
        "a<b>&c",
        'say "x", y: z',
        "back\\",
        "\x01\x7f",
        "\b\f",
        "\ufffd",
        "\u200b",
    ),
    *(" ", "\n", "\n\n", "\t", "\r\n", "\xa0", "\u2028", "\x1c", "\x85"),
    *("<think>", "</think>", "/think", "/no_think", "/nothink", "<_end_think>", "<|channel>", "<channel|>"),
    *("<tool_response>", "</tool_response>", "<|tool_call_start|>", "<|tool_response_start|>", "[img]", "[img-7]"),
    *("Reasoning effort", "REASONİNG STRENGTH", "You can do function calling with the following functions:"),
]
NUMBERS = [0, -0.0, 1, -3, 2.5, 1e-5, 1e-7, 999999, 1234567, 1234567.5, 2**53 + 2, -(2**63), 1e19, 1e21, 1.5e300]
KEYS = [
    "city",
    "b",
    "A",
    "\b\f",
    "é",
    "😀",
    "\uffff",
    "a<b",
    "",
    "type",
    "items",
    "description",
    "properties",
    "nullable",
]
TYPES = ["string", "string", "array", "array", "object", "object", "integer", "null", "String", "straße", "ᾀ", ""]
NAMES = ["get_weather", "get-weather", "web.search", "web.open", "a<b", "", "é 1"]
IDS = ["", "", "a", "b", 'c"']
ROLES = [*["user", "assistant", "tool"] * 5, "system", "system", "developer", "model", "chatbot", "ſystem", "User", ""]


def some(rng, **makers):
    """An object with about half of these keys, a few of them null."""
    return {key: None if rng.random() < 0.04 else make() for key, make in makers.items() if rng.random() < 0.55}


def several(rng, make, most=3):
    return [make() for _ in range(rng.randint(0, most))]


def keyed(rng, make):
    return {rng.choice(KEYS): make() for _ in range(rng.randint(0, 3))}


def text(rng):
    if rng.random() < 0.06:
        return rng.choice(["", " "]) + "<tool_response>x</tool_response>"
    return "".join(several(rng, lambda: rng.choice(WORDS), rng.choice([1, 3, 6])))


def value(rng, depth=2):
    kind = rng.randrange(6 if depth else 4)
    if kind < 4:
        return [text(rng), text(rng), rng.choice(NUMBERS), rng.choice([None, True, False])][kind]
    return (several if kind == 4 else keyed)(rng, lambda: value(rng, depth - 1))


def schema(rng, depth=2, free=False):
    """A `free` schema is one that Ollama does not decode, so any value may stand anywhere in it."""
    if free and rng.random() < 0.15:
        return value(rng)
    made = {"type": rng.choice(TYPES) if rng.random() < 0.8 else several(rng, lambda: rng.choice(TYPES))}
    if rng.random() < 0.25:
        return made
    if rng.random() < 0.2:
        made = {}
    made |= some(
        rng,
        description=lambda: text(rng),
        enum=lambda: several(rng, lambda: value(rng, 1)),
        required=lambda: several(rng, lambda: rng.choice(KEYS)),
        nullable=lambda: rng.random() < 0.7,
    )
    if depth:
        made |= some(
            rng,
            items=lambda: schema(rng, depth - 1, free=True),
            properties=lambda: keyed(rng, lambda: schema(rng, depth - 1, free)),
            anyOf=lambda: several(rng, lambda: schema(rng, 0, free), 2),
        )
    if free and made and rng.random() < 0.3:
        made[rng.choice(list(made))] = value(rng)
    return made


def tool(rng):
    parameters = some(rng, type=lambda: rng.choice(TYPES), required=lambda: several(rng, lambda: rng.choice(KEYS)))
    if rng.random() < 0.8:
        parameters["properties"] = keyed(rng, lambda: schema(rng, 3))
    if rng.random() < 0.2:
        parameters |= some(rng, items=lambda: value(rng), **{"$defs": lambda: value(rng)})
    function = {"name": rng.choice(NAMES), "parameters": parameters} | some(rng, description=lambda: text(rng))
    return {"type": "function", "function": function} | ({"items": value(rng)} if rng.random() < 0.1 else {})


def call(rng):
    function = {"name": rng.choice(NAMES)}
    if rng.random() < 0.9:
        function["arguments"] = keyed(rng, lambda: value(rng)) if rng.random() < 0.95 else None
    return {"id": rng.choice(IDS), "function": function}


def message(rng, role):
    made = {"role": role, "content": text(rng)}
    if role == "assistant" or rng.random() < 0.1:
        made |= some(rng, thinking=lambda: text(rng), tool_calls=lambda: several(rng, lambda: call(rng)))
    if role == "tool":
        made |= some(rng, tool_name=lambda: rng.choice(NAMES), tool_call_id=lambda: rng.choice(IDS))
    if rng.random() < 0.15:
        made["images"] = several(rng, lambda: rng.choice([PIXEL, AUDIO]))
    return made


def chat(rng):
    roles = [rng.choice(["system", *ROLES[:2], rng.choice(ROLES)]), *several(rng, lambda: rng.choice(ROLES), 7)]
    return {
        "messages": [message(rng, role) for role in roles],
        "tools": several(rng, lambda: tool(rng), rng.choice([0, 1, 3])),
        "think": rng.choice([None, None, True, True, False, False, "low", "medium", "high", "max"]),
    }
