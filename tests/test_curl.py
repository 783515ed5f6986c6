import json
import os
import shutil
import subprocess

import pytest

from promptglass.curl import curl_command, debug_body


def test_the_body_keeps_its_spelling():
    endpoint, body = debug_body("x", '{"Model": "y", "prompt": "a", "n": 1.0, "n": 1e2, "stream": true}')
    assert endpoint == "/api/generate"
    assert body == '{"prompt":"a","n":1.0,"n":1e2,"model":"x","stream":false,"_debug_render_only":true}'


@pytest.mark.skipif(shutil.which("sh") is None, reason="needs a POSIX shell")
def test_the_shell_passes_hostile_text_through(tmp_path):
    (tmp_path / "curl").write_text("#!/bin/sh\ncat\n")
    (tmp_path / "curl").chmod(0o755)
    content = "'; $(echo no) `echo no` $HOME \\\nJSON\n\x1b[2J\x9b\u202e é 😀"
    command = curl_command("m", [{"role": "user", "content": content}])
    assert command.replace("\n", "").isprintable()
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
    sent = subprocess.run(["sh"], input=command.encode(), env=environment, capture_output=True, check=True).stdout
    assert json.loads(sent)["messages"][0]["content"] == content
