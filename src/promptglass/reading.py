"""Reading a file or a pipe whole, up to a limit."""

from __future__ import annotations

import os
from pathlib import Path
from typing import BinaryIO

from promptglass import limits
from promptglass.errors import InputError, LimitError
from promptglass.remarks import Remark


def unreadable(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(Remark("reading.unreadable", path=os.fspath(path), cause=error.strerror or str(error)))


def open_file(path: str | os.PathLike[str]) -> BinaryIO:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise unreadable(path, error) from None


def read_all(file: BinaryIO, name: str, limit: int) -> bytes:
    data = bytearray()
    # In pieces, since read(limit) would reserve all of the limit at once.
    while piece := file.read(limits.MIB):
        data += piece
        if len(data) > limit:
            raise LimitError(Remark("reading.too-large", path=name, limit=limit // limits.MIB))
    return bytes(data)


def read_file(path: Path, limit: int) -> bytes:
    with open_file(path) as file:
        return read_all(file, str(path), limit)
