"""Our own chat templates and requests, and the answers that llama-server gave for them.

To record the answers again, run `python -m support.chat_templates PATH_OF_LLAMA_SERVER FREE_PORT` in tests/.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from support.gguf_files import write_model

from promptglass.go.json import marshal
from promptglass.request.decode import decode_request
from promptglass.request.wire import tool_json

FOLDER = Path(__file__).parents[1] / "jinja"
RECORDED = FOLDER / "recorded.jsonl"


def say(role, content, **fields):
    return {"role": role, "content": content, **fields}


def offering(parameters, kind="function"):
    return {"messages": [GO], "tools": [{"type": kind, "function": {"name": "f", "parameters": parameters}}]}


def schema(**properties):
    return {"type": "object", "properties": properties}


GO = say("user", "go")
CALLS = [
    {"id": "a", "function": {"name": "f", "arguments": {"q": "<é>", "n": 2.0, "deep": {"z": 1e21, "a": 0.5}}}},
    {"id": "b", "function": {"name": "f"}},
]
REQUESTS = {
    "go": {"messages": [GO]},
    "think-off": {"messages": [GO], "think": False},
    "think-high": {"messages": [GO], "think": "high"},
    "system-only": {"messages": [say("system", "Be brief.")]},
    "developer": {"messages": [say("Developer", "Be brief."), say("user", "Hi")]},
    "prefill": {"messages": [say("user", " Hi <|return|>\n"), say("assistant", " Well, ")]},
    "empty-prefill": {"messages": [GO, say("assistant", "")]},
    "two-answers": {"messages": [GO, say("assistant", "a"), say("assistant", "b")]},
    "unfinished-call": {"messages": [GO, say("assistant", "", tool_calls=CALLS)]},
    "tools": offering(schema(q={"description": "A & B", "type": "string", "maxLength": 3}))
    | {
        "messages": [
            GO,
            say("assistant", "", thinking="Hmm.", tool_calls=CALLS),
            say("tool", "second", tool_call_id="b", tool_name="f"),
            say("tool", "first", tool_call_id="a"),
        ]
    },
    "no-properties": offering({"type": "object"}),
    "unknown-type": offering(schema(q={"type": "array", "items": {"type": ["string", "dict"]}})),
    "reference": offering(schema(q={"type": "array", "items": {"$ref": "#/$defs/gone"}})),
    "untyped-tool": offering(schema(), kind=""),
    "format": {"messages": [GO], "format": schema(b={"type": "integer", "minimum": 1}, a={})},
    "bad-format": {"messages": [GO], "format": schema(a={"type": "string", "minLength": -1})},
}


def read_template(name):
    return (FOLDER / "templates" / name).read_text(encoding="utf-8")


def read_cases():
    return [json.loads(line) for line in RECORDED.read_text(encoding="utf-8").split("\n") if line]


def source_of(case):
    return read_template(case["template"]) if case["template"].endswith(".jinja") else case["template"]


def as_ollama_sends(request):
    def call(sent):
        function = {"name": sent.function.name, "arguments": marshal(sent.function.sent_arguments)}
        return {"id": sent.id, "type": "function", "function": function}

    def message(sent):
        calls = [call(each) for each in sent.tool_calls or ()]
        optional = {"name": sent.tool_name, "tool_call_id": sent.tool_call_id, "tool_calls": calls}
        return say(sent.role, sent.content, **{key: value for key, value in optional.items() if value})

    body = {"messages": [message(each) for each in request.messages]}
    if request.tools:
        body["tools"] = [tool_json(tool) for tool in request.tools]
    if request.think is not None:
        effort = {"reasoning_effort": request.think} if isinstance(request.think, str) else {}
        body["chat_template_kwargs"] = {"enable_thinking": bool(request.think), **effort}
    if request.format:
        in_order = json.loads(json.dumps(request.format, sort_keys=True))
        body["response_format"] = {"type": "json_schema", "json_schema": {"schema": in_order}}
    return marshal(body).encode()


def ask(program, port, source, body, folder):
    model = write_model(Path(folder, "model.gguf"), chat_template=source or None)
    command = [program, "--model", model, "--port", port, "--ctx-size", "256", "--no-warmup", "--offline"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([*command, "--log-verbosity", "4"], stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with contextlib.suppress(urllib.error.URLError):
                    try:
                        return json.load(opener.open(f"http://127.0.0.1:{port}/apply-template", body))
                    except urllib.error.HTTPError as error:
                        if error.code != 503:
                            return {"status": error.code, "error": error.read().decode()}
                time.sleep(0.05)
        finally:
            server.kill()
    raise SystemExit(f"llama-server does not start with: {source}")


def record(program, port):
    cases = read_cases()
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            body = as_ollama_sends(decode_request(REQUESTS[case["request"]]))
            case["answer"] = ask(program, port, source_of(case), body, folder)
    RECORDED.write_text("".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases), encoding="utf-8")


if __name__ == "__main__":
    record(*sys.argv[1:])
