import argparse
import contextlib
import importlib
import os
import platform
import random
import shutil
import tempfile

from support.live import serve

PARTS = ("render", "scaling", "commands", "context", "page")

parser = argparse.ArgumentParser(prog="dev.py bench", description="Print speed ratios from one run, as Markdown.")
parser.add_argument("--only", action="append", choices=PARTS)
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the requests; new each run")
options = parser.parse_args()

with contextlib.ExitStack() as stack:
    program = shutil.which("ollama")
    ollama = program and stack.enter_context(serve(program, stack.enter_context(tempfile.TemporaryDirectory())))
    beside = f"Ollama {ollama.version}" if ollama else "no Ollama on PATH"
    machine = f"{os.cpu_count()} {platform.machine()} cores"
    print(f"Python {platform.python_version()}, {machine}, {beside}, seed {options.seed}")
    for part in options.only or PARTS:
        importlib.import_module(f"benchmarks.{part}").run(options.seed, ollama)
