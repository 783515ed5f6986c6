"""Whole processes, piped."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from support.gguf_files import write_model

from benchmarks import ROOT
from benchmarks.inputs import conversation
from benchmarks.timing import best_times, duration, table


def run(seed, ollama):
    template, request = ROOT / "examples" / "chatml-tools.gotmpl", ROOT / "examples" / "requests" / "tools.json"
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch, "large.json")
        large.write_text(conversation(seed, 1000), encoding="utf-8")
        tokens = {"tokenizer.ggml.tokens": [f"t{number}" for number in range(150_000)]}
        tokens["tokenizer.ggml.merges"] = [f"t {number}" for number in range(150_000)]
        gguf = write_model(
            Path(scratch, "model.gguf"), chat_template=template.with_suffix(".jinja").read_text(), values=tokens
        )
        commands = {
            "`render`, TEMPLATE": ["render", template, request],
            "`render`, TEMPLATE, 1,000 messages": ["render", template, large],
            "`render`, chat template": ["render", template.with_suffix(".jinja"), request],
            "`render`, renderer": ["render", "--renderer", "qwen3.5", request],
            "`check`, TEMPLATE": ["check", template],
            "`inspect`, TEMPLATE": ["inspect", template],
            "`inspect`, GGUF with 150,000 tokens": ["inspect", gguf],
        }
        program = shutil.which("promptglass")
        lines = [[sys.executable, "-c", "pass"], *([program, *arguments] for arguments in commands.values())]
        works = [partial(subprocess.run, line, capture_output=True, check=True) for line in lines]
        bare, *times = best_times(*works, seconds=10)
    rows = (
        [label, duration(time - bare), f"{time / times[0]:.2f}"] for label, time in zip(commands, times, strict=True)
    )
    table(f"Commands (`python -c pass`: {duration(bare)})", ["Command", "Over bare Python", "× first row"], rows)
