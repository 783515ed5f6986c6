"""Go's strings, which are bytes. A byte that is not part of valid UTF-8 is held as a surrogate escape."""

from __future__ import annotations

from collections.abc import Sequence

from promptglass.go.printable import is_print as is_print

SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
"""What unicode.IsSpace accepts, for `str.strip`."""

REPLACEMENT = "\ufffd"
ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_ESCAPED = {char: f"\\{letter}" for letter, char in ESCAPES.items()}


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(to_bytes(text))


def is_valid(text: str) -> bool:
    """Whether the text has no stray byte."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return False
    return True


def join(parts: Sequence[str]) -> str:
    """Concatenate as bytes: stray ones may make a character where two parts meet."""
    text = "".join(parts)
    if not text.isascii():
        for part in parts:
            if "\udc80" <= part[:1] <= "\udcbf":
                return rejoin(text)
    return text


def rejoin(text: str) -> str:
    """Make characters of stray bytes that have come to stand next to their fellows."""
    return text if is_valid(text) else from_bytes(to_bytes(text))


def replace_invalid(text: str, replacement: str = REPLACEMENT) -> str:
    """Replace each stray byte, as Go does when it writes JSON."""
    return text if is_valid(text) else text.translate(dict.fromkeys(range(0xD800, 0xE000), replacement))


def to_lower(text: str) -> str:
    """strings.ToLower, which maps one character at a time and knows no final sigma."""
    return text.lower() if text.isascii() else text.replace("İ", "i").replace("Σ", "σ").lower()


def to_char(code: int) -> str:
    """The character of a rune; U+FFFD where there is none."""
    return chr(code) if 0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else REPLACEMENT


def quote(text: str, *, ascii_only: bool = False) -> str:
    """strconv.Quote, the `%q` of a string."""
    return _quoted(text, '"', ascii_only)


def quote_char(char: str, *, ascii_only: bool = False) -> str:
    """strconv.QuoteRune, the `%q` of a rune."""
    return _quoted(char, "'", ascii_only)


def _quoted(text: str, mark: str, ascii_only: bool) -> str:
    return mark + text.translate({ord(char): _escape(char, mark, ascii_only) for char in set(text)}) + mark


def _escape(char: str, mark: str, ascii_only: bool) -> str:
    code = ord(char)
    if char == mark:
        return "\\" + mark
    if char in _ESCAPED:
        return _ESCAPED[char]
    if is_print(char) and (code < 0x80 or not ascii_only):
        return char
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
