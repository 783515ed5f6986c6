"""What the author of a Modelfile that Ollama refuses most likely meant."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from promptglass.remarks import Remark
from promptglass.request.schema import OPTION_TYPES
from promptglass.sources.modelfile_words import KEYWORDS, ROLES
from promptglass.spelling import near_words

if TYPE_CHECKING:
    from promptglass.sources.modelfile import Command

_WORD = re.compile(r"[^ \t\r\n]{0,80}")
_PROSE_COMMANDS = ("template", "system", "message", "license")


def word_at(text: str, start: int) -> str:
    match = _WORD.match(text, start)
    return match[0] if match else ""


def for_keyword(text: str, word: str, previous: Command | None) -> Remark:
    """For a line that starts with `word`, which is not a keyword followed by a space."""
    letters = re.split(r"[^a-z0-9_]", word.lower(), maxsplit=1)[0]
    if "\0" in word:
        return Remark("modelfile.no-byte-order-mark")
    if hidden := _hidden_character(word):
        return hidden
    if word.startswith("```"):
        return Remark("modelfile.code-fence")
    if previous and previous.keyword in _PROSE_COMMANDS and previous.value.startswith(("'", "“", "”", "`")):
        return Remark("modelfile.other-quotes", keyword=previous.keyword.upper())
    if word.lower() in KEYWORDS:
        return Remark("modelfile.no-value", words=word.upper())
    if letters in KEYWORDS:
        return Remark("modelfile.no-space", keyword=letters.upper())
    if letters in OPTION_TYPES:
        return Remark("modelfile.bare-parameter", name=letters)
    if near := near_words(letters, KEYWORDS):
        return Remark("modelfile.did-you-mean", word=near[0].upper())
    if word.startswith(("//", "/*", ";", "--")):
        return Remark("modelfile.comment")
    if previous and previous.keyword in _PROSE_COMMANDS and not (word.isalpha() and word.isupper()):
        keyword = previous.keyword.upper()
        if not previous.quote:
            return Remark("modelfile.needs-quotes", keyword=keyword)
        return Remark("modelfile.closed-early", keyword=keyword, line=text.count("\n", 0, previous.end) + 1)
    return Remark("modelfile.not-a-command")


def for_name(keyword: str, word: str) -> Remark:
    """For a parameter's name or a message's role that no space follows."""
    if hidden := _hidden_character(word):
        return hidden
    if re.fullmatch(r"\w*", word, re.ASCII):
        return Remark("modelfile.no-value", words=f"{keyword.upper()} {word}".rstrip())
    name = re.split(r"[^\w-]", word, maxsplit=1)[0]
    near = near_words(name, ROLES if keyword == "message" else OPTION_TYPES)
    return Remark("modelfile.name-then-space", example=f"{keyword.upper()} {near[0] if near else name}")


def _hidden_character(word: str) -> Remark | None:
    hidden = next((char for char in word if not char.isprintable()), None)
    return Remark("modelfile.hidden-character", code=f"U+{ord(hidden):04X}") if hidden else None


def for_role(role: str) -> Remark:
    if not role:
        return Remark("modelfile.one-space", keyword="MESSAGE")
    if near := near_words(role, ROLES):
        return Remark("modelfile.did-you-mean", word=near[0])
    return Remark("modelfile.other-role")


def for_open_quote(text: str, opening: int, quote: str) -> Remark:
    closing = text.find(quote, opening + len(quote))
    if closing < 0:
        return Remark("modelfile.open-quote", quote=quote)
    return Remark("modelfile.text-after-quote", quote=quote, line=text.count("\n", 0, closing) + 1)


def for_parameter_name(name: str) -> Remark:
    if not name:
        return Remark("modelfile.one-space", keyword="PARAMETER")
    if name in ("think", "format", "keep_alive", "raw", "stream"):
        return Remark("modelfile.request-field", name=name)
    if near := near_words(name, OPTION_TYPES):
        return Remark("modelfile.did-you-mean", word=near[0])
    return Remark("modelfile.known-parameters", names=", ".join(sorted(OPTION_TYPES)))


def for_parameter_value(name: str, value: str) -> Remark:
    if "#" in value:
        return Remark("modelfile.trailing-comment")
    if OPTION_TYPES[name] == "bool":
        return Remark("modelfile.takes-bool", name=name)
    if OPTION_TYPES[name] == "int":
        return Remark("modelfile.takes-int", name=name)
    return Remark("modelfile.takes-float", name=name)
