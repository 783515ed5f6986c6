"""The two output streams. All that commands print goes through `out` or `err`, which keep it safe for a terminal.

A pipe or a file always gets UTF-8 with bare newlines, no colour and no wrapping, whatever the platform and locale.
"""

from __future__ import annotations

import errno
import io
import itertools
import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

import click

from promptglass.cli.text import Piece, Text, pieces, spelled, split_lines, visible, width, wrap
from promptglass.hidden import escape_in_json

STYLES: dict[str, dict[str, Any]] = {
    "strong": {"bold": True},
    "dim": {"dim": True},
    "ok": {"fg": "green", "bold": True},
    "error": {"fg": "red", "bold": True},
    "warning": {"fg": "yellow", "bold": True},
    "info": {"fg": "blue", "bold": True},
    "code": {"fg": "cyan"},
    "special": {"fg": "magenta", "bold": True},
    "control": {"fg": "yellow", "reverse": True},
    "cut": {"fg": "red", "strikethrough": True},
    "shaded": {"reverse": True},
    "removed": {"fg": "red"},
    "added": {"fg": "green"},
    "removed-part": {"fg": "red", "reverse": True},
    "added-part": {"fg": "green", "reverse": True},
}

# For a terminal whose encoding lacks our signs.
_ASCII_SIGNS = {
    **{ord(sign): plain for sign, plain in zip("·→↵│─…✓✗⟨⟩", ".>$|-~+x<>", strict=True)},
    **{ord(spelled(chr(code))): f"^{chr(code ^ 0x40)}" for code in (*range(0x20), 0x7F)},
}
_NARROWEST_COLUMN = 20
_GAP = "  "


class Stream:
    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def _file(self) -> TextIO:
        file: TextIO | None = getattr(sys, self._name)
        if file is None and self._name == "stdout":
            raise BrokenPipeError
        # With stderr closed, the results are still wanted.
        return file or io.TextIOWrapper(io.BytesIO())

    @property
    def is_terminal(self) -> bool:
        return self._file.isatty()

    @property
    def has_colour(self) -> bool:
        return self.is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    @property
    def columns(self) -> int | None:
        """The terminal's width; None for a pipe or a file."""
        if not self.is_terminal:
            return None
        try:
            return os.get_terminal_size(self._file.fileno()).columns or 80
        except OSError:
            return 80

    def exact(self, data: bytes) -> None:
        """Write bytes as they are. Never for a terminal."""
        file, rest = self._file, memoryview(data)
        try:
            # Under PYTHONUNBUFFERED one write may take only a part.
            while rest:
                rest = rest[file.buffer.write(rest) :]
            file.buffer.flush()
        except OSError as error:
            if error.errno == errno.EINVAL:  # How Windows reports a closed pipe.
                raise BrokenPipeError from None
            raise

    def write(self, *texts: Text) -> None:
        shown = visible(pieces(*texts))
        if not self.is_terminal:
            self.exact("".join(plain for plain, _ in shown).encode())
            return
        text = _painted(shown) if self.has_colour else "".join(plain for plain, _ in shown)
        encoding = self._file.encoding
        if not encoding.lower().startswith("utf"):
            text = text.translate(_ASCII_SIGNS).encode(encoding, "backslashreplace").decode(encoding)
        click.echo(text, nl=False, err=self._name == "stderr", color=True)

    def line(self, *texts: Text) -> None:
        self.write(*texts, "\n")

    def paragraph(self, *texts: Text, label: Text = "") -> None:
        """Prose, wrapped in a terminal; the lines after the first hang under the end of `label`."""
        indent = width(label)
        for number, line in enumerate(wrap(pieces(*texts), self._room(indent))):
            self.line(" " * indent if number else label, line)

    def table(self, rows: Iterable[Sequence[Text]], header: Sequence[str] = (), *, right: Sequence[int] = ()) -> None:
        """Aligned columns, the last of which wraps. `right` holds the indexes of columns of numbers."""
        table = [*([[(title, "strong") for title in header]] if header else []), *rows]
        widths = [max(map(width, column)) for column in itertools.zip_longest(*table, fillvalue="")]
        for row in table:
            cells: list[Piece] = []
            for index, cell in enumerate(row):
                padding = " " * (widths[index] - width(cell))
                if index < len(row) - 1:
                    cells += pieces(padding, cell, _GAP) if index in right else pieces(cell, padding, _GAP)
                elif index in right:
                    self.line(cells, padding, cell)
                else:
                    self.paragraph(cell, label=cells if width(cell) else _trimmed(cells))

    def json(self, value: Any) -> None:
        self.line(escape_in_json(json.dumps(value, indent=2, ensure_ascii=False)))

    def _room(self, indent: int) -> int | None:
        columns = self.columns
        return columns and max(columns - indent, _NARROWEST_COLUMN)


def _painted(shown: list[Piece]) -> str:
    """Each line is styled by itself, since a style left open at a line's end bleeds into the margin."""
    return "\n".join(
        "".join(click.style(plain, **STYLES[style]) if style and plain else plain for plain, style in line)
        for line in split_lines(shown)
    )


def _trimmed(cells: list[Piece]) -> list[Piece]:
    return list(itertools.dropwhile(lambda piece: not piece[0].strip(), reversed(cells)))[::-1]


out = Stream("stdout")
err = Stream("stderr")
