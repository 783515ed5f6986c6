"""The page in Chromium; the measuring is in web/."""

import shutil
import subprocess

from benchmarks import ROOT


def run(seed, ollama):
    print("\n### The page\n", flush=True)
    subprocess.run([shutil.which("npm"), "run", "--silent", "bench"], cwd=ROOT / "web", check=False)
