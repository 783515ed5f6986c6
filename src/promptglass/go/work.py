"""Bounds on what a template may cost."""

from __future__ import annotations

from promptglass.errors import LimitError
from promptglass.limits import MIB, OUTPUT_SIZE
from promptglass.remarks import Remark


def check_size(characters: int) -> None:
    if characters > OUTPUT_SIZE:
        raise LimitError(Remark("go.too-long", mebibytes=OUTPUT_SIZE // MIB))
