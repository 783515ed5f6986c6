import contextlib
import http.client
import json
import queue
import socket
import threading
from unittest import mock

import pytest
from support.cli import run
from support.gguf_files import write_model
from support.stores import Store

from promptglass.cli import web
from promptglass.web.hosting.server import PageServer
from promptglass.web.hosting.source import Source
from promptglass.web.outline import from_outline

EACH = "{{ range .Messages }}[{{ .Content }}]{{ end }}"
BUILT_ON = "FROM tides:7b\nSYSTEM Other.\n"


@contextlib.contextmanager
def serving(source=None):
    def get(path, **headers):
        with contextlib.closing(http.client.HTTPConnection(*server.server_address)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    with PageServer(0, source) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield get
        finally:
            server.shutdown()


def test_it_listens_on_loopback_only(built_site):
    with PageServer(0) as server:
        assert server.server_address[0] == "127.0.0.1"


def test_it_serves_the_site_and_nothing_else(built_site):
    (built_site.parent / "secret").write_text("secret")
    with serving() as get:
        assert get("/?x=1")[2] == (built_site / "index.html").read_bytes()
        assert get("/assets/engine.wasm")[1]["Content-Type"] == "application/wasm"
        assert {get(path)[0] for path in ("/../secret", "/%2e%2e/secret", "/assets/", "/source.json")} == {404}


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9", 200), ("LOCALHOST", 200), ("example.test", 403), ("localhost.example.test", 403), ("", 403)],
)
def test_a_foreign_host_header_is_refused(built_site, host, status):
    with serving(Source("a", EACH)) as get:
        assert [get(path, Host=host)[0] for path in ("/", "/source.json")] == [status, status]


def test_a_sources_name_stays_text(built_site):
    with serving(Source('"><script>', EACH)) as get:
        assert b'data-source-name="&quot;&gt;&lt;script&gt;"' in get("/")[2]


@pytest.fixture
def work_for(built_site, monkeypatch, call, blank_work):
    """The work that `promptglass web ARGUMENTS` hands the page, with its base attached."""

    def work(*arguments, **keywords):
        handed = []
        monkeypatch.setattr(PageServer, "serve_forever", lambda server: handed.append(server.files["source.json"]))
        assert run("web", "--no-open", "--port", "0", *arguments, **keywords).status == 0
        opened = json.loads(handed[0])
        call("attach", base=opened["base"] or "")
        return blank_work | opened["patch"]

    return work


