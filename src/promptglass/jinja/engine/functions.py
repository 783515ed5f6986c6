"""The functions that a template calls by name."""

from __future__ import annotations

import datetime
import re
from functools import partial
from typing import Any

from promptglass.jinja.engine.printing import to_json
from promptglass.jinja.engine.state import STATE, Failure, Unknown, nested, pay_for_list
from promptglass.jinja.engine.text import decode
from promptglass.jinja.engine.values import Function, Namespace, as_integer, as_key, expect
from promptglass.remarks import Remark

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_SHORTHANDS = {"F": "%Y-%m-%d", "T": "%H:%M:%S", "X": "%H:%M:%S", "R": "%H:%M", "D": "%m/%d/%y", "x": "%m/%d/%y"}
_SHORTHANDS |= {"c": "%a %b %e %H:%M:%S %Y", "r": "%I:%M:%S %p", "h": "%b"}
_LONGEST_TIME = 99
_NOTHING: dict[Any, Any] = {}


def format_time(moment: datetime.datetime, pattern: str) -> str:
    """C's strftime in the C locale, whatever this machine's locale and system."""
    month, day = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    words = {"B": month, "b": month[:3], "A": day, "a": day[:3], "p": "AM" if moment.hour < 12 else "PM"}
    words |= {"e": f"{moment.day:2}", "n": "\n", "t": "\t", "%": "%"}

    def expand(match: re.Match[str]) -> str:
        unpadded, letter = match.groups()
        if letter in _SHORTHANDS and not unpadded:
            return format_time(moment, _SHORTHANDS[letter])
        if letter in words:
            return words[letter].lstrip(" ") if unpadded else words[letter]
        if not letter or letter not in "dHIjmMSuUVwWyYG":
            raise Unknown(f"strftime_now('{decode(match[0])}')")
        digits = moment.strftime(f"%{letter}")
        return str(int(digits)) if unpadded else digits

    return re.sub("%(-?)(.?)", expand, pattern)


def _strftime_now(pattern: Any, /) -> str:
    expect("strftime_now", "String", pattern)
    text = format_time(STATE.get().moment, pattern[: 4 * _LONGEST_TIME].partition("\0")[0])
    if not 0 < len(text) <= _LONGEST_TIME:
        raise Failure("strftime_now: failed to format time")
    return text


def _raise_exception(message: Any, /, *_: Any) -> None:
    expect("raise_exception", "String", message)
    raise Failure(f"Jinja Exception: {message}", Remark("jinja.raised", message=decode(message)))


def _range(first: Any, /, *others: Any) -> list[int]:
    expect("range", "Integer", first)
    bounds = [as_integer(bound) for bound in (first, *others)]
    if bounds[2:] == [0]:
        raise Failure("range() step argument must not be zero")
    numbers = range(*bounds)
    # len() of a range overflows where C's integers are 32 bits wide.
    pay_for_list(numbers.index(numbers[-1]) + 1 if numbers else 0)
    return list(numbers)


def _object(kind: type[dict[Any, Any]], start: Any = _NOTHING, /, **members: Any) -> dict[Any, Any]:
    if isinstance(start, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in start):
        start = {as_key(key): value for key, value in start}
    elif not isinstance(start, dict):
        raise Unknown("dict(…)")
    return kind({key: nested(value) for key, value in (start | members).items()})


FUNCTIONS = {
    function.name: function
    for function in (
        Function("dict", partial(_object, dict)),
        Function("namespace", partial(_object, Namespace)),
        Function("raise_exception", _raise_exception),
        Function("range", _range),
        Function("strftime_now", _strftime_now),
        Function("tojson", to_json),
    )
}
