"""What to tell the user about a prompt's length. A prompt that plainly fits is not counted for this."""

from __future__ import annotations

from typing import TYPE_CHECKING

from promptglass.errors import LimitError, UnsupportedError
from promptglass.ollama.truncation.fitting import IMAGE_TOKENS, most_tokens
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.model import Model
    from promptglass.ollama.result import Result

_NAMED_MESSAGES = 3


def length_notes(result: Result) -> tuple[Remark, ...]:
    window = result.window
    notes = losses(result)
    if _might_not_fit(result):
        try:
            reason = None if result.context else why_uncounted(result.model)
        except (UnsupportedError, LimitError) as error:
            reason = error.reason
        if reason:
            notes.append(Remark("context.uncounted", num_ctx=window.limit, reason=reason))
    if notes and window.source == "default":
        notes.append(Remark("context.default-assumed", num_ctx=window.num_ctx))
    return tuple(notes)


def losses(result: Result) -> list[Remark]:
    """What is known not to reach the model: dropped messages, a cut, or everything if the request is refused."""
    notes = []
    if dropped := result.dropped:
        paths = ", ".join(dropped) if len(dropped) <= _NAMED_MESSAGES else f"{dropped[0]} … {dropped[-1]}"
        notes.append(Remark("context.dropped", count=len(dropped), paths=paths, num_ctx=result.window.limit))
    try:
        use = result.context if _might_not_fit(result) else None
    except (UnsupportedError, LimitError):
        use = None
    if use and use.refusal:
        notes.append(Remark("context.refused", total=use.total, num_ctx=use.num_ctx, message=use.refusal.message))
    elif use and use.used < use.total:
        notes.append(Remark("context.cut", total=use.total, num_ctx=use.num_ctx, count=use.total - use.used))
    elif use and use.images and use.total >= use.num_ctx:
        notes.append(Remark("context.too-long-with-images", total=use.total, num_ctx=use.num_ctx))
    return notes


def why_uncounted(model: Model) -> Remark:
    """For a model that has no vocabulary."""
    if model.weights.header is None:
        return Remark("context.no-gguf")
    from promptglass.tokens import why_unknown

    return why_unknown(model.weights.header) or Remark("context.damaged-vocabulary")


def _might_not_fit(result: Result) -> bool:
    allowance = IMAGE_TOKENS * result.window.images if result.model.weights.projector else 0
    is_served = result.mode != "load" and result.model.weights.format == "gguf"
    return is_served and most_tokens(result.prompt) + allowance >= result.window.limit
