"""A finished conversation, split into the prompt that Ollama sends and the completion that the model is to write.

The prompt is Ollama's for the conversation without its last turn. The completion is what the same template writes
after that very text, up to the first place at which Ollama would stop generating.
"""

from __future__ import annotations

import contextlib
import datetime
import functools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from promptglass.errors import InputError, OllamaError, UnsupportedError
from promptglass.markers import find_markers
from promptglass.ollama.arguments import require
from promptglass.ollama.model import Model
from promptglass.ollama.result import Result
from promptglass.remarks import Remark
from promptglass.request.body import Body
from promptglass.request.decode import decode_request
from promptglass.request.types import Message
from promptglass.texts import common_length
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
_STAND_IN_NOTES = ("jinja.unknown-bos", "jinja.unknown-eos")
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
    """Raises InputError where Ollama would truncate the conversation, or it cannot be split soundly.

    `end_of_turn` ends the completion in place of the marker that the model gives.
    """
    require(Model, model=model)
    decoded = decode_request(request, endpoint)
    *history, reply = decoded.messages or [Message()]
    if reply.role != "assistant" or not (reply.content or reply.thinking or reply.tool_calls):
        raise InputError(Remark("training.no-reply"))
    if not history or history[-1].role == "assistant":
        raise InputError(Remark("training.nothing-to-answer"))

    render = functools.partial(model.render, go_template=go_template, context_length=context_length, now=now)
    asked = render(replace(decoded, messages=history))
    if asked.dropped:
        reason = Remark("training.dropped", dropped=len(asked.dropped), num_ctx=asked.num_ctx)
        raise InputError(reason, hint=_RAISE_CONTEXT)
    if stand_in := next((note for note in asked.notes if note.id in _STAND_IN_NOTES), None):
        raise UnsupportedError(Remark("training.stand-in"), hint=stand_in)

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
        self._asked, self._reply, self._continued, self._end_of_turn = asked, reply, continued, end_of_turn
        go = asked.model.go
        self._thinking_tags = [*_THINKING_TAGS, *([go.thinking_tags] if go and all(go.thinking_tags) else [])]
        self._in_history = self._as_history(reply)

        arguments = [json.dumps(call.function.arguments, ensure_ascii=False) for call in reply.tool_calls or ()]
        own_text = "\n".join([reply.thinking, reply.content, *arguments])
        stops = {*self._ending_tokens(own_text), *(asked.options.get("stop") or ()), end_of_turn}
        # In harmony this parts the pieces of one turn.
        stops -= {"<|end|>"} if _is_harmony(self._in_history) else set()
        self._stops = sorted(filter(None, stops))
        if inside := next((stop for stop in self._stops if stop in own_text), None):
            raise InputError(Remark("training.stop-inside", stop=_quoted(inside)))

    def completion(self) -> str:
        """The turn as history is best, since the next prompt holds it so; but many templates drop thinking there."""
        between = None
        if not self._reply.tool_calls:
            between = self._as_history(Message("assistant", _ANY_REPLY)).partition(_ANY_REPLY)[2]
        try:
            return self._finished(self._after_prompt(self._in_history), between)
        except InputError:
            # A chat template never writes a last turn: llama-server pastes its text after the prompt.
            if self._asked.mode != "chat-template":
                with contextlib.suppress(InputError, OllamaError):
                    return self._finished(self._after_prompt(self._continued(self._reply)), between)
            raise

    def _as_history(self, turn: Message) -> str:
        """The conversation with `turn`, and all that the template writes before the text of the next message."""
        calls = turn.tool_calls or ()
        results = [Message("tool", _NEXT_TURN, tool_name=call.function.name, tool_call_id=call.id) for call in calls]
        text = self._continued(turn, *results or [Message("user", _NEXT_TURN)]).partition(_NEXT_TURN)[0]
        if not calls and _is_harmony(text):
            # gpt-oss ends its answer with <|return|>, which its template turns into <|end|> in history.
            return "<|return|>".join(text.rsplit("<|end|>", 1))
        return text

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
        at = common_length(prompt, longer)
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

    def _finished(self, turn: str, between: str | None) -> str:
        """`between` is what history has from the end of a reply's text to the next message's; None for tool calls."""
        if between is None:
            return self._checked(_to_first_stop(turn, self._stops))
        ending = self._ending(between)
        if turn.endswith(between):
            turn = turn.removesuffix(between)
        elif ending in turn:
            turn = turn[: turn.rindex(ending)]
        if not _squeezed(turn).endswith(_squeezed(self._reply.content)):
            raise InputError(Remark("training.part-lost", path=self._reply.field_path("content")))
        return self._checked(_to_first_stop(turn + ending, self._stops))

    def _ending(self, between: str) -> str:
        """The end-of-turn marker, with the space or closing tag before it."""
        if self._end_of_turn:
            before, found, _ = between.partition(self._end_of_turn)
            return before + found if found and not self._opens_a_turn(before) else self._end_of_turn
        ending = _to_first_stop(between, self._stops)
        if self._opens_a_turn(min((ending.removesuffix(stop) for stop in self._stops), key=len)):
            raise _no_end()
        return ending

    def _opens_a_turn(self, text: str) -> bool:
        """Where a template never closes the reply, the first stop after it is that of some later turn."""
        has_words = any(map(str.isalpha, re.sub(r"<[^<>]*>|\[[^][]*\]", "", text)))
        return has_words or (bool(text.strip()) and self._asked.prompt.lstrip().startswith(text.strip()))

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


def _to_first_stop(text: str, stops: Iterable[str]) -> str:
    end = min((at + len(stop) for stop in stops if (at := text.find(stop)) >= 0), default=None)
    if end is None:
        raise _no_end()
    return text[:end]


def _no_end() -> InputError:
    return InputError(Remark("training.no-end"), hint=Remark("training.name-the-end"))


def _is_harmony(text: str) -> bool:
    return "<|start|>assistant<|channel|>" in text or "<|start|>assistant to=functions" in text


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _squeezed(text: str) -> str:
    """Templates trim and re-indent."""
    return "".join(text.split())
