"""Our own sentences (notes, hints, reasons), kept as an id with arguments so that they can be translated."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any

LANGUAGES = ("en", "fr", "ja", "pt-BR", "vi")


@functools.cache
def _catalogue(language: str, area: str) -> dict[str, str]:
    if language not in LANGUAGES:
        raise ValueError(f"no language {language!r}: choose from {', '.join(LANGUAGES)}")
    path = Path(__file__).parent / "locales" / language / f"{area}.json"
    sentences: dict[str, str] = json.loads(path.read_bytes())
    return sentences


class Remark:
    """One sentence. The id `area.key` names the entry `key` of `locales/<language>/<area>.json`."""

    __slots__ = ("args", "id")

    def __init__(self, id: str, /, **args: str | int | Remark) -> None:
        self.id = id
        self.args = args

    def text(self, language: str = "en") -> str:
        area, _, key = self.id.partition(".")
        words = {name: arg.text(language) if isinstance(arg, Remark) else arg for name, arg in self.args.items()}
        return _catalogue(language, area)[key].format_map(words)

    def to_json(self, language: str = "en") -> dict[str, Any]:
        args = {name: arg.to_json(language) if isinstance(arg, Remark) else arg for name, arg in self.args.items()}
        return {"id": self.id, "args": args, "text": self.text(language)}

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"Remark({self.id!r}{''.join(f', {name}={arg!r}' for name, arg in self.args.items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Remark) and (self.id, self.args) == (other.id, other.args)

    def __hash__(self) -> int:
        return hash(self.id)
