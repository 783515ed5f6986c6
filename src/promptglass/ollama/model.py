"""A model, as far as its prompts are concerned."""

from __future__ import annotations

import dataclasses
import datetime
import functools
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from promptglass.errors import OllamaError, Position, PromptglassError, UnsupportedError
from promptglass.ollama.arguments import moment_of, require
from promptglass.ollama.names import Name, parse_name
from promptglass.ollama.prompting import answer
from promptglass.ollama.provenance import Provenance
from promptglass.ollama.selection import Selection, has_harmony_tags
from promptglass.ollama.weights import Weights
from promptglass.remarks import Remark
from promptglass.request.decode import decode_request
from promptglass.request.types import CHAT, Json, Message, Request
from promptglass.run import Run
from promptglass.texts import as_sent

if TYPE_CHECKING:
    from promptglass.jinja import ChatTemplate
    from promptglass.ollama.info import Info
    from promptglass.ollama.result import Result
    from promptglass.ollama.template import GoTemplate
    from promptglass.request.body import Body
    from promptglass.tokens import Vocabulary

DEFAULT_NAME = "m"
_FIELDS = (
    *("template", "system", "chat_template", "renderer", "parser", "family"),
    *("bos_token", "eos_token", "add_bos", "messages", "parameters", "weights", "provenance"),
)


class Model:
    """Raises OllamaError where `ollama create` would refuse. It never changes: `replace` gives a changed copy."""

    def __init__(
        self,
        name: str | None = None,
        template: str | None = None,
        system: str | None = None,
        chat_template: str | None = None,
        renderer: str | None = None,
        parser: str | None = None,
        family: str | None = None,
        bos_token: str | None = None,
        eos_token: str | None = None,
        add_bos: bool | None = None,
        messages: Iterable[Message | Mapping[str, Json]] | None = None,
        parameters: Mapping[str, Json] | None = None,
        weights: Weights | None = None,
        provenance: Provenance | None = None,
    ) -> None:
        require(str, name=name, template=template, system=system, chat_template=chat_template, family=family)
        require(str, renderer=renderer, parser=parser, bos_token=bos_token, eos_token=eos_token)
        require(bool, add_bos=add_bos)
        require(Iterable, messages=messages)
        require(Mapping, parameters=parameters)
        self.name, self.is_named, self.family = name or DEFAULT_NAME, bool(name), family or None
        full_name = parse_name(self.name)
        if full_name is None:
            raise OllamaError(400, "invalid model name", hint=Remark("model.bad-name", name=self.name))
        self.full_name = full_name
        system = system and as_sent(system)
        self.template, self.system, self.chat_template = template or None, system or None, chat_template or None
        self.renderer, self.parser = renderer or None, parser or None
        self.bos_token, self.eos_token, self.add_bos = bos_token, eos_token, add_bos
        self.messages = tuple(_own_message(message, index) for index, message in enumerate(messages or ()))
        self.parameters = dict(parameters or {})
        self.weights = Weights() if weights is None else weights
        self.provenance = Provenance() if provenance is None else provenance
        self.go = self._parse(template) if template else None
        self._selections: dict[bool | None, Selection] = {}

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__dict__:
            raise AttributeError(f"a Model does not change: use model.replace({name}=...)")
        super().__setattr__(name, value)

    def replace(self, **changes: Any) -> Model:
        """A copy with other fields. None or an empty text removes a part."""
        return Model(**overridden(self.fields(), changes))

    def render(
        self,
        request: Body | Request,
        endpoint: str | None = None,
        go_template: bool | None = None,
        context_length: int | None = None,
        now: datetime.date | None = None,
    ) -> Result:
        """The prompt for `request`. `go_template` and `context_length` are the server's two settings."""
        if context_length is not None:
            require(int, context_length=context_length)
        selection = self._select(go_template)
        decoded = request if isinstance(request, Request) else decode_request(request, endpoint)
        try:
            return answer(self, selection, decoded, context_length, Run(None if now is None else moment_of(now)))
        except PromptglassError as error:
            error.position = error.position and self.locate(error.position)
            raise

    def inspect(self, go_template: bool | None = None) -> Info:
        """Which template Ollama uses, why, and what the model supports."""
        from promptglass.ollama.info import describe

        return describe(self, self._select(go_template))

    def called(self, request: Request) -> tuple[str, Name]:
        """Its name as typed and in full. A model that has none of its own goes by the one in the request."""
        if request.model and not self.is_named and (name := parse_name(request.model)):
            return request.model, name
        return self.name, self.full_name

    def locate(self, position: Position) -> Position:
        """From a place in one of the model's templates to that place in the file that it came from."""
        own = {"template": self.template, "chat_template": self.chat_template}.get(position.document)
        return self.provenance.locate(position) if position.text == own else position

    @cached_property
    def notes(self) -> tuple[Remark, ...]:
        might_be_gpt_oss = self.family is None and not self.renderer and has_harmony_tags(self.template)
        return (*self.provenance.notes, *([Remark("model.family-gpt-oss")] if might_be_gpt_oss else []))

    @cached_property
    def jinja(self) -> ChatTemplate:
        from promptglass.jinja import ChatTemplate

        weights = self.weights
        return ChatTemplate(
            *(self.chat_template, self.bos_token, self.eos_token, self.add_bos),
            add_eos=weights.add_eos,
            tool_use=weights.tool_use_template or None,
            projector=None if weights.header is None else weights.projector or weights.inline_projector,
        )

    @cached_property
    def vocabulary(self) -> Vocabulary | None:
        """None without a GGUF, or if its tokenizer is not one that we know."""
        if self.weights.header is None:
            return None
        from promptglass.tokens import load_vocabulary

        try:
            return load_vocabulary(self.weights.header)
        except UnsupportedError:
            return None

    def _select(self, go_template: bool | None) -> Selection:
        if go_template is not None:
            require(bool, go_template=go_template)
        if go_template not in self._selections:
            self.provenance.require_exact(go_template)
            self._selections[go_template] = Selection(self, go_template)
        return self._selections[go_template]

    def _parse(self, template: str) -> GoTemplate:
        from promptglass.ollama.template import GoTemplate

        try:
            return GoTemplate(template)
        except PromptglassError as error:
            position = error.position and self.locate(error.position)
            if isinstance(error, OllamaError):
                raise OllamaError(400, f"template error: {error.message}", position, error.hint) from None
            error.position = position
            raise

    def fields(self) -> dict[str, Any]:
        """The arguments that make this model."""
        return {name: getattr(self, name) for name in _FIELDS} | {"name": self.name if self.is_named else None}

    def __reduce__(self) -> tuple[Any, ...]:
        # Only the fields travel: compiled templates are made again on the other side.
        return functools.partial(Model, **self.fields()), ()

    def __repr__(self) -> str:
        return f"<Model {self.name}>"


def overridden(fields: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A model's fields after a caller's changes, without what described the parts that they replace."""
    emptied = {name for name, value in changes.items() if not value}
    kept = {**fields, "provenance": fields["provenance"].replacing(set(changes), emptied)}
    if "chat_template" in changes and fields.get("weights"):
        kept["weights"] = fields["weights"]._replace(tool_use_template="")
    return {**kept, **changes}


def _own_message(message: Message | Mapping[str, Json], index: int) -> Message:
    decoded = [message] if isinstance(message, Message) else decode_request([message], CHAT).messages or []
    return dataclasses.replace(decoded[0], origin=f"model.messages[{index}]")
