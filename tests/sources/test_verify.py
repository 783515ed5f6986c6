import contextlib
import http.server
import json
import socket
import threading

import pytest
from support.cli import run

from promptglass.verify.address import parse_address

HELLO = '{"messages": [{"role": "user", "content": "Hé!"}]}'
TYPE_ERROR = "json: cannot unmarshal number into Go struct field ChatRequest._debug_render_only of type bool"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.seen.append((self.path, body))
        step = "probe" if body.get("_debug_render_only") == 0 else self.path.rpartition("/")[2]
        status, reply = self.server.replies[step]
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", "/moved")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


def prompt(text):
    return 200, {"_debug_info": {"rendered_template": text}}


@pytest.fixture
def mock(store):
    """A stand-in for Ollama, whose `replies` a test changes, and the model `m` in the store."""
    store.add("m", template="<{{ .Prompt }}>")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = []
        server.replies = {
            "version": (200, {"version": "0.99.0"}),
            "show": (200, {}),
            "ps": (200, {"models": []}),
            "probe": (400, {"error": TYPE_ERROR}),
            "chat": prompt("<Hé!>"),
        }
        server.host = f"127.0.0.1:{server.server_port}"
        server.verify = lambda *arguments, **more: run("verify", *arguments, "--host", server.host, **more)
        server.asked = lambda: [body for path, body in server.seen if path == "/api/chat" and "model" in body]
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("", "http://127.0.0.1:11434"),
        (" box ", "http://box:11434"),
        (":8", "http://127.0.0.1:8"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::]:8", "http://[::1]:8"),
        ("::1", "http://[::1]:11434"),
        ("[0::1]", "http://[::1]:11434"),
        ("http://box", "http://box:80"),
        ("https://box/ollama/", "https://box:443/ollama"),
        ("box:99999", "http://box:11434"),
        ("https://box:x", "https://box:443"),
        ("ollama.com", "https://ollama.com:443"),
    ],
)
def test_addresses(text, address):
    assert str(parse_address(text)) == address


def test_agreement_by_way_of_ollama_host_and_past_any_proxy(mock):
    outcome = run("verify", "m", HELLO, env={"OLLAMA_HOST": f'"{mock.host}"', "http_proxy": f"http://{mock.host}"})
    assert (outcome.status, outcome.out.splitlines()[1]) == (0, "✓ request")
    assert "Ollama 0.99.0" in outcome.out
    assert all(path.startswith("/api/") for path, _ in mock.seen)


def test_the_first_differing_byte(mock):
    mock.replies["chat"] = prompt("<Hé?>")
    outcome = mock.verify("m", HELLO)
    assert (outcome.status, "differs at byte 4" in outcome.out) == (1, True)
    result = mock.verify("m", HELLO, "--json").json["results"][0]
    assert (result["agrees"], result["first_difference"], result["ollama"]["prompt"]) == (False, 4, "<Hé?>")


def test_addresses_in_memory_are_masked(mock, store):
    store.add("m", template="0xc000123456")
    mock.replies["chat"] = prompt("0x14000abcdef0")
    assert mock.verify("m", HELLO).status == 0


def test_errors_are_compared_too(mock):
    request = '{"messages": [{"role": "user", "content": "a"}], "think": true}'
    assert mock.verify("m", request).status == 1
    mock.replies["chat"] = 400, {"error": '"m" does not support thinking'}
    assert "both refuse" in mock.verify("m", request).out


def test_a_request_cannot_make_the_server_generate_or_unload(mock):
    mock.verify("m", HELLO[:-1] + ', "_DEBUG_render_only": false, "keep_alive": 0, "model": "other", "stream": true}')
    (sent,) = mock.asked()
    del sent["messages"]
    assert sent == {"model": "m", "stream": False, "_debug_render_only": True, "keep_alive": None}


