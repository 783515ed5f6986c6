"""Mechanical fixes as a unified diff of a file's own bytes."""

from __future__ import annotations

import codecs
import difflib
import io
import re
from collections.abc import Sequence

from promptglass.checks.finding import Edit, apply_edits


def patch(name: str, content: bytes, edits: Sequence[Edit]) -> bytes | None:
    """What `git apply` needs to make `edits` in the file `name`; None unless `content` is their text in UTF-8."""
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    text = edits[0].position.text
    if mark + text.encode(errors="replace") != content:
        return None
    before, after = (io.BytesIO(data).readlines() for data in (content, mark + apply_edits(text, edits).encode()))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, _header(f"a/{name}"), _header(f"b/{name}"))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _header(name: str) -> bytes:
    """A name with odd characters goes in quotes with octal escapes; a tab ends one that has spaces."""
    raw = name.encode(errors="surrogateescape")
    escaped = re.sub(rb'[^ -~]|["\\]', lambda odd: b"\\%03o" % odd[0][0], raw)
    return b'"%s"' % escaped if escaped != raw else raw + b"\t" * (b" " in raw)
