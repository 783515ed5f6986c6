"""REQUEST, and the options that make one for a quick look."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import re
from typing import TYPE_CHECKING, Any

import click

from promptglass import limits
from promptglass.cli.command import bundle, option
from promptglass.cli.inputs import is_inline_json, label, read_input, typed_text
from promptglass.cli.report import name_document, show_notes
from promptglass.errors import InputError, OllamaError
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.model import Model

_THINK = {"true": True, "false": False, "low": "low", "medium": "medium", "high": "high", "max": "max"}
_QUESTION = "Why is the sky blue?"


@dataclasses.dataclass(repr=False, eq=False)
class RequestOptions:
    user: tuple[str, ...]
    system: str | None
    prompt: str | None
    suffix: str | None
    tools: str | None
    think: str | None
    probe: str | None
    endpoint: str | None

    def read(self, request: str | None) -> str | bytes | None:
        """The body that REQUEST names or the options describe; None if there is neither."""
        used = [f"--{name}" for name, value in vars(self).items() if value not in (None, ()) and name != "endpoint"]
        if request is not None and used:
            raise click.UsageError(f"{used[0]} makes a request of its own, so it cannot go with a REQUEST.")
        if self.probe is not None and len(used) > 1:
            raise click.UsageError(f"--probe is a whole request, so it cannot go with {used[0]}.")
        if request is None:
            return _as_text(self._body() if self.probe is None else _probe_body(self.probe)) if used else None
        if is_inline_json(request):
            return typed_text(request)
        if " " in request and not (os.path.exists(request) or re.search(r"[/\\]|\.\w+$", request)):  # noqa: PTH110
            raise click.UsageError(f"There is no file '{request}'. To send that text as a message, use --user.")
        name_document("request", label(request))
        return read_input(request, limits.REQUEST_SIZE)

    def read_or_sample(self, request: str | None, model: Model, go_template: bool | None) -> str | bytes:
        """As `read`, falling back on a sample that the model can serve, with a note that says so."""
        body = self.read(request)
        if body is not None:
            return body
        if self.endpoint is not None:
            show_notes([f'No request was given, so the user asks "{_QUESTION}"'])
            return _as_text(self._body())
        from promptglass.samples import sample_for

        name, sample = sample_for(model.inspect(go_template=go_template))
        show_notes([f'No request was given, so this is the sample "{name}". Give a JSON file, or --user TEXT.'])
        return _as_text(sample)

    def _body(self) -> dict[str, Any]:
        body = self._generate_body() if self._is_generate() else self._chat_body()
        if self.think is not None:
            if "/v1/" in (self.endpoint or ""):
                raise click.UsageError("/v1 has no think. Give a REQUEST that sets reasoning_effort.")
            body["think"] = _THINK[self.think]
        return body

    def _is_generate(self) -> bool:
        return self.prompt is not None or self.suffix is not None or (self.endpoint or "").endswith("generate")

    def _generate_body(self) -> dict[str, Any]:
        if self.user or self.tools is not None or not (self.endpoint or "generate").endswith("generate"):
            raise click.UsageError("--prompt and --suffix are for /api/generate; --user and --tools are for chat.")
        if self.prompt is None and self.suffix is not None:
            raise click.UsageError("--suffix needs --prompt, the text before the gap.")
        body = {"system": self.system, "prompt": _QUESTION if self.prompt is None else self.prompt}
        return {key: value for key, value in (body | {"suffix": self.suffix}).items() if value is not None}

    def _chat_body(self) -> dict[str, Any]:
        messages = [] if self.system is None else [{"role": "system", "content": self.system}]
        messages += [{"role": "user", "content": text} for text in self.user or [_QUESTION]]
        return {"messages": messages} | ({} if self.tools is None else {"tools": _read_tools(self.tools)})


def _as_text(body: dict[str, Any]) -> str:
    """Indented, so that an error can point at a line of it."""
    return json.dumps(body, indent=2, ensure_ascii=False)


def _probe_body(name: str) -> dict[str, Any]:
    from promptglass.checks.probes import PROBES

    if name not in PROBES:
        raise click.UsageError(f"There is no probe '{name}'. The probes are {', '.join(PROBES)}.")
    return PROBES[name].body


def _read_tools(argument: str) -> Any:
    """A list of tools, a single tool, or a request that has some."""
    from promptglass.request.body import body_text
    from promptglass.request.syntax import check_syntax

    name = label(argument)
    text, notes = body_text(read_input(argument, limits.REQUEST_SIZE))
    show_notes(notes, about=name)
    if not text.strip():
        raise InputError(Remark("cli.no-tools", path=name))
    try:
        check_syntax(text)
        tools = json.loads(text)
    except OllamaError as error:
        position = error.position and error.position._replace(path=name)
        raise InputError(Remark("cli.not-json", path=name, cause=error.message), position, error.hint) from None
    except (ValueError, RecursionError) as error:
        raise InputError(Remark("cli.not-json", path=name, cause=str(error))) from None
    if isinstance(tools, dict):
        tools = [tools] if "function" in tools else tools.get("tools")
    if not isinstance(tools, list):
        raise InputError(Remark("cli.no-tools", path=name))
    return tools


_option = functools.partial(option, "Request")

endpoint_option = _option(
    "--endpoint", metavar="PATH", help="/api/chat, /api/generate or /v1/chat/completions. Default: told from the body."
)
request_options = bundle(
    "requests",
    RequestOptions,
    {
        "user": _option(
            "--user", metavar="TEXT", type=typed_text, multiple=True, help="A user message, in place of a REQUEST."
        ),
        "system": _option("--system", metavar="TEXT", type=typed_text, help="A system message."),
        "prompt": _option("--prompt", metavar="TEXT", type=typed_text, help="A prompt for /api/generate."),
        "suffix": _option(
            "--suffix", metavar="TEXT", type=typed_text, help="The text after the gap, for fill-in-the-middle."
        ),
        "tools": _option("--tools", metavar="FILE", help="Offer the tools in this JSON file."),
        "think": _option(
            "--think",
            type=click.Choice(list(_THINK)),
            is_flag=False,
            flag_value="true",
            metavar="[LEVEL]",
            help="Set think: true (if left out), false, low, medium, high or max.",
        ),
        "probe": _option("--probe", metavar="NAME", help="One of the conversations that check and diff try."),
        "endpoint": endpoint_option,
    },
)
