"""A real Ollama on loopback, with a model store of its own."""

import contextlib
import hashlib
import http.client
import json
import os
import socket
import subprocess
import time
from pathlib import Path

from support.gguf_files import write_model

from promptglass.curl import debug_body


class LiveOllama:
    def __init__(self, program, folder):
        self.program, self.folder = program, Path(folder)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.host = f"http://127.0.0.1:{self.port}"
        self.store = self.folder / "models"
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith("OLLAMA_")} | {
            "OLLAMA_HOST": self.host,
            "OLLAMA_MODELS": str(self.store),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_CONTEXT_LENGTH": "131072",
            "HOME": str(self.folder),
        }

    def send(self, path, body=None, method="POST"):
        """The status and the decoded reply."""
        if isinstance(body, dict):
            body = json.dumps(body)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request(method, path, body.encode() if isinstance(body, str) else body)
            response = connection.getresponse()
            raw = response.read()
        return response.status, json.loads(raw) if raw else {}

    def add_gguf(self, name, path):
        blob = Path(path).read_bytes()
        digest = f"sha256:{hashlib.sha256(blob).hexdigest()}"
        self.send(f"/api/blobs/{digest}", blob)
        status, reply = self.send("/api/create", {"model": name, "files": {"model.gguf": digest}, "stream": False})
        assert status == 200, reply

    def create(self, name="m", base="base", family=None, **fields):
        """Create a model from `template`, `system`, `renderer`...; return the error if Ollama refuses."""
        info = {"info": {"model_family": family}} if family else {}
        return self.send("/api/create", {"model": name, "from": base, "stream": False, **fields, **info})[1].get(
            "error"
        )

    def run(self, *arguments):
        """Run the `ollama` command against this server."""
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, encoding="utf-8", timeout=120)

    def render(self, request, endpoint=None, name="m"):
        """`{"prompt": ...}` or `{"status": ..., "error": ...}`."""
        return outcome(*self.send(*debug_body(name, request, endpoint)))


def outcome(status, reply):
    if status == 200:
        return {"prompt": reply.get("_debug_info", {}).get("rendered_template", "")}
    error = reply.get("error", "")
    return {"status": status, "error": error["message"] if isinstance(error, dict) else error}


@contextlib.contextmanager
def serve(program, folder):
    """A running server that has one model, `base`: a tiny GGUF with no template."""
    ollama = LiveOllama(program, folder)
    with (ollama.folder / "server.log").open("wb") as log:
        server = subprocess.Popen([program, "serve"], env=ollama.environment, stdout=log, stderr=log)
    try:
        for _ in range(600):
            with contextlib.suppress(OSError):
                ollama.version = ollama.send("/api/version", method="GET")[1]["version"]
                break
            time.sleep(0.1)
        ollama.add_gguf("base", write_model(ollama.folder / "base.gguf"))
        yield ollama
    finally:
        server.terminate()
        server.wait()
