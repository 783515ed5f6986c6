"""The model that a Modelfile builds on: its FROM, followed to files or to an installed model."""

from __future__ import annotations

import contextlib
import functools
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
from promptglass.sources.store import find_installed, near_installed


class BaseFinder:
    """Ollama looks at each path as it meets the command, and reads the files only after the last command."""

    def __init__(self, modelfile: Modelfile, path: Path, store: StrPath | None) -> None:
        self._modelfile = modelfile
        self._path = path
        self._store = store
        self._files: list[Path] = []
        self._named: Command | None = None
        self._extras: dict[str, tuple[Command, list[Path]]] = {}

    def visit(self, command: Command) -> None:
        if command.keyword not in ("from", "adapter", "draft"):
            return
        with _blaming(command):
            target = self._expand(command.value)
            found = files_at(target)
            if command.keyword == "from":
                self._files += found or ()
                self._named = self._named if found else command
            elif found:
                if command.keyword == "draft" and _real(found) <= _real(self._files):
                    raise OllamaError(400, f"DRAFT must not reference the same local path as FROM: {target}")
                self._extras[command.keyword] = command, found
            elif self._is_at_hand:
                hint = Remark("sources.relative-paths")
                raise OllamaError(400, f"stat {target}: no such file or directory", hint=hint)

    def open(self) -> Draft:
        """A FROM that is no file is a model's name, and the last such name counts instead of all the files."""
        with _blaming(self._named or self._modelfile.all("from")[0]):
            if self._named:
                draft = self._by_name(self._named)
            elif _real([self._path]) <= _real(self._files):
                raise OllamaError(400, "unknown type", hint=Remark("sources.from-itself"))
            else:
                draft = from_files(self._files)
        for command, files in self._extras.values():
            with _blaming(command):
                _check_extra_weights(draft, command, files)
        return draft

    @functools.cached_property
    def _is_at_hand(self) -> bool:
        """One who has the Modelfile without its base lacks the adapter too, and can still try the TEMPLATE."""
        names = {command.value for command in self._modelfile.all("from")}
        return all(files_at(self._expand(name)) or find_installed(name, self._store) for name in names)

    def _by_name(self, command: Command) -> Draft:
        name = command.value
        if draft := open_name(name, self._store, as_base=True):
            return draft
        if parse_name(name) is None or name.lower().endswith(".gguf"):
            return unknown_base(command, Remark("sources.from-no-file", path=str(self._expand(name))))
        if near := near_installed(name, self._store):
            return unknown_base(command, Remark("sources.from-near", name=name, names=", ".join(near)))
        return unknown_base(command, Remark("sources.from-not-installed", name=name))

    def _expand(self, value: str) -> Path:
        return expand(value, self._path.parent)


def _check_extra_weights(draft: Draft, command: Command, files: list[Path]) -> None:
    """An adapter or a draft model leaves prompts alone, but Ollama must be able to read it."""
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


def _real(paths: list[Path]) -> set[str]:
    return {os.path.realpath(path) for path in paths}


@contextlib.contextmanager
def _blaming(command: Command) -> Iterator[None]:
    try:
        yield
    except PromptglassError as error:
        error.position = error.position or command.position
        raise
