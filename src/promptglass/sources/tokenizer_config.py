"""The chat template and special tokens of a Hugging Face tokenizer_config.json."""

from __future__ import annotations

from typing import Any

from promptglass.errors import InputError
from promptglass.go.strings import replace_invalid
from promptglass.remarks import Remark

USUAL_KEYS = ("chat_template", "tokenizer_class", "bos_token", "eos_token", "added_tokens_decoder")


def named_templates(config: dict[str, Any], name: str) -> dict[str, str]:
    """`chat_template` is one template, whose name is then "default", or a list of named ones."""
    entries = config.get("chat_template") or []
    if isinstance(entries, str):
        entries = [{"name": "default", "template": entries}]
    if not isinstance(entries, list) or not all(map(_is_named_template, entries)):
        raise InputError(Remark("sources.bad-chat-template", path=name))
    return {entry["name"]: replace_invalid(entry["template"]) for entry in reversed(entries)}


def _is_named_template(entry: Any) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in ("name", "template"))


def token_fields(config: dict[str, Any]) -> dict[str, Any]:
    """As fields of `Model`. What the file does not give stays unknown, since a converter fills it in from others."""
    fields: dict[str, Any] = {}
    for key in ("bos_token", "eos_token"):
        token = config.get(key)
        text = token.get("content") if isinstance(token, dict) else token
        if isinstance(text, str):
            fields[key] = replace_invalid(text)
    if isinstance(add_bos := config.get("add_bos_token"), bool):
        fields["add_bos"] = add_bos
    return fields
