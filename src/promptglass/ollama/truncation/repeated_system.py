"""An oddity of Ollama's truncation, by which a Go template can get system messages twice.

Ollama collects the system messages from before the cut in a Go slice, and appends the kept messages to it for each
try. Merging the try's system messages changes the first one in place. If the kept messages found room in the
slice's spare capacity, that change stays, and the final prompt merges the others into it again.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from promptglass.remarks import Remark
from promptglass.request.types import Message
from promptglass.run import Run

# The capacities through which Go 1.26 grows a slice of 128-byte messages, up to where it takes whole pages.
_CAPACITIES = (1, 2, 4, 8, 17, 37, 75, 159, 320)
_MESSAGES_PER_PAGE = 64


def slice_capacity(length: int) -> int:
    capacity = next((size for size in _CAPACITIES if size >= length), _CAPACITIES[-1])
    while capacity < length:
        capacity += capacity // 4 + 192
        capacity += -capacity % _MESSAGES_PER_PAGE
    return capacity


def after_last_try(system: list[Message], kept: list[Message], run: Run) -> list[Message]:
    """The system messages from before the cut, as the try that fitted leaves them."""
    if len(system) + len(kept) > slice_capacity(len(system)):
        return system
    run.note(Remark("context.system-repeated"))
    merged = [*system, *takewhile(lambda message: message.role == "system", kept)]
    return [replace(system[0], content="\n\n".join(message.content for message in merged)), *system[1:]]
