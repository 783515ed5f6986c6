"""A caller's arguments are checked as they come in, so that a wrong type is named and not met deep inside."""

from __future__ import annotations

import datetime
from typing import Any

from promptglass.errors import InputError
from promptglass.remarks import Remark


def require(kind: type, **arguments: Any) -> None:
    """Each must be None or a `kind`."""
    for name, value in arguments.items():
        if value is not None and not isinstance(value, kind):
            raise InputError(
                Remark("model.wrong-argument", name=name, wanted=kind.__name__, found=type(value).__name__)
            )


def moment_of(now: datetime.date) -> datetime.datetime:
    require(datetime.date, now=now)
    return now if isinstance(now, datetime.datetime) else datetime.datetime(now.year, now.month, now.day)
