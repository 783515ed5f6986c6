"""A source that is no file: an installed model's name, or a slip."""

from __future__ import annotations

import os
from pathlib import Path

from promptglass.errors import InputError
from promptglass.ollama.names import parse_name
from promptglass.ollama.provenance import Decline
from promptglass.remarks import Remark
from promptglass.sources.draft import Draft
from promptglass.sources.files import StrPath
from promptglass.sources.store import describe_search, find_installed, near_installed, split_location
from promptglass.spelling import near_words


def open_name(text: str, store: StrPath | None, *, as_base: bool = False) -> Draft | None:
    name, in_cloud = split_location(text)
    if in_cloud:
        draft = Draft("installed")
        draft.decline(Decline(Remark("sources.cloud", name=name)))
        return draft
    installed = find_installed(name, store)
    if installed is None:
        return None
    from promptglass.sources.installed import open_installed

    draft = open_installed(installed, as_base=as_base)
    if not as_base:
        # Ollama's errors quote the name as it was sent, and its rules read it as it is stored.
        draft.fields["name"] = name if parse_name(name) == installed.name else installed.name.short
    return draft


def unknown_source(text: str, store: StrPath | None) -> InputError:
    near = [*near_installed(text, store), *_near_files(Path(text))]
    hint = Remark("sources.near", names=", ".join(near)) if near else parse_name(text) and describe_search(store)
    return InputError(Remark("sources.not-found", name=text), hint=hint or None)


def _near_files(path: Path) -> list[str]:
    try:
        return [str(path.with_name(name)) for name in near_words(path.name, os.listdir(path.parent))]  # noqa: PTH208
    except (OSError, ValueError):
        return []
