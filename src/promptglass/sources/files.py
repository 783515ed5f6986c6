"""A source's file, to its text."""

from __future__ import annotations

import codecs
import json
import os
import re
from pathlib import Path
from typing import Any, TypeAlias

from promptglass import limits
from promptglass.errors import InputError
from promptglass.reading import read_all, read_file, unreadable
from promptglass.remarks import Remark
from promptglass.sources.kinds import Kind, kind_of

StrPath: TypeAlias = str | os.PathLike[str]

MODELFILE = "Modelfile"
TOKENIZER_CONFIG = "tokenizer_config.json"
TEMPLATE_FILE = "chat_template.jinja"

TOKENIZER_CONFIG_SIZE = 32 * limits.MIB
"""Some list a hundred thousand added tokens."""

_JINJA_SUFFIXES = (".jinja", ".jinja2", ".j2")
_GGUF_START = rb"GGUF[\0-\x08]"


def read_bytes(path: StrPath) -> bytes:
    return read_file(Path(path), _size_limit(path))


def _size_limit(path: StrPath) -> int:
    return TOKENIZER_CONFIG_SIZE if Path(path).name == TOKENIZER_CONFIG else limits.SOURCE_SIZE


def starts_as_gguf(data: bytes) -> bool:
    return bool(re.match(_GGUF_START, data))


def read_source(path: Path) -> str | None:
    """A file's text; None for one that holds weights, or is named as if it did. A pipe is read only once."""
    try:
        with path.open("rb") as file:
            start = file.peek()
            if path.suffix.lower() in (".gguf", ".safetensors") or starts_as_gguf(start):
                return None
            if b"\0" in start and json.detect_encoding(start).startswith("utf-8") and not _is_modelfile(start, path):
                raise InputError(Remark("sources.not-text", path=str(path)))
            data = read_all(file, str(path), _size_limit(path))
    except OSError as error:
        raise unreadable(path, error) from None
    return decode_text(data, str(path))


def read_text(path: StrPath) -> str:
    return decode_text(read_bytes(path), os.fspath(path))


def decode_text(data: bytes, name: str) -> str:
    """A Modelfile as Ollama decodes it; any other source from UTF-8, UTF-16 or UTF-32. Line ends stay as they are."""
    if data.isascii() and b"\0" not in data:
        return data.decode()
    if _is_modelfile(data, name):
        return _decode_modelfile(data)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if b"\0" not in data:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(Remark("sources.not-utf8", path=name, line=line)) from None
        raise InputError(Remark("sources.not-text", path=name)) from None
    if "\0" in text:
        raise InputError(Remark("sources.not-text", path=name))
    return text


def kind_of_file(path: StrPath, text: str) -> Kind:
    """Whatever it holds, `ollama create` reads a file named Modelfile as one.

    An extension only breaks a tie, since `ollama show --template` prints either kind of template.
    """
    file = Path(path)
    return "modelfile" if file.name == MODELFILE else kind_of(text, likely_jinja=file.suffix in _JINJA_SUFFIXES)


def _is_modelfile(data: bytes, path: StrPath) -> bool:
    return kind_of_file(path, data.decode(json.detect_encoding(data), "replace")) == "modelfile"


def _decode_modelfile(data: bytes) -> str:
    """Ollama heeds a byte order mark, takes all else for UTF-8, and puts U+FFFD for what does not decode."""
    if data.startswith(codecs.BOM_UTF8):
        # Only here does each stray byte become a character of its own.
        return re.sub("[\udc80-\udcff]", "\ufffd", data.decode("utf-8-sig", "surrogateescape"))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        odd = len(data) % 2
        text = data[: len(data) - odd].decode("utf-16", "surrogatepass")
        return re.sub("[\ud800-\udfff][\udc00-\udfff]?", "\ufffd", text) + "\ufffd" * odd
    return data.decode("utf-8", "replace")


def parse_json_object(content: str | bytes, name: str) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(Remark("sources.not-json", path=name, cause=str(error))) from None
    if not isinstance(value, dict):
        raise InputError(Remark("sources.not-an-object", path=name))
    return value
