"""The page in Chromium; the measuring is in web/."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks import ROOT, SHARED
from benchmarks.inputs import write_worded_model


def run(seed, ollama):
    print("\n### The page\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        gguf = [write_worded_model(Path(scratch, "model.gguf"), "qwen2")] if SHARED.is_dir() else []
        subprocess.run([shutil.which("npm"), "run", "--silent", "bench", "--", *gguf], cwd=ROOT / "web", check=True)