@pytest.mark.parametrize(
    "arguments",
    [
        ["Modelfile"],
        ["model.gguf"],
        ["Modelfile", "--user", "a", "--model-system", "Other."],
        ["Modelfile", "--model-system", ""],
        ["Modelfile", "--template", "other.gotmpl"],
        ["Modelfile", "--no-go-template", "--eos-token", "<end>"],
        ["Modelfile", "--context-length", "30", "--user", "a" * 8],
        ["other.gotmpl", "--date", "2020-02-03"],
        ["--template", "other.gotmpl", "--chat-template", "other.jinja"],
        ["--renderer", "qwen3.5"],
    ],
    ids=" ".join,
)
def test_the_page_opens_with_the_prompt_that_render_gives(work_for, render, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    write_model(tmp_path / "model.gguf", chat_template="{{ messages[-1].content }}{{ eos_token }}!")
    (tmp_path / "other.gotmpl").write_text("{{ currentDate }} {{ .System }} {{ len .Messages }}")
    (tmp_path / "other.jinja").write_text("{# tools #}{{ messages[-1].content }}?")
    lines = [
        "FROM ./model.gguf",
        "SYSTEM Mine.",
        "MESSAGE user An old one",
        "MESSAGE assistant Yes",
        f'TEMPLATE "{EACH}"',
    ]
    (tmp_path / "Modelfile").write_text("\n".join(lines))
    assert render(**work_for(*arguments))["prompt"]["text"] == run("render", *arguments).out != ""


def test_a_source_that_ollama_refuses_opens_all_the_same(work_for, render):
    assert render(**work_for("-", stdin="{{ if }}"))["problem"]["place"]["field"] == "template"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The environment of a machine that has `tides:7b`, and beside it a Modelfile that builds on that."""
    monkeypatch.chdir(tmp_path)
    said = [{"role": "user", "content": "Old"}, {"role": "assistant", "content": "Yes"}]
    weights = write_model(tmp_path / "model.gguf").read_bytes()
    layers = {"model": weights, "template": EACH, "system": "Mine.", "messages": said, "params": {"num_ctx": 99}}
    Store(tmp_path / "store").add("tides:7b", **layers)
    (tmp_path / "Modelfile").write_text(BUILT_ON)
    return {"OLLAMA_MODELS": str(tmp_path / "store")}


@pytest.mark.parametrize(("source", "system"), [("tides:7b", "Mine."), ("Modelfile", "Other."), ("-", "Other.")])
def test_an_installed_model_comes_whole_and_goes_into_a_link(work_for, render, call, installed, source, system):
    arguments, keywords = [source, "--user", "Hi"], {"env": installed, "stdin": BUILT_ON}
    work = work_for(*arguments, **keywords)
    outcome = render(**work)
    assert outcome["prompt"]["text"] == run("render", *arguments, **keywords).out == f"[{system}][Old][Yes][Hi]"
    assert (outcome["trace"]["context"]["size"], work["template"]) == (99, EACH if source == "tides:7b" else BUILT_ON)

    call("attach", base="")
    assert render(**work)["prompt"] == outcome["prompt"]
    assert from_outline(work["baseOutline"]).parameters == {"num_ctx": 99}
    edited = work | {"template": work["template"].replace("SYSTEM Other.", "")}
    assert render(**edited)["prompt"]["text"].startswith("[Mine.]")


@pytest.mark.parametrize("body", ['{"prompt": "Hi"}', '{"model": "asked", "prompt": "Hi"}'])
@pytest.mark.parametrize("source", [["tides:7b"], ["Modelfile"], ["Modelfile", "--name", "given"], ["model.gguf"]])
def test_the_curl_command_is_the_clis(work_for, call, installed, source, body):
    answer = call("curl", work=work_for(*source, body, env=installed), language="en")
    expected = run("render", *source, body, "--curl", env=installed).out
    assert answer["command"].splitlines()[1:] == expected.splitlines()[1:] != []


def test_the_browser_is_opened_at_the_printed_address(built_site, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(web.webbrowser, "open", opened.put)
    monkeypatch.setattr(PageServer, "serve_forever", mock.Mock(side_effect=KeyboardInterrupt))
    outcome = run("web", "--port", "0")
    assert (outcome.status, outcome.out.strip()) == (0, opened.get(timeout=60))


def test_a_taken_port_is_an_error_only_if_it_was_asked_for(built_site, monkeypatch):
    monkeypatch.setattr(PageServer, "serve_forever", lambda server: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        asked = run("web", "--no-open", "--port", port)
        monkeypatch.setattr(web, "_USUAL_PORT", port)
        usual = run("web", "--no-open")
    assert (asked.status, f"cannot listen on {port}" in asked.err) == (2, True)
    assert (usual.status, f":{port}/" in usual.out) == (0, False)


def test_export_can_be_repeated_but_spares_another_site(built_site, tmp_path):
    folder = tmp_path / "out" / "deep"
    assert [run("web", "--export", folder).status for _ in range(2)] == [0, 0]
    assert (folder / "assets" / "engine.wasm").read_bytes() == b"\0asm"
    (folder / "index.html").write_text("mine")
    assert run("web", "--export", folder).status == 2
    assert (folder / "index.html").read_text() == "mine"


def test_export_takes_no_source(built_site, tmp_path):
    assert run("web", "--renderer", "qwen3.5", "--export", tmp_path / "out").status == 2
    assert not (tmp_path / "out").exists()


def test_without_the_built_page_it_says_what_to_do(built_site):
    (built_site / "index.html").unlink()
    outcome = run("web", "--no-open", "--port", "0")
    assert (outcome.status, "Install Node.js" in outcome.err) == (2, True)
