"""Three ways to run the command line: in this process, as a real process, and as a real process in a terminal."""

from __future__ import annotations

import contextlib
import io
import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from promptglass.cli import main

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PROGRAM = (sys.executable, "-m", "promptglass")
_OUTSIDE_SETTINGS = ("OLLAMA_GO_TEMPLATE", "OLLAMA_CONTEXT_LENGTH", "NO_COLOR", "FORCE_COLOR", "COLUMNS")


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self) -> str:
        return self.stdout.decode()

    @property
    def err(self) -> str:
        return self.stderr.decode()

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def screen(self) -> str:
        """What a terminal shows, without colours."""
        return re.sub(r"\x1b\[[0-9;]*m", "", self.out).replace("\r\n", "\n")


def environment(extra: dict[str, str] | None = None) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _OUTSIDE_SETTINGS}
    return kept | {"TERM": "xterm", "PROMPTGLASS_TRACEBACK": "1"} | (extra or {})


def run(*arguments, stdin: str | bytes = b"", env: dict[str, str] | None = None) -> Outcome:
    data = stdin.encode() if isinstance(stdin, str) else stdin
    # Set up as Windows sets up a pipe, so that text which bypasses our own streams shows in any test.
    out, err = (io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n") for _ in range(2))
    with (
        mock.patch.multiple(sys, stdin=io.TextIOWrapper(io.BytesIO(data)), stdout=out, stderr=err),
        mock.patch.dict(os.environ, environment(env), clear=True),
        pytest.raises(SystemExit) as stop,
    ):
        main([str(argument) for argument in arguments])
    return Outcome(stop.value.code, out.buffer.getvalue(), err.buffer.getvalue())


def spawn(*arguments, stdin: bytes = b"", env: dict[str, str] | None = None) -> Outcome:
    done = subprocess.run([*PROGRAM, *arguments], input=stdin, capture_output=True, env=environment(env), timeout=120)
    return Outcome(done.returncode, done.stdout, done.stderr)


def in_terminal(*arguments, columns: int = 80, env: dict[str, str] | None = None, stdout=None) -> Outcome:
    """All that reaches the terminal is in the outcome's `stdout`. Give a file as `stdout` to redirect that stream."""
    termios = pytest.importorskip("termios")
    import fcntl

    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    streams = {"stdin": subprocess.DEVNULL, "stdout": stdout or terminal, "stderr": terminal}
    shown = b""
    with subprocess.Popen([*PROGRAM, *arguments], env=environment(env), **streams) as process:
        os.close(terminal)
        # Linux reports the end of a terminal's output as an error.
        with contextlib.suppress(OSError):
            while piece := os.read(screen, 65536):
                shown += piece
    os.close(screen)
    return Outcome(process.returncode, shown, b"")


def write(path: Path, content) -> Path:
    """Save text as it is, and anything else as JSON."""
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path
