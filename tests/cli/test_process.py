"""What only a real process shows: pipes, signals, locales and start-up."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.cli import EXAMPLES, PROGRAM, environment, spawn, write

PER_TURN = EXAMPLES / "per-turn.gotmpl"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def test_the_bytes_are_the_same_in_any_locale():
    request = json.dumps([{"role": "user", "content": "日本\r\n"}], ensure_ascii=False).encode()
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    expected = "<|user|>\n日本\r\n<|end|>\n<|assistant|>\n".encode()
    assert spawn("render", PER_TURN, "-", stdin=request, env=env) == (0, expected, b"")


@posix_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_quietly(tmp_path, unbuffered):
    request = write(tmp_path / "r.json", [{"role": "user", "content": "x" * 1_000_000}])
    env = environment({"PYTHONUNBUFFERED": unbuffered})
    with subprocess.Popen([*PROGRAM, "render", PER_TURN, request], env=env, **PIPES) as process:
        assert process.stdout.read(8) == b"<|user|>"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix_only
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_quietly(tmp_path, jobs):
    rows = write(tmp_path / "rows.jsonl", '{"prompt": "x"}\n' * 100_000)
    command = [*PROGRAM, "render", PER_TURN, "--jsonl", rows, "--jobs", jobs]
    with subprocess.Popen(command, env=environment(), start_new_session=True, **PIPES) as process:
        assert process.stdout.read(1) == b"{"
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


@posix_only
def test_workers_do_not_outlive_a_killed_parent(tmp_path):
    rows = write(tmp_path / "rows.jsonl", '{"prompt": "x"}\n' * 100_000)
    with subprocess.Popen([*PROGRAM, "render", PER_TURN, "--jsonl", rows, "-j", "2"], **PIPES) as process:
        assert process.stdout.read(1) == b"{"
        process.kill()
        # The pipes end only when every process that holds them has.
        assert b"Traceback" not in process.communicate(timeout=60)[1]


@posix_only
def test_a_closed_stderr_does_not_lose_the_prompt():
    done = subprocess.run(["sh", "-c", '"$@" 2>&-', "sh", *PROGRAM, "render", PER_TURN], capture_output=True)
    assert (done.returncode, done.stdout[:10]) == (0, b"<|system|>")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_reported():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*PROGRAM, "render", PER_TURN, "--user", "x"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


def test_a_piped_render_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "render", PER_TURN, "--user", "x"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "promptglass.ollama.model" in imported
    assert not imported & {"rich", "jinja2", "http", "difflib", "promptglass.checks", "promptglass.tokens.vocabulary"}
