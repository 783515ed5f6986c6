"""The model families that llama-server knows by words in their templates, and what it does differently for each."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import Any, NamedTuple

from promptglass.errors import UnsupportedError
from promptglass.jinja.conversation import Chat, Entry, received, text_parts, with_marks
from promptglass.jinja.engine.text import Text, encode, pieces_of
from promptglass.remarks import Remark

DEEPSEEK_41 = "｜DSML｜ calls>"

Variables = dict[str, Any]


class Stage(NamedTuple):
    """A prompt before the text of a continued message is added to it."""

    prompt: str
    generation_prompt: str
    chat: Chat
    source: str


class Family(NamedTuple):
    opener: str | Callable[[Stage], str]
    """What comes between the earlier turns and the text of a continued message."""
    thinks: bool = True
    prepare: Callable[[Variables, Chat], None] = lambda variables, chat: None
    finish: Callable[[str, bool], str] = lambda prompt, continued: prompt
    ignores: tuple[str, ...] = ()
    """Which schemas it does not read: those of "tools", and that of "format"."""
    compares: bool = True
    """Whether the template is also run with the other value of `add_generation_prompt`, and may fail there."""


def _with_role(variables: Variables, *roles: str) -> list[Entry]:
    return [message for message in variables["messages"] if message["role"] in roles]


def _type_ministral_content(variables: Variables, _: Chat) -> None:
    for message in _with_role(variables, "system", "assistant"):
        if isinstance(message["content"], str):
            message["content"] = text_parts(message["content"])


def _add_blank_reasoning(variables: Variables, _: Chat) -> None:
    for message in _with_role(variables, "assistant"):
        message["reasoning_content"] = ""


def _add_languages(variables: Variables, _: Chat) -> None:
    for message in _with_role(variables, "user"):
        text = message["content"] if isinstance(message["content"], str) else message["content"][0]["text"]
        message["content"] = [text_parts(text)[0] | {"source_lang_code": "en-GB", "target_lang_code": "en-GB"}]


def _prepare_deepseek_4(variables: Variables, chat: Chat) -> None:
    """Tool results are put in the order of their calls, and the format's schema is passed on."""
    ordered: list[Entry] = []
    order: dict[str, int] = {}
    for is_reply, group in groupby(variables["messages"], key=lambda message: message["role"] in ("user", "tool")):
        messages = list(group)
        results = [message for message in messages if is_reply and message["role"] == "tool"]
        in_order = iter(sorted(results, key=lambda result: order.get(result.get("tool_call_id", ""), 0)))
        ordered += [next(in_order) if message["role"] == "tool" else message for message in messages]
        for message in messages:
            if message["role"] == "assistant" and "tool_calls" in message:
                order = {call["id"]: index for index, call in enumerate(message["tool_calls"]) if "id" in call}
    variables["messages"] = ordered
    if chat.schema:
        variables["response_format"] = with_marks(received(chat.schema), "format", None)


def _prepare_deepseek_41(variables: Variables, chat: Chat) -> None:
    if any(call.function.index for message in chat.messages for call in message.tool_calls or ()):
        raise UnsupportedError(Remark("jinja.unknown-construct", construct="tool_call.index"))
    _prepare_deepseek_4(variables, chat)
    for message in variables["messages"]:
        for call in message.get("tool_calls", ()):
            call["index"] = 0
    if chat.effort == "medium":
        variables["reasoning_effort"] = None
        del variables["reasoning_strength"]


def _end_last_turn(prompt: str, continued: bool) -> str:
    """The last `<|return|>` that the template itself wrote becomes `<|end|>`."""
    if not continued:
        return prompt
    runs = Text.of(prompt, pieces_of(prompt)).runs()
    at = "".join("\0" * len(text) if mark.is_input else text for text, mark in runs).rfind("<|return|>")
    return prompt if at < 0 else prompt[:at] + "<|end|>" + prompt[at + len("<|return|>") :]


def _open_gemma_turn(prompt: str, continued: bool) -> str:
    return prompt + "<|turn>model\n" if not continued and prompt.endswith("<turn|>\n") else prompt


def _decline_inkling_media(prompt: str, _: bool) -> str:
    if "<__media_" in prompt:
        raise UnsupportedError(Remark("jinja.unknown-construct", construct="<__media_"))
    return prompt


def _gemma_opener(stage: Stage) -> str:
    turn = "<|turn>model\n" if stage.prompt.endswith("<turn|>\n") else ""
    return turn + "<|channel>thought\n<channel|>"


def _horizon_opener(stage: Stage) -> str:
    is_off = not stage.chat.thinking and "enable_thinking" in stage.source
    speed = "" if is_off else {"medium": "_fast", "low": "_faster"}.get(stage.chat.effort or "", "")
    return f"<|ifm|im_start|>assistant\n<ifm|think{speed}>\n</ifm|think{speed}>"


