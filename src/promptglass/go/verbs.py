"""printf's verbs, flags, widths and precisions on numbers and strings."""

from __future__ import annotations

import re

from promptglass.go.floats import format_float
from promptglass.go.strings import is_print, quote, quote_char, to_bytes, to_char

_BASES = {"v": "d", "d": "d", "b": "b", "o": "o", "O": "o", "x": "x", "X": "X"}


class Spec:
    """One directive, such as `%-8.3f`."""

    __slots__ = ("go_syntax", "minus", "named", "plus", "precision", "sharp", "space", "verb", "width", "zero")

    def __init__(self, verb: str, flags: str = "", width: int = 0, precision: int | None = None) -> None:
        general = verb in "vw"
        self.verb = verb
        self.width = width
        self.precision = precision
        self.go_syntax = general and "#" in flags
        self.named = general and ("+" in flags or self.go_syntax)
        self.sharp = "#" in flags and not general
        self.plus = "+" in flags and not general
        self.minus = "-" in flags
        self.space = " " in flags
        self.zero = "0" in flags and not self.minus

    def pad(self, text: str, *, zeros: bool = True) -> str:
        if self.minus:
            return text.ljust(self.width)
        return text.rjust(self.width, "0" if self.zero and zeros else " ")

    def sign(self, negative: bool) -> str:
        return "-" if negative else "+" if self.plus else " " if self.space else ""


# Each function below gives None for a verb that does not suit its kind of value.


def format_string(text: str, verb: str, spec: Spec) -> str | None:
    if verb in "xX":
        return spec.pad(_hex_dump(to_bytes(text)[: spec.precision], verb, spec))
    if verb not in "vsq":
        return None
    text = text[: spec.precision]
    if verb == "q" or (verb == "v" and spec.go_syntax):
        backquoted = spec.sharp and not re.search("[`\0-\x08\n-\x1f\x7f\ufeff\ud800-\udfff]", text)
        text = f"`{text}`" if backquoted else quote(text, ascii_only=spec.plus)
    return spec.pad(text)


def _hex_dump(data: bytes, verb: str, spec: Spec) -> str:
    prefix = "0x" if spec.sharp and data else ""
    text = prefix + (data.hex(" ").replace(" ", " " + prefix) if spec.space else data.hex())
    return text.upper() if verb == "X" else text


def format_integer(number: int, verb: str, spec: Spec) -> str | None:
    if verb in _BASES:
        return format_digits(number, verb, spec, spec.sharp)
    char = to_char(number)
    if verb == "c":
        return spec.pad(char)
    if verb == "q":
        return spec.pad(quote_char(char, ascii_only=spec.plus))
    if verb == "U":
        shown = f" '{char}'" if spec.sharp and ord(char) == number and is_print(char) else ""
        digits = f"{number % 2**64:04X}".zfill(spec.precision or 0)
        return spec.pad(f"U+{digits}{shown}", zeros=False)
    return None


def format_digits(number: int, verb: str, spec: Spec, prefixed: bool) -> str:
    if spec.precision == 0 and number == 0:
        return " " * spec.width
    sign, digits = spec.sign(number < 0), format(abs(number), _BASES[verb])
    if spec.precision is not None:
        digits = digits.zfill(spec.precision)
    elif spec.zero:
        digits = digits.zfill(spec.width - len(sign))
    if prefixed and verb in "bxX":
        digits = f"0{verb}{digits}"
    elif prefixed and verb in "oO" and digits[0] != "0":
        digits = "0" + digits
    return spec.pad(sign + ("0o" if verb == "O" else "") + digits, zeros=False)


def format_number(number: float, verb: str, spec: Spec) -> str | None:
    if verb not in "vbgGxXfFeE":
        return None
    verb = {"v": "g", "F": "f"}.get(verb, verb)
    precision = 6 if spec.precision is None and verb in "feE" else spec.precision
    text = format_float(number, verb, precision)
    sign, text = spec.sign(text[0] == "-"), text.lstrip("-")
    if spec.sharp and verb != "b":
        text = _with_point(text, verb, precision)
    return sign + text.zfill(spec.width - len(sign)) if spec.zero else spec.pad(sign + text)


def _with_point(text: str, verb: str, precision: int | None) -> str:
    """The `#` flag: always a decimal point, and for some verbs the trailing zeros too."""
    mark = "p" if verb in "xX" else "e"
    cut = len(text.lower().partition(mark)[0])
    mantissa, exponent = text[:cut], text[cut:]
    wanted = (6 if precision is None else precision) if verb in "gGx" else 0
    significant = 1 if mantissa == "0" else len(mantissa.replace(".", "").lstrip("0"))
    return mantissa + ("" if "." in mantissa else ".") + "0" * (wanted - significant) + exponent
