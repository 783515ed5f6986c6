"""The way in: a model's chat template, and what stands in for whatever we cannot know."""

from __future__ import annotations

import dataclasses
import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from promptglass.remarks import Remark
from promptglass.request.types import Json, Message, Think, Tool
from promptglass.run import Run

if TYPE_CHECKING:
    from promptglass.jinja.server import LoadedTemplate

CHATML = (
    "{% for message in messages %}{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}"
    "{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
BOS_STAND_IN = "⟪BOS⟫"
EOS_STAND_IN = "⟪EOS⟫"

# Far enough to change the year, month, day, weekday, hour, minute and second.
_ANOTHER_TIME = datetime.timedelta(days=404, hours=13, minutes=1, seconds=1)


@dataclasses.dataclass(frozen=True)
class ChatTemplate:
    """With no `source`, llama-server uses ChatML. None for a token, `add_bos` or `projector` means unknown."""

    source: str | None
    bos_token: str | None = None
    eos_token: str | None = None
    add_bos: bool | None = None
    _: dataclasses.KW_ONLY
    add_eos: bool = False
    tool_use: str | None = None
    """A second template in the GGUF, which takes over in requests with tools."""
    projector: bool | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def source_for(self, tools: list[Tool] | None) -> str:
        """The text that renders a request, which its spans point into."""
        own = self.source if self.source != "chatml" else None
        return (self.tool_use if tools else None) or own or self.tool_use or CHATML

    @cached_property
    def _loaded(self) -> dict[str, LoadedTemplate]:
        return {}

    def _load(self, source: str) -> LoadedTemplate:
        if source not in self._loaded:
            from promptglass.jinja.server import LoadedTemplate

            bos = BOS_STAND_IN if self.bos_token is None else self.bos_token
            eos = EOS_STAND_IN if self.eos_token is None else self.eos_token
            self._loaded[source] = LoadedTemplate(source, bos, eos, bool(self.add_bos), self.add_eos)
        return self._loaded[source]

    def render(
        self,
        messages: list[Message],
        tools: list[Tool] | None,
        think: Think,
        run: Run,
        format: Json = None,
    ) -> str:
        from promptglass.jinja import conversation, refusals, spans

        default = self._load(self.source_for(None))
        default.require_start()
        refusals.check_request(messages, tools or [], format, self.projector)
        template = self._load(self.source_for(tools))
        thinking = bool(think) if think is not None else "enable_thinking" in template.names and default.thinks
        effort = think if isinstance(think, str) else None
        chat = conversation.Chat(messages, tools or [], thinking, effort, conversation.answer_schema(format))

        moment = run.moment or datetime.datetime.now()
        output = template.apply(chat, moment, traced=run.spans is not None)
        if run.moment is None and template.reads_clock and output != template.apply(chat, moment + _ANOTHER_TIME):
            run.now()
        prompt = spans.finish(output, run)

        if template is not default:
            run.note(Remark("jinja.tool-use-template"))
        if any(message.images for message in messages):
            run.note(Remark("jinja.media-marker", marker=conversation.MEDIA_MARKER))
        self._note_tokens(prompt, run)
        return prompt

    def _note_tokens(self, prompt: str, run: Run) -> None:
        if self.bos_token is None and BOS_STAND_IN in prompt:
            run.note(Remark("jinja.unknown-bos", stand_in=BOS_STAND_IN))
        if self.eos_token is None and EOS_STAND_IN in prompt:
            run.note(Remark("jinja.unknown-eos", stand_in=EOS_STAND_IN))
        if self.add_bos is None and self.bos_token != "" and prompt.startswith(self.bos_token or BOS_STAND_IN):
            run.note(Remark("jinja.leading-bos"))
