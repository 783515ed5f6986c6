"""A GGUF's header, read without touching the weights. Arrays stay as bytes until they are asked for."""

from __future__ import annotations

import contextlib
import math
import os
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from promptglass.errors import InputError, LimitError
from promptglass.limits import MIB
from promptglass.reading import unreadable
from promptglass.remarks import Remark

MAGIC = b"GGUF"

HEADER_SIZE = 128 * MIB
STRING_SIZE = 16 * MIB
ARRAY_ITEMS = 4_000_000
"""In one array of numbers; and over all the arrays of strings, since each string costs time to pass."""
KEYS = 65_536
TENSORS = 65_536

_VERSIONS = (2, 3)
_DIMENSIONS = 4
_ALIGNMENT = 32
_STRING, _ARRAY = 8, 9
_FORMATS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_READ_AHEAD = MIB
_STRINGS_PER_PAGE = 1024
_length_at = struct.Struct("<Q").unpack_from


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    type: int
    offset: int
    """From `Header.data_start`."""


class _Numbers(NamedTuple):
    format: str
    length: int
    data: bytes

    def decode(self) -> list[Any]:
        return list(struct.unpack(f"<{self.length}{self.format}", self.data))


class _Strings(NamedTuple):
    length: int
    pages: list[bytes]
    """`_STRINGS_PER_PAGE` strings each, so that one string is found without passing all those before it."""

    def decode(self) -> list[str]:
        return [text for page in self.pages for text in _decode_page(page)]


def _decode_page(page: bytes) -> list[str]:
    texts, end, size = [], 0, len(page)
    while end < size:
        start = end + 8
        end = start + _length_at(page, end)[0]
        texts.append(page[start:end].decode("utf-8", "surrogateescape"))
    return texts


class Header(Mapping[str, Any]):
    """A GGUF's keys and values, and its list of tensors. It needs the file no more, and pickles.

    An array is decoded to a new list at each look-up. Bytes that are not UTF-8 become `surrogateescape` characters.
    """

    def __init__(self, path: str, size: int, values: dict[str, Any], tensors: list[Tensor], data_start: int) -> None:
        self.path = path
        self.file_size = size
        self.tensors = tensors
        self.data_start = data_start
        self._values = values

    def __getitem__(self, key: str) -> Any:
        value = self._values[key]
        return value.decode() if isinstance(value, _Numbers | _Strings) else value

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"<Header of {self.path}>"

    def text(self, key: str) -> str:
        """The string under `key`; empty if there is none, or a value of another type."""
        value = self._values.get(key)
        return value if isinstance(value, str) else ""

    def integer(self, key: str) -> int | None:
        value = self._values.get(key)
        return value if type(value) is int else None

    def string_at(self, key: str, index: int) -> str | None:
        """One item of an array of strings, without decoding the rest."""
        value = self._values.get(key)
        if not isinstance(value, _Strings) or not 0 <= index < value.length:
            return None
        page, place = divmod(index, _STRINGS_PER_PAGE)
        return _decode_page(value.pages[page])[place]

    def array_length(self, key: str) -> int:
        value = self._values.get(key)
        return value.length if isinstance(value, _Numbers | _Strings) else 0

    @property
    def parameter_count(self) -> int:
        return sum(math.prod(tensor.shape) for tensor in self.tensors)


def read_header(path: str | os.PathLike[str]) -> Header:
    """Raises InputError for a file that is unreadable, foreign, damaged or cut off inside its header."""
    with _opened(path) as file:
        if reason := _why_foreign(file, os.fspath(path)):
            raise InputError(reason)
        return _Reader(file, os.fspath(path)).header()


def why_foreign(path: str | os.PathLike[str]) -> Remark | None:
    """None if the file starts as a GGUF does."""
    with _opened(path) as file:
        return _why_foreign(file, os.fspath(path))


@contextlib.contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    try:
        with Path(path).open("rb") as file:
            yield file
    except OSError as error:
        raise unreadable(path, error) from None


def _why_foreign(file: BinaryIO, path: str) -> Remark | None:
    """Names what is often found under a GGUF's name."""
    if not file.seekable():
        return Remark("gguf.piped", path=path)
    file.seek(0)
    start = file.read(64)
    if start.startswith(MAGIC):
        return None
    if start.startswith(b"version https://git-lfs"):
        return Remark("gguf.lfs-pointer", path=path)
    if start.lstrip().lower().startswith((b"<!doctype", b"<html")):
        return Remark("gguf.web-page", path=path)
    if start.startswith((b"lmgg", b"fmgg", b"tjgg", b"algg")):
        return Remark("gguf.ggml", path=path)
    if start[8:10] == b'{"':
        return Remark("gguf.safetensors", path=path)
    return Remark("gguf.foreign", path=path)


