"""From a path or a name to the draft of a model, by way of the reader for its kind."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from promptglass.errors import InputError
from promptglass.remarks import Remark
from promptglass.sources.draft import Draft
from promptglass.sources.files import (
    MODELFILE,
    TEMPLATE_FILE,
    TOKENIZER_CONFIG,
    StrPath,
    kind_of_file,
    read_source,
    read_text,
)
from promptglass.sources.kinds import Kind
from promptglass.sources.texts import from_template, from_tokenizer_config


class TextFile(NamedTuple):
    path: Path
    text: str

    @property
    def kind(self) -> Kind:
        return kind_of_file(self.path, self.text)


def open_source(source: StrPath, store: StrPath | None) -> TextFile | Draft:
    """As for FROM, a file goes before an installed model of the same name."""
    name = os.fspath(source)
    # os.path, unlike pathlib, answers no for a name that is too long or holds a NUL.
    if os.path.isdir(name):  # noqa: PTH112
        return _open_folder(name, store)
    if os.path.exists(name):  # noqa: PTH110
        return _open_file(Path(name))
    from promptglass.sources.names import open_name, unknown_source

    if draft := open_name(name, store):
        return draft
    raise unknown_source(name, store)


def draft_of(file: TextFile, store: StrPath | None) -> Draft:
    path, kind = str(file.path), file.kind
    if kind == "modelfile":
        return draft_of_modelfile(file.text, path, file.path, store)
    if kind == "tokenizer_config":
        beside = file.path.with_name(TEMPLATE_FILE)
        return from_tokenizer_config(file.text, path, (str(beside), read_text(beside)) if beside.is_file() else None)
    if not file.text:
        raise InputError(Remark("sources.empty", path=path))
    return from_template(file.text, kind, path)


def draft_of_modelfile(text: str, name: str, place: Path, store: StrPath | None) -> Draft:
    """Errors call it `name`, and its paths are read as if it stood at `place`."""
    from promptglass.sources.base import BaseFinder
    from promptglass.sources.create import create
    from promptglass.sources.modelfile import parse_modelfile

    modelfile = parse_modelfile(text, name)
    base = BaseFinder(modelfile, place, store)
    return create(modelfile, base.open, base.visit)


def _open_file(path: Path) -> TextFile | Draft:
    text = read_source(path)
    if text is not None:
        return TextFile(path, text)
    from promptglass.sources.defaults import add_architecture_defaults
    from promptglass.sources.gguf_files import open_gguf

    draft = open_gguf(path)
    add_architecture_defaults(draft)
    return draft


def _open_folder(name: str, store: StrPath | None) -> TextFile | Draft:
    from promptglass.sources.names import open_name

    folder = Path(name)
    if os.path.isfile(folder / MODELFILE):  # noqa: PTH113
        return _open_file(folder / MODELFILE)
    # A folder is often named after the model that was made from it.
    if draft := open_name(name, store):
        return draft
    ggufs = sorted(folder.glob("*.gguf"))
    candidates = [file for file in ggufs if "mmproj" not in file.name.lower() and _is_first_shard(file.name)]
    candidates = candidates or [*folder.glob(TOKENIZER_CONFIG)] or [*folder.glob(TEMPLATE_FILE)]
    if len(candidates) > 1:
        raise InputError(Remark("sources.several-models", path=name, names=", ".join(f.name for f in candidates[:8])))
    if not candidates:
        raise InputError(Remark("sources.no-source-in-folder", path=name))
    return _open_file(candidates[0])


def _is_first_shard(name: str) -> bool:
    return "-of-0" not in name or "-00001-of-" in name
