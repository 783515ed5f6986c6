"""A finished conversation, split into the prompt that Ollama sends and the completion that the model is to write.

The prompt is Ollama's for the conversation without its last turn. The completion is what the same template writes
after that very text, up to the first place at which Ollama would stop generating.
"""

from __future__ import annotations

import datetime
import functools
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from promptglass.errors import InputError, OllamaError
from promptglass.markers import find_markers
from promptglass.ollama.model import Model
from promptglass.ollama.result import Result
from promptglass.remarks import Remark
from promptglass.request.body import Body
from promptglass.request.decode import decode_request
from promptglass.request.types import Message
from promptglass.tokens.kinds import END_OF_GENERATION

# Stand-ins for made-up turns: plain letters, which no template escapes or trims.
_NEXT_TURN = "Qnextturnzqxj"
_ANY_REPLY = "Qanyreplyzqxj"


# With no vocabulary to ask, these end a turn in the built-in formats that use them.
_RENDERER_ENDINGS = ("<|user|>", "<|observation|>", "</assistant>", "<|END_OF_TURN_TOKEN|>")
_THINKING_TAGS = (
    ("<think>", "</think>"),
    ("<|channel>thought", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
)
_RAISE_CONTEXT = Remark("training.raise-context")


class TrainingPair(NamedTuple):
    prompt: str
    completion: str
    notes: tuple[Remark, ...] = ()


def training_pair(
    model: Model,
    request: Body,
    endpoint: str | None = None,
    *,
    end_of_turn: str | None = None,
    go_template: bool | None = None,
    context_length: int | None = None,
    now: datetime.datetime | None = None,
) -> TrainingPair:
    """Raises InputError where Ollama would truncate the conversation, or it cannot be split soundly."""
    decoded = decode_request(request, endpoint)
    *history, reply = decoded.messages or [Message()]
    if reply.role != "assistant" or not (reply.content or reply.thinking or reply.tool_calls):
        raise InputError(Remark("training.no-reply"))
    if not history or history[-1].role == "assistant":
        raise InputError(Remark("training.nothing-to-answer"))

    render = functools.partial(model.render, go_template=go_template, context_length=context_length, now=now)
    asked = render(replace(decoded, messages=history))
    if asked.dropped:
        raise InputError(
            Remark("training.dropped", dropped=len(asked.dropped), num_ctx=asked.num_ctx), hint=_RAISE_CONTEXT
        )

    def continued(*turns: Message) -> str:
        return render(replace(decoded, messages=[*history, *turns], truncate=False)).prompt

    completion = _Splitter(asked, reply, continued, end_of_turn).completion()
    tokens = 0 if model.vocabulary is None else model.vocabulary.count(asked.prompt + completion, add_special=True)
    if tokens > asked.num_ctx:
        raise InputError(Remark("training.too-long", tokens=tokens, num_ctx=asked.num_ctx), hint=_RAISE_CONTEXT)
    return TrainingPair(asked.prompt, completion, asked.notes)


class _Splitter:
    """`continued(*turns)` is the prompt for the conversation of `asked` with more turns after it."""

    def __init__(self, asked: Result, reply: Message, continued: Callable[..., str], end_of_turn: str | None) -> None:
        self._asked, self._reply, self._continued = asked, reply, continued
        calls = reply.tool_calls or ()
        results = [Message("tool", _NEXT_TURN, tool_name=call.function.name, tool_call_id=call.id) for call in calls]
        self._in_history = continued(reply, *results or [Message("user", _NEXT_TURN)]).partition(_NEXT_TURN)[0]
        go = asked.model.go
        self._thinking_tags = [*_THINKING_TAGS, *([go.thinking_tags] if go and all(go.thinking_tags) else [])]

        # gpt-oss ends its answer with <|return|>. Its template writes <|end|> there, and between the parts of a turn.
        harmony = asked.model.parser == "harmony" or asked.selected == "harmony"
        self._wanted_end = None if calls else end_of_turn or ("<|return|>" if harmony else None)
        arguments = [json.dumps(call.function.arguments, ensure_ascii=False) for call in calls]
        own_text = "\n".join([reply.thinking, reply.content, *arguments])
        stops = {*self._ending_tokens(own_text), *(asked.options.get("stop") or ()), self._wanted_end, end_of_turn}
        self._stops = sorted(stop for stop in stops if stop and not (harmony and stop == "<|end|>"))
        if inside := next((stop for stop in self._stops if stop in own_text), None):
            raise InputError(Remark("training.stop-inside", stop=_quoted(inside)))

    def completion(self) -> str:
        """The turn as history is best, since the next prompt holds it so; but many templates drop thinking there."""
        try:
            return self._checked(self._to_first_stop(self._after_prompt(self._in_history)))
        except InputError as as_history:
            try:
                as_last_turn = self._continued(self._reply)
            except OllamaError:
                raise as_history from None
        return self._checked(self._closed(self._after_prompt(as_last_turn)))

    def _ending_tokens(self, own_text: str) -> Iterable[str]:
        model, written = self._asked.model, self._in_history
        names = [*END_OF_GENERATION, model.eos_token or ""]
        if model.vocabulary is None:
            names += _RENDERER_ENDINGS if self._asked.mode == "renderer" else ()
            # One that only the reply holds, such as </s> in some HTML, is no token of this model's.
            return (name for name in names if name and written.count(name) > own_text.count(name))
        return filter(model.vocabulary.ends_generation, {*names, *(written[a:b] for a, b in find_markers(written))})

    def _after_prompt(self, longer: str) -> str:
        prompt = self._asked.prompt
        for start in (prompt, *self._without_empty_thinking(prompt)):
            if longer.startswith(start):
                return longer[len(start) :]
        if opening := self._open_thinking():
            raise self._unclosed(opening)
        at = next((index for index, (a, b) in enumerate(zip(prompt, longer, strict=False)) if a != b), len(longer))
        before, after = (_quoted(text[max(at - 10, 0) : at + 30]) for text in (prompt, longer))
        raise InputError(Remark("training.not-a-prefix", at=at, before=before, after=after))

    def _without_empty_thinking(self, prompt: str) -> Iterator[str]:
        """With thinking off, a prompt may end in an empty block that history leaves out. The answer follows it."""
        for opening, closing in self._thinking_tags:
            before, found, block = prompt.rpartition(opening)
            if found and block.strip() == closing and not self._reply.thinking:
                yield before

    def _open_thinking(self) -> str | None:
        end = self._asked.prompt.rstrip()
        return next((opening for opening, _ in self._thinking_tags if end.endswith(opening)), None)

    def _unclosed(self, opening: str) -> InputError:
        hint = None if self._reply.thinking else Remark("training.add-thinking")
        return InputError(Remark("training.thinking-open", tag=opening), hint=hint)

    def _first_stop_end(self, text: str) -> int | None:
        stops = [self._wanted_end] if self._wanted_end else self._stops
        return min((at + len(stop) for stop in stops if (at := text.find(stop)) >= 0), default=None)

    def _to_first_stop(self, text: str) -> str:
        if (end := self._first_stop_end(text)) is None:
            raise InputError(Remark("training.no-end"), hint=Remark("training.name-the-end"))
        return text[:end]

    def _closed(self, last_turn: str) -> str:
        """Ollama leaves a last turn open, for the model to go on with. It gets the ending that it has as history."""
        content = _squeezed(self._reply.content)
        if self._first_stop_end(last_turn) or self._reply.tool_calls or not _squeezed(last_turn).endswith(content):
            return self._to_first_stop(last_turn)
        followed = self._continued(Message("assistant", _ANY_REPLY), Message("user", _NEXT_TURN))
        between = followed.partition(_ANY_REPLY)[2].partition(_NEXT_TURN)[0]
        if self._wanted_end and self._wanted_end not in between:
            return last_turn + self._wanted_end
        return last_turn + self._to_first_stop(between)

    def _checked(self, completion: str) -> str:
        reply, written = self._reply, _squeezed(completion)
        parts = {"thinking": [reply.thinking], "content": [reply.content]}
        parts["tool_calls"] = [call.function.name for call in reply.tool_calls or ()]
        for key, texts in parts.items():
            if any(written.count(_squeezed(text)) < texts.count(text) for text in texts):
                raise InputError(Remark("training.part-lost", path=reply.field_path(key)))
        opening = self._open_thinking()
        if opening and dict(self._thinking_tags)[opening] not in completion:
            raise self._unclosed(opening)
        return completion


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _squeezed(text: str) -> str:
    """Templates trim and re-indent."""
    return "".join(text.split())
