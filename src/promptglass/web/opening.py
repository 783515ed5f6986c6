"""A source or a dropped file, as values for the page's fields."""

from __future__ import annotations

import base64
import hashlib
import pickle
from pathlib import Path
from typing import Any

from promptglass import Model, limits
from promptglass.request.body import body_text
from promptglass.sources import editable
from promptglass.sources.files import read_source
from promptglass.web.forms import whole_body
from promptglass.web.outline import outline_of


def describe_source(text: str, base: Model | None, name: str) -> dict[str, Any]:
    """The base travels pickled, since only that is sure to carry all that bears on a prompt."""
    if base is None:
        return {"patch": {"template": text}, "base": None}
    content = pickle.dumps(base, protocol=5)
    patch = {
        "chatTemplate": base.chat_template or "",
        "baseId": hashlib.sha256(content).hexdigest(),
        "baseName": name,
        "baseOutline": outline_of(base),
    }
    return {"patch": patch | ({"template": text} if text else {}), "base": base64.b64encode(content).decode()}


def restore_base(content: str) -> Model:
    """`content` comes from the page's own engine or its own server, never from a link or a user's file."""
    base: Model = pickle.loads(base64.b64decode(content))
    return base


def open_file(path: Path) -> dict[str, Any]:
    if path.suffix.lower() == ".json" and path.stat().st_size <= limits.REQUEST_SIZE:
        text = body_text(path.read_bytes())[0]
        if text.lstrip().startswith("[") or '"messages"' in text or '"prompt"' in text:
            return {"patch": whole_body(text), "base": None}
    source = read_source(path)
    # A Modelfile's FROM is not followed: a browser is given one file, and not the folder around it.
    return describe_source(*(editable(path) if source is None else (source, None)), path.name)
