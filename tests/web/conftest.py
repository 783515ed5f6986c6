import json
import re
from pathlib import Path

import pytest

from promptglass.web import bridge
from promptglass.web.hosting import site

WORK_TS = Path(__file__).resolve().parents[2] / "web" / "src" / "state" / "work.ts"


@pytest.fixture(scope="session")
def blank_work():
    """The page's own list of fields, so that the two sides cannot drift apart."""
    return dict(re.findall(r'(?m)^  (\w+): "(\w*)",$', WORK_TS.read_text("utf-8")))


@pytest.fixture
def call():
    """Calls as the worker makes them: JSON both ways."""
    yield lambda method, **arguments: json.loads(bridge.call(method, json.dumps(arguments)))
    bridge.call("attach", '{"base": ""}')


@pytest.fixture
def render(call, blank_work):
    def rendered(**fields):
        work = blank_work | {"messages": '[{"role": "user", "content": "Hi"}]'} | fields
        return call("render", work=work, language="en", tokens=True)

    return rendered


@pytest.fixture
def built_site(tmp_path, monkeypatch):
    """A stand-in, so that these tests need no Node.js. web/tests serves the real one."""
    folder = tmp_path / "site"
    (folder / "assets").mkdir(parents=True)
    (folder / "index.html").write_text('<html lang="en"><title>promptglass</title>')
    (folder / "assets" / "engine.wasm").write_bytes(b"\0asm")
    monkeypatch.setattr(site, "SITE", folder)
    return folder
