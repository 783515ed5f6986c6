"""Qwen 3.5 and its kin: ChatML with tools in JSON, calls in XML, and every message trimmed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from promptglass.errors import OllamaError
from promptglass.go.strings import SPACE
from promptglass.remarks import Remark
from promptglass.renderers import chatml, xml_tools
from promptglass.renderers.conversation import ImageTags, Messages, roles_of, split_leading, split_roles, thinks
from promptglass.renderers.notation import bare_value
from promptglass.renderers.prompt import Prompt
from promptglass.request.types import Message, Think, Tool

_HIGH_EFFORT = (
    "Reasoning effort is set to xhigh. Please think carefully through the task, validate key assumptions, "
    "consider plausible alternatives, and prioritize correctness, consistency, and clarity in the final answer."
)
_LOW_EFFORT = (
    "Reasoning effort is set to low. Keep your thinking brief and focused, "
    "moving directly to the conclusion without unnecessary elaboration."
)
_EFFORTS: dict[Think, str] = {None: _HIGH_EFFORT, "max": _HIGH_EFFORT, "high": _HIGH_EFFORT, "low": _LOW_EFFORT}


def qwen35(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think, *, keep_all: bool = False) -> None:
    """Thinking is shown for the answers to the last query, or with `keep_all` for every answer."""
    system, turns = split_leading(messages, "system")
    images = ImageTags()
    if system or tools:
        _write_system(out, system, tools, images)
    query = chatml.last_query(turns, SPACE) if thinks(think, default=True) else len(turns)
    _write_turns(out, turns, images, 0 if keep_all else query, strict=True)
    _open_answer(out, messages, think)


ornith = partial(qwen35, keep_all=True)


def qwen38(out: Prompt, messages: Messages, tools: Sequence[Tool], think: Think) -> None:
    """One system turn gathers the reasoning effort and the instructions from anywhere in the conversation."""
    instructions, turns = split_roles(messages, "system", "developer")
    for message in instructions:
        if message.images:
            hint = Remark("renderers.instruction-images", path=message.path)
            raise OllamaError(500, f"{message.role} message cannot contain images", hint=hint)
    if chatml.last_query(turns, SPACE) == len(turns):
        complaint = "no user query found in messages" if messages else "no messages provided"
        raise OllamaError(500, complaint, hint=Remark("renderers.no-query"))
    images = ImageTags()
    effort = _EFFORTS.get(think, "")
    if effort or tools or any(message.content.strip(SPACE) for message in instructions):
        _write_system(out, instructions, tools, images, effort)
    _write_turns(out, turns, images, 0, strict=False)
    _open_answer(out, turns, think)


def _write_system(out: Prompt, system: Messages, tools: Sequence[Tool], images: ImageTags, effort: str = "") -> None:
    out.write(chatml.SYSTEM)
    out.show_think(effort)
    gap = "\n\n" if effort else ""
    if tools:
        out.write(gap + xml_tools.INTRODUCTION)
        chatml.write_tool_lines(out, tools)
        out.write(xml_tools.INSTRUCTIONS)
        gap = "\n\n"
    for message in out.messages(system):
        if content := images.add(message).strip(SPACE):
            out.show("content", gap, content)
            gap = "\n\n"
    out.write(chatml.END)


def _write_turns(out: Prompt, turns: Messages, images: ImageTags, thinking_from: int, *, strict: bool) -> None:
    """A `strict` format drops the roles that it does not know, and takes thinking out of an answer's content."""
    roles = roles_of(turns)
    spell = partial(bare_value, out)
    for i, message in enumerate(out.messages(turns)):
        content = images.add(message).strip(SPACE)
        if message.role == "assistant":
            content = _write_answer(out, message, content, i >= thinking_from, strict)
            gap = "\n\n" if content else ""
            for call in out.calls(message):
                out.write(gap)
                xml_tools.write_call(out, call, spell)
                gap = "\n"
            if i < len(turns) - 1:
                out.write(chatml.END)
        elif message.role == "tool":
            chatml.write_result(out, content, roles[i - 1], roles[i + 1])
        elif not strict or message.role in ("user", "system"):
            chatml.write_turn(out, message.role, content)


def _write_answer(out: Prompt, message: Message, content: str, with_thinking: bool, extract: bool) -> str:
    """Write an answer up to its calls, and return the content that was left after its thinking."""
    key, thinking = "thinking", message.thinking
    if extract and not (with_thinking and thinking) and "</think>" in content:
        inline, _, rest = content.partition("</think>")
        key, thinking, content = "content", inline.rpartition("<think>")[2], rest.lstrip("\n")
    if with_thinking:
        out.show(key, f"{chatml.ASSISTANT}<think>\n", thinking.strip(SPACE))
        out.show("content", "\n</think>\n\n", content)
    else:
        out.show("content", chatml.ASSISTANT, content)
    return content


def _open_answer(out: Prompt, messages: Messages, think: Think) -> None:
    if messages and messages[-1].role != "assistant":
        out.write(chatml.ASSISTANT + ("<think>\n" if thinks(think, default=True) else "<think>\n\n</think>\n\n"))
