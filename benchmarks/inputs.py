"""The models and the generated requests that the benchmarks use."""

import json
import random
import subprocess
import sys

from benchmarks import ROOT, SHARED

PHRASE = "the of tide port weather São 東京 3.14 a to result, please I'll def f(x): <b> 😀 tomorrow evening \n"
WORDS = PHRASE.split(" ")
PUBLIC = {
    "Qwen 2.5 TEMPLATE": ("template", "go/library-qwen2.5-0.5b.gotmpl"),
    "Llama 3.1 TEMPLATE": ("template", "go/library-llama3.1-8b.gotmpl"),
    "Qwen 3 TEMPLATE": ("template", "go/library-qwen3.gotmpl"),
    "Qwen 2.5 chat template": ("chat_template", "jinja/library-qwen2.5-0.5b.jinja"),
}


def models():
    """The fields of each model, by a label. Public templates are there only where the conformance folder is."""
    found = {
        label: {field: _read(SHARED / "data" / name)} for label, (field, name) in PUBLIC.items() if SHARED.is_dir()
    }
    return found | {
        "Example TEMPLATE": {"template": _read(ROOT / "examples" / "chatml-tools.gotmpl")},
        "Example chat template": {"chat_template": _read(ROOT / "examples" / "chatml-tools.jinja")},
        "Renderer qwen3.5": {"renderer": "qwen3.5", "parser": "qwen3.5"},
        "Renderer gemma4": {"renderer": "gemma4", "parser": "gemma4"},
    }


def _read(path):
    return path.read_bytes().decode()


def write_worded_model(path, vocabulary):
    """A tiny model with one of the conformance folder's real vocabularies."""
    source = SHARED / "data" / "vocab" / f"ggml-vocab-{vocabulary}.gguf"
    subprocess.run([sys.executable, "-B", SHARED / "tiny_gguf.py", path, "--vocab", source], check=True)
    return path


def small_request():
    path = SHARED / "requests" / "weather.json" if SHARED.is_dir() else ROOT / "examples" / "requests" / "tools.json"
    return json.dumps(json.loads(path.read_bytes()), ensure_ascii=False)


def conversation(seed, messages, tools=3, **more):
    """JSON text: a system message, then rounds of question, tool call, result and answer."""
    chance = random.Random(seed)

    def text(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(2, most)))

    turns = [{"role": "system", "content": text(30)}]
    while len(turns) < messages:
        turns.append({"role": "user", "content": text(20)})
        if tools:
            name = f"tool_{chance.randrange(tools)}"
            call = {"function": {"name": name, "arguments": {"place": text(3), "days": chance.randint(1, 9)}}}
            turns.append({"role": "assistant", "content": "", "tool_calls": [call]})
            turns.append({"role": "tool", "content": text(10), "tool_name": name})
        turns.append({"role": "assistant", "content": text(30)})
    turns[messages - 1 :] = [{"role": "user", "content": text(20)}]
    offered = [_tool(f"tool_{number}", text) for number in range(tools)]
    return json.dumps({"messages": turns, "tools": offered, **more}, ensure_ascii=False)


def _tool(name, text):
    properties = {"place": {"type": "string", "description": text(8)}, "days": {"type": "integer"}}
    parameters = {"type": "object", "properties": properties, "required": ["place"]}
    return {"type": "function", "function": {"name": name, "description": text(15), "parameters": parameters}}
