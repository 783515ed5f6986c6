import pytest
from support.gguf_files import write_model
from support.stores import Store

import promptglass
from promptglass.sources import store as store_module


@pytest.fixture(autouse=True)
def away_from_real_models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OLLAMA_MODELS", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    monkeypatch.setattr(store_module, "SERVICE_STORES", ())


@pytest.fixture
def make_store():
    return Store


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "store"))
    return Store(tmp_path / "store")


@pytest.fixture
def load_modelfile(tmp_path):
    """Load a Modelfile's text from beside a plain model.gguf."""
    write_model(tmp_path / "model.gguf")

    def load(content, **overrides):
        (tmp_path / "Modelfile").write_bytes(content.encode() if isinstance(content, str) else content)
        return promptglass.load(tmp_path / "Modelfile", **overrides)

    return load
