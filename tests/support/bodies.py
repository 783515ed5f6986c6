"""Request bodies with seeded faults: wrong types, odd and repeated keys, broken syntax."""

import copy
import json

CALL = {
    "id": "c1",
    "type": "function",
    "function": {"index": 2, "name": "f", "arguments": {"b": [1, {"z": 1, "a": 2}]}},
}
SCHEMA = {
    "type": "object",
    "required": ["p"],
    "$defs": {"d": 1},
    "properties": {
        "q": {"type": ["string", "null"], "enum": ["a", 1.5], "description": "é<"},
        "p": {"anyOf": [{"type": "array", "items": {"type": "string"}}], "properties": {"r": {}}, "required": ["r"]},
    },
}
TOOLS = [{"type": "function", "function": {"name": "f", "description": "d", "parameters": SCHEMA}}]
SHARED = {"keep_alive": "5m", "options": {"temperature": 0.5, "stop": ["x"]}, "think": False, "truncate": True}
OPENAI_CALL = CALL | {"function": {"name": "f", "arguments": '{"b": 1e3, "a": "\\u00e9"}'}}
PARTS = [{"type": "text", "text": "a"}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,AQID"}}]
BODIES = {
    "/api/chat": {
        "messages": [
            {"role": "user", "content": "a [img]", "images": ["AQID", "AQ=="]},
            {"role": "assistant", "content": "b", "thinking": "t", "tool_calls": [CALL]},
            {"role": "tool", "content": "c", "tool_name": "f", "tool_call_id": "c1"},
        ],
        "tools": TOOLS,
        "top_logprobs": 0,
        **SHARED,
    },
    "/api/generate": {"prompt": "p", "system": "s", "images": ["AQID"], "raw": False, **SHARED},
    "/v1/chat/completions": {
        "messages": [
            {"role": "user", "content": PARTS},
            {"role": "assistant", "content": None, "reasoning": "t", "tool_calls": [OPENAI_CALL]},
            {"role": "tool", "content": "c", "tool_call_id": "c1"},
        ],
        "tools": TOOLS,
        "seed": 1,
        "top_p": 0.5,
        "stop": ["x"],
        "response_format": {"type": "text"},
        "stream_options": {"include_usage": True},
    },
}
ODD_VALUES = [
    *(
        "null",
        "true",
        "0",
        "-0",
        "1.0",
        "300",
        "1e999",
        "12345678901234567890",
        "[]",
        "{}",
        "[null]",
        "[1,2]",
        '["a",1]',
    ),
    *('""', '"x"', '"USER"', '"null"', '"{}"', '"\\ud83d"', '"\\ud83d\\ude00"', '{"a":null}', '{"a":1,"a":2}'),
    *('"AQ"', '"AQ="', '"A==="', '"AQ=\\n="', '"AQ==x"', '"AQI=\\n"', '"AQ=x"', '"AQID\\r\\nA"', '"=AQI"', '"AQIé"'),
    *('"-1"', '"1h.5m"', '"5 m"', '"3d"', '"0s"', '"."', '"1é"'),
]
STRAY = [*"\"\\,:{}[]'-.eE0 \n\t/xtné", "\\u12", "NaN", "1.", "1e+"]


class Raw(str):
    """JSON text, written as it is."""


def _places(value, found):
    for key in value if isinstance(value, dict) else range(len(value)):
        found.append((value, key))
        if isinstance(value[key], dict | list):
            _places(value[key], found)
    return found


def _write(value):
    if isinstance(value, dict):
        return "{" + ",".join(f'"{key.rstrip("+")}":{_write(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_write, value)) + "]"
    return value if isinstance(value, Raw) else json.dumps(value, ensure_ascii=False)


def odd_body(random, endpoint):
    body = copy.deepcopy(BODIES[endpoint])
    for _ in range(random.randint(1, 3)):
        holder, key = random.choice(_places(body, []))
        change = random.random() if isinstance(key, str) else 1
        if change < 0.1:
            holder[key.upper()] = holder.pop(key)
        elif change < 0.2:
            del holder[key]
        else:
            # A key that ends in + is written without it, which repeats the key.
            holder[f"{key}+" if change < 0.4 else key] = Raw(random.choice(ODD_VALUES))
    return _write(body)


def broken_body(random, endpoint):
    text = json.dumps(BODIES[endpoint], ensure_ascii=False)
    at = random.randrange(1, len(text))
    if random.random() < 0.1:
        return text[:at]
    return text[:at] + random.choice(STRAY) + text[at + random.randint(0, 1) :]
