import subprocess
import sys

import pytest

SUITES = [
    *("language", "library", "request", "modelfile", "selection"),
    *("chat-template", "openai", "renderers", "context", "reports"),
]


@pytest.mark.parametrize("suite", SUITES)
def test_suite(conformance, suite):
    done = subprocess.run([sys.executable, "-B", conformance / "run.py", suite], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
