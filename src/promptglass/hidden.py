"""Characters that a terminal would act on, or that a reader would not see."""

from __future__ import annotations

import json
import re

# The inside of a character class: controls other than tab and newline, bidirectional controls, lone surrogates,
# and characters that print as nothing.
HIDDEN = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb"
    r"\U000e0000-\U000e007f"
)


def escape_in_json(text: str) -> str:
    """JSON text with the same meaning and no hidden character, given that those stand only inside its strings."""
    if text.isascii() and "\x7f" not in text:
        return text
    return re.sub(f"[{HIDDEN}]", lambda found: json.dumps(found[0])[1:-1], text)