class _Reader:
    """Reads forward through a buffer that holds the file from its start."""

    def __init__(self, file: BinaryIO, path: str) -> None:
        self.file = file
        self.path = path
        self.size = file.seek(0, os.SEEK_END)
        file.seek(0)
        self.buffer = bytearray()
        self.at = 0
        self.strings_seen = 0

    def header(self) -> Header:
        version, tensor_count, key_count = self.unpack("4xIQQ")
        if version not in _VERSIONS:
            if version.to_bytes(4, "little") in [known.to_bytes(4, "big") for known in _VERSIONS]:
                raise InputError(Remark("gguf.big-endian", path=self.path))
            raise InputError(Remark("gguf.version", path=self.path, version=version))
        self.limit(key_count, KEYS, Remark("gguf.keys"))
        self.limit(tensor_count, TENSORS, Remark("gguf.tensors"))

        values: dict[str, Any] = {}
        for _ in range(key_count):
            key = self.string()
            if key in values:
                raise self.damaged(Remark("gguf.repeated-key", key=key[:80]))
            values[key] = self.value(*self.unpack("I"))
        tensors = [self.tensor() for _ in range(tensor_count)]

        alignment = values.get("general.alignment", _ALIGNMENT)
        if type(alignment) is not int or alignment <= 0:
            raise self.damaged(Remark("gguf.alignment"))
        return Header(self.path, self.size, values, tensors, self.at + -self.at % alignment)

    def tensor(self) -> Tensor:
        name = self.string()
        (dimensions,) = self.unpack("I")
        if dimensions > _DIMENSIONS:
            raise self.damaged(Remark("gguf.dimensions", count=dimensions))
        *shape, kind, offset = self.unpack(f"{dimensions}QIQ")
        return Tensor(name, tuple(shape), kind, offset)

    def value(self, kind: int) -> Any:
        if kind == _STRING:
            return self.string()
        if kind != _ARRAY:
            return self.unpack(self.format(kind))[0]
        kind, count = self.unpack("IQ")
        if kind == _STRING:
            return self.strings(count)
        format = self.format(kind)
        self.expect(self.at + count)
        self.limit(count, ARRAY_ITEMS, Remark("gguf.numbers"))
        return _Numbers(format, count, self.take(count * struct.calcsize(format)))

    def format(self, kind: int) -> str:
        if kind not in _FORMATS:
            raise self.damaged(Remark("gguf.value-type", type=kind))
        return _FORMATS[kind]

    def string(self) -> str:
        (length,) = self.unpack("Q")
        self.expect(self.at + length)
        self.limit(length, STRING_SIZE, Remark("gguf.string-bytes"))
        return self.take(length).decode("utf-8", "surrogateescape")

    def strings(self, count: int) -> _Strings:
        self.expect(self.at + 8 * count)
        self.strings_seen += count
        self.limit(self.strings_seen, ARRAY_ITEMS, Remark("gguf.strings"))
        sizes = [min(_STRINGS_PER_PAGE, left) for left in range(count, 0, -_STRINGS_PER_PAGE)]
        return _Strings(count, [self.take(self.end_of_strings(size) - self.at) for size in sizes])

    def end_of_strings(self, count: int) -> int:
        # Nearly all the time of opening a model is spent here, so the loop checks nothing: it fails, and resumes.
        buffer, at, length_at, done = self.buffer, self.at, _length_at, 0
        while True:
            try:
                for done in range(done, count):  # noqa: B007, B020
                    at += length_at(buffer, at)[0] + 8
            except (struct.error, OverflowError):
                self.fill(at + 8)
            else:
                return at

    def unpack(self, format: str) -> tuple[Any, ...]:
        return struct.unpack("<" + format, self.take(struct.calcsize("<" + format)))

    def take(self, count: int) -> bytes:
        start, end = self.at, self.at + count
        self.fill(end)
        self.at = end
        return bytes(self.buffer[start:end])

    def fill(self, end: int) -> None:
        if end > len(self.buffer):
            self.expect(end)
            self.limit(end, HEADER_SIZE, Remark("gguf.header-bytes"))
            self.buffer += self.file.read(end - len(self.buffer) + _READ_AHEAD)
            # The file may have shrunk since it was measured.
            if end > len(self.buffer):
                self.size = len(self.buffer)
                self.expect(end)

    def expect(self, end: int) -> None:
        if end > self.size:
            raise InputError(Remark("gguf.cut-off", path=self.path, size=self.size), hint=Remark("gguf.download-again"))

    def limit(self, count: int, limit: int, what: Remark) -> None:
        if count > limit:
            raise LimitError(Remark("gguf.limit", path=self.path, count=count, what=what, limit=limit))

    def damaged(self, fault: Remark) -> InputError:
        return InputError(Remark("gguf.damaged", path=self.path, offset=self.at, fault=fault))
