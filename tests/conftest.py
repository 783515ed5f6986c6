import shutil
from pathlib import Path

import pytest
from support.live import serve

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def conformance():
    """The folder of recorded cases that lies beside the checkout on the maintainers' machines."""
    folder = ROOT.parent / "shared" / "conformance"
    if not folder.is_dir():
        pytest.skip("no ../shared/conformance")
    return folder


@pytest.fixture(scope="session")
def live_ollama(tmp_path_factory):
    program = shutil.which("ollama")
    if program is None:
        pytest.skip("no ollama on PATH")
    with serve(program, tmp_path_factory.mktemp("ollama")) as ollama:
        yield ollama
