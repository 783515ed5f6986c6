"""The last commit, installed as users install it, in a clean environment outside the checkout."""

import http.client
import os
import re
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
GIT_URL = f"git+{ROOT.as_uri()}"

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="fetches packages, so it runs only where CI is set")


@pytest.fixture
def scripts(tmp_path, monkeypatch):
    venv.create(tmp_path / "env", with_pip=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def assert_commands_work(program):
    assert "<|user|>\nHi<|end|>" in run(program, "render", "examples/per-turn.gotmpl", "--user", "Hi")
    assert "go-value-printed" in run(program, "check", "examples/go-struct.gotmpl", status=1)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_with_the_page(scripts, source):
    if source == "wheel":
        run(scripts / "pip", "wheel", "--no-deps", GIT_URL)
    run(scripts / "pip", "install", *(Path().glob("*.whl") if source == "wheel" else [GIT_URL]))
    assert_commands_work(scripts / "promptglass")

    command = [scripts / "promptglass", "web", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as server:
        try:
            port = next(int(found[1]) for line in server.stdout if (found := re.search(r"http://[^:]+:(\d+)", line)))
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
            connection.request("GET", "/")
            assert b"get_tide" in connection.getresponse().read()
            connection.close()
        finally:
            server.terminate()


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_without_node(scripts):
    (scripts / "git").symlink_to(shutil.which("git"))
    (scripts / "sh").symlink_to(shutil.which("sh"))
    run(scripts / "pip", "install", GIT_URL, env=os.environ | {"PATH": str(scripts)})
    assert_commands_work(scripts / "promptglass")
    assert "Node" in run(scripts / "promptglass", "web", "--no-open", status=2)