_HARMONY = "<|start|>assistant<|channel|>analysis<|message|><|end|><|start|>assistant<|channel|>final<|message|>"
_MUSE = Family("<|start|>assistant to=self<|message|><|eom|><|start|>assistant to=user<|message|>", compares=False)
_LFM = Family("<|im_start|>assistant\n<think></think>", ignores=("tools",))
_THINKING_CHATML = Family("<|im_start|>assistant\n<think>\n\n</think>\n\n")
_DEEPSEEK_4 = encode("<｜Assistant｜></think>")
_DEEPSEEK_3 = Family(encode("<｜Assistant｜><think></think>"))
_COHERE = "<|START_OF_TURN_TOKEN|><|CHATBOT_TOKEN|><|START_THINKING|><|END_THINKING|><|START_TEXT|>"
_KIMI_3 = '<|open|>message role="assistant"<|sep|><|open|>think<|sep|><|close|>think<|sep|><|open|>response<|sep|>'
_XML_CALLS = ("<tool_call>", "<function=", "<parameter=", "!'<tool_call><function=' ~ tool_call.name ~ '>'")

# The first row whose words are all in the template wins. A word after `!` must be absent.
_FAMILIES: list[tuple[tuple[str, ...], Family]] = [
    (
        ("[SYSTEM_PROMPT]", "[TOOL_CALLS]", "[ARGS]", "![CALL_ID]"),
        Family("[THINK][/THINK]", prepare=_type_ministral_content),
    ),
    (("chat_format=llm-jp-harmony-v1",), Family(_HARMONY, finish=_end_last_turn)),
    (("<|channel|>", "<|constrain|>xml", "rfl:parameter"), Family(_HARMONY)),
    (("<|channel|>",), Family(_HARMONY, finish=_end_last_turn)),
    (("to=commentary", "<|eom|>"), _MUSE),
    (("<atem:function_calls>", "<|eom|>"), _MUSE),
    (
        (">>>all", ">>>${recipient}"),
        Family("<|start_header_id|>assistant<|end_header_id|>\n\n>>>all\n", thinks=False, ignores=("format",)),
    ),
    (
        ("<|tool_calls_section_begin|>", "<|tool_call_begin|>"),
        Family("<|im_assistant|>assistant<|im_middle|><think></think>", ignores=("format",)),
    ),
    (("<|open|>", "<|close|>", "<|end_of_msg|>"), Family(_KIMI_3, ignores=("tools", "format"))),
    (("<|ifm|im_start|>", "<ifm|tool_calls>"), Family(_horizon_opener, prepare=_add_blank_reasoning)),
    (("<role>ASSISTANT</role>", "<arg_key>"), Family("<role>ASSISTANT</role>\n<think></think>")),
    (("<|START_TEXT|>", "<|START_ACTION|>"), Family(_COHERE)),
    (("<|tool_list_start|>", "<|tool_list_end|>"), _LFM),
    (("List of tools: ", "!<|tool_list_start|>"), _LFM),
    (
        ("<|role_sep|>", "<|message_sep|>", "!<|function_call|>"),
        Family("assistant<|role_sep|>\n", thinks=False, ignores=("format",)),
    ),
    (
        ("]<]minimax[>[", "<tool_call>", "<invoke name="),
        Family(lambda stage: stage.generation_prompt + "<mm:think></mm:think>"),
    ),
    ((DEEPSEEK_41, "function_calls"), _DEEPSEEK_3),
    ((DEEPSEEK_41,), Family(_DEEPSEEK_4, prepare=_prepare_deepseek_41)),
    (("dsml_token", "DSML", "function_calls"), _DEEPSEEK_3),
    (("dsml_token", "DSML", "tool_calls"), Family(_DEEPSEEK_4, prepare=_prepare_deepseek_4)),
    (("'<|tool_call>call:'",), Family(_gemma_opener, finish=_open_gemma_turn, ignores=("tools",))),
    (("Tool usage guidelines:", '<function name="', '<param name="'), _THINKING_CHATML),
    (
        ("[source_lang_code]", "[target_lang_code]"),
        Family("<start_of_turn>model\n", thinks=False, prepare=_add_languages, ignores=("tools", "format")),
    ),
    ((*_XML_CALLS, "<think>"), _THINKING_CHATML),
    (_XML_CALLS, Family("<|im_start|>assistant\n", thinks=False)),
    (
        ("<|message_user|>", "<|content_image|>"),
        Family("<|message_model|><|content_text|>", finish=_decline_inkling_media, ignores=("tools",)),
    ),
]


def find_family(source: str) -> Family | None:
    for words, family in _FAMILIES:
        if all(word[1:] not in source if word[0] == "!" else word in source for word in words):
            return family
    return None
