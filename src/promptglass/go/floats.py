"""Floats as Go's strconv writes them."""

from __future__ import annotations

import math


def shortest(number: float, exponent_below: int, exponent_from: int) -> str:
    """The fewest digits that read back as `number`, with an exponent only where it is outside the given range."""
    mantissa, _, power = repr(abs(number)).partition("e")
    whole, _, fraction = mantissa.partition(".")
    sign = "-" if math.copysign(1, number) < 0 else ""
    digits = (whole + fraction).lstrip("0")
    point = len(digits) - len(fraction) + int(power or 0)
    digits = digits.rstrip("0")
    if not digits:
        return sign + "0"
    if not exponent_below <= point - 1 < exponent_from:
        return f"{sign}{digits[0]}{'.' if digits[1:] else ''}{digits[1:]}e{point - 1:+03d}"
    if point <= 0:
        return f"{sign}0.{'0' * -point}{digits}"
    return sign + (f"{digits[:point]}.{digits[point:]}" if digits[point:] else digits.ljust(point, "0"))


def format_float(number: float, verb: str, precision: int | None) -> str:
    """strconv.FormatFloat for a finite number; with no precision, as many digits as it takes."""
    if verb == "b":
        exponent = max(math.frexp(number)[1] - 53, -1074) if number else -1074
        return f"{math.ldexp(number, -exponent):.0f}p{exponent:+d}"
    if verb in "xX":
        text = _hexadecimal(number, precision)
    elif precision is None:
        text = shortest(number, -4, 6)
    else:
        text = format(number, f".{precision}{verb.lower()}")
    return text.upper() if verb.isupper() else text


def _hexadecimal(number: float, precision: int | None) -> str:
    fraction, exponent = math.frexp(abs(number))
    exponent -= bool(number)
    places = 13 if precision is None else min(precision, 13)
    scaled = round(math.ldexp(fraction, 1 + 4 * places))
    if scaled >> (4 * places) > 1:
        scaled, exponent = scaled >> 1, exponent + 1
    digits = f"{scaled:0{places + 1}x}"
    tail = digits[1:].rstrip("0") if precision is None else digits[1:].ljust(precision, "0")
    sign = "-" if math.copysign(1, number) < 0 else ""
    return f"{sign}0x{digits[0]}{'.' if tail else ''}{tail}p{exponent:+03d}"
