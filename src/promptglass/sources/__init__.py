"""Opening a model from a Modelfile, a GGUF, the local store, or a template by itself.

Each reader is imported only when its kind of source turns up, so that the CLI starts quickly.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from promptglass.errors import InputError
from promptglass.remarks import Remark
from promptglass.sources.files import StrPath, decode_text, read_text
from promptglass.sources.kinds import kind_of

if TYPE_CHECKING:
    from promptglass.ollama.model import Model

__all__ = ["decode_text", "editable", "from_text", "installed_models", "kind_of", "load", "load_piped", "read_text"]


def load(path_or_name: StrPath, *, store: StrPath | None = None, **overrides: Any) -> Model:
    """Open a file, a folder or an installed model.

    `overrides` are fields of `Model`, and replace those of the source. `store` is the one folder to search for
    installed models. Raises OllamaError where `ollama create` would refuse, and InputError for what cannot be read.
    """
    from promptglass.sources.opening import TextFile, draft_of, open_source

    if not isinstance(path_or_name, str | os.PathLike):
        raise _wrong_type("path_or_name", path_or_name)
    opened = open_source(path_or_name, store)
    return (draft_of(opened, store) if isinstance(opened, TextFile) else opened).build(overrides)


def from_text(text: str, *, base: Model | None = None, **overrides: Any) -> Model:
    """Open the text of a Modelfile, a Go or Jinja template, or a tokenizer_config.json, touching no file.

    `base` is the model that the text is laid over: it stands for whatever a Modelfile's FROM names.
    """
    from promptglass.ollama.arguments import require
    from promptglass.ollama.model import Model
    from promptglass.sources.draft import Draft
    from promptglass.sources.texts import draft_of_text

    if not isinstance(text, str):
        raise _wrong_type("text", text)
    require(Model, base=base)
    return draft_of_text(text, Draft.of(base) if base else None).build(overrides)


def load_piped(text: str, name: str, **overrides: Any) -> Model:
    """Open text that came through the pipe `name`. A Modelfile's FROM is followed, from the current folder."""
    if kind_of(text) != "modelfile":
        return from_text(text, **overrides)
    from pathlib import Path

    from promptglass.sources.opening import draft_of_modelfile

    return draft_of_modelfile(text, name, Path(Path(name).name), None).build(overrides)


def editable(path_or_name: StrPath, *, store: StrPath | None = None) -> tuple[str, Model | None]:
    """A source as a text to edit and a base, such that `from_text(text, base=base)` renders as `load` does.

    Faults in the text are left for `from_text` to raise.
    """
    from promptglass.sources.editing import split_source

    return split_source(path_or_name, store)


def installed_models(store: StrPath | None = None) -> list[str]:
    """The names that `load` can open, sorted, as `ollama list` spells them."""
    from promptglass.sources.store import all_installed

    return [model.name.short for model in all_installed(store)]


def _wrong_type(name: str, value: object) -> InputError:
    return InputError(Remark("model.wrong-argument", name=name, wanted="str", found=type(value).__name__))
