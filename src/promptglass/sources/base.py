"""The model that a Modelfile builds on: its FROM, followed to files or to an installed model."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from promptglass.errors import OllamaError, PromptglassError
from promptglass.ollama.names import parse_name
from promptglass.ollama.provenance import Decline
from promptglass.remarks import Remark
from promptglass.sources import gguf_facts
from promptglass.sources.create import unknown_base
from promptglass.sources.draft import Draft
from promptglass.sources.files import StrPath
from promptglass.sources.gguf_files import read_complete
from promptglass.sources.local_files import expand, files_at, from_files, require_ggufs
from promptglass.sources.modelfile import Command, Modelfile
from promptglass.sources.names import open_name
from promptglass.sources.store import near_installed


def find_base(modelfile: Modelfile, path: Path, store: StrPath | None) -> Draft:
    """A FROM that is no file is a model's name, and the last such name counts instead of all the files."""
    files: list[Path] = []
    sources, named = modelfile.all("from"), None
    for command in sources:
        with _blaming(command):
            target = expand(command.value, path.parent)
            found = files_at(target)
            if found and os.path.realpath(target) == os.path.realpath(path):
                raise OllamaError(400, "unknown type", hint=Remark("sources.from-itself"))
        files += found or ()
        named = named if found else command

    with _blaming(named or sources[0]):
        draft = _by_name(named, path.parent, store) if named else from_files(files)
    if draft.provenance.kind != "unknown":
        for command in (*modelfile.all("draft")[-1:], *modelfile.all("adapter")[-1:]):
            with _blaming(command):
                _add_extra_weights(draft, command, expand(command.value, path.parent), files)
    return draft


def _by_name(command: Command, folder: Path, store: StrPath | None) -> Draft:
    name = command.value
    if draft := open_name(name, store, as_base=True):
        return draft
    if parse_name(name) is None or name.lower().endswith(".gguf"):
        return unknown_base(command, Remark("sources.from-no-file", path=str(expand(name, folder))))
    if near := near_installed(name, store):
        return unknown_base(command, Remark("sources.from-near", name=name, names=", ".join(near)))
    return unknown_base(command, Remark("sources.from-not-installed", name=name))


def _add_extra_weights(draft: Draft, command: Command, path: Path, base_files: list[Path]) -> None:
    """An adapter or a draft model leaves prompts alone, but Ollama must be able to read it."""
    files = files_at(path)
    if files is None:
        raise OllamaError(400, f"stat {path}: no such file or directory", hint=Remark("sources.relative-paths"))
    if command.keyword == "draft" and set(map(os.path.realpath, files)) <= set(map(os.path.realpath, base_files)):
        raise OllamaError(400, f"DRAFT must not reference the same local path as FROM: {path}")
    if any(file.suffix == ".safetensors" for file in files):
        return
    require_ggufs(files)
    if command.keyword == "adapter" and len(files) > 1:
        raise OllamaError(400, "only one adapter is currently supported")
    for header in map(read_complete, files):
        is_plain = gguf_facts.role(header) == "adapter" and not header.text(gguf_facts.CHAT_TEMPLATE)
        if command.keyword == "adapter" and not is_plain:
            reason = Remark("sources.odd-adapter", path=header.path)
            draft.decline(Decline(reason, Remark("sources.open-by-name"), position=command.position))


@contextlib.contextmanager
def _blaming(command: Command) -> Iterator[None]:
    try:
        yield
    except PromptglassError as error:
        error.position = error.position or command.position
        raise