def test_the_context_of_the_loaded_model_is_used(mock, store):
    store.add("m", template="{{ range .Messages }}{{ .Content }}{{ end }}")
    request = {"messages": [{"role": "user", "content": "a" * 5000}, {"role": "user", "content": "b"}]}
    mock.replies["chat"] = prompt("a" * 5000 + "\n\nb")
    assert mock.verify("m", json.dumps(request)).status == 1
    mock.replies["ps"] = 200, {"models": [{"name": "m:latest", "context_length": 8192}]}
    assert mock.verify("m", json.dumps(request)).status == 0


@pytest.mark.parametrize(
    ("step", "reply", "status", "words"),
    [
        ("probe", (400, {"error": "model is required"}), 2, "Ollama 0.99.0 cannot show a prompt"),
        ("show", (404, {"error": "not found"}), 2, "has no model m"),
        ("show", (500, {"error": "bad manifest"}), 2, "bad manifest"),
        ("show", (200, {"remote_host": "https://example.test"}), 3, "cloud model"),
        ("show", (200, {"capabilities": ["image"]}), 3, "makes images"),
        ("version", (200, b"<html>"), 2, "does not answer as Ollama does"),
        ("version", (200, []), 2, "does not answer as Ollama does"),
        ("version", (307, {}), 2, "points to another address"),
        ("version", (401, b""), 2, "refuses access"),
    ],
)
def test_servers_that_are_not_sent_the_request(mock, step, reply, status, words):
    mock.replies[step] = reply
    outcome = mock.verify("m", HELLO)
    assert (outcome.status, words in outcome.err, mock.asked()) == (status, True, [])
    assert "/moved" not in dict(mock.seen)


def test_a_cloud_name_is_not_even_looked_up(mock):
    assert mock.verify("m:cloud", HELLO).status == 3
    assert [path for path, _ in mock.seen] == ["/api/version"]


def test_an_answer_without_a_prompt(mock):
    mock.replies["chat"] = 200, {"message": {"content": "Hello"}}
    assert "without the prompt" in mock.verify("m", HELLO).err


def test_a_model_that_only_the_server_has(mock, tmp_path):
    assert "no store on this machine" in mock.verify("far", HELLO).err
    (tmp_path / "t").write_text("<{{ .Prompt }}>")
    assert mock.verify("far", HELLO, "--source", "t").status == 0


def test_no_server():
    with contextlib.closing(socket.socket()) as unheard:
        unheard.bind(("127.0.0.1", 0))
        outcome = run("verify", "m", "--host", f"127.0.0.1:{unheard.getsockname()[1]}")
    assert (outcome.status, "No Ollama answers at" in outcome.err) == (2, True)


def test_against_a_real_ollama(live_ollama, tmp_path):
    template = "{{ json .Tools }}{{ range .Messages }}<{{ .Role }}>{{ .Content }}{{ json .ToolCalls }}{{ end }}"
    assert live_ollama.create("verified", template=template) is None
    before = sorted(live_ollama.store.rglob("*"))

    def verify(*arguments):
        return run("verify", *arguments, "--host", live_ollama.host, env={"OLLAMA_MODELS": str(live_ollama.store)})

    report = verify("verified", "--json").json
    assert report["version"] == live_ollama.version
    assert {result["agrees"] for result in report["results"]} == {True}
    assert verify("verified", '{"prompt": "a"}', '{"messages": []}').status == 0
    assert verify("verified", HELLO, "--endpoint", "/v1/chat/completions").status == 0
    (tmp_path / "t").write_text(template.replace("<", "["))
    assert "differs at byte 4" in verify("verified", HELLO, "--source", "t").out
    assert "has no model" in verify("absent").err
    assert sorted(live_ollama.store.rglob("*")) == before


def test_a_folder_of_requests_shows_each_difference_once(mock, tmp_path):
    (tmp_path / "prompts").mkdir()
    for name in "a.json", "b.json":
        (tmp_path / "prompts" / name).write_bytes(HELLO.encode())
    mock.replies["chat"] = prompt("<Hé?>")
    lines = mock.verify("m", tmp_path / "prompts").out.splitlines()
    assert sum("<Hé?>" in line for line in lines) == 1
    assert lines[-2].endswith("b.json  differs at byte 4, only as above")
