import functools

import pytest
from support.gguf_files import write_gguf
from support.vocabularies import keys_for

from promptglass.gguf import read_header
from promptglass.tokens import load_vocabulary


@pytest.fixture(scope="session")
def vocabulary_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabularies")
    return functools.cache(lambda name: load_vocabulary(read_header(write_gguf(folder / name, keys_for(name)))))


@pytest.fixture
def header_of(tmp_path):
    return lambda keys, tensors=None: read_header(write_gguf(tmp_path / "model.gguf", keys, tensors))
