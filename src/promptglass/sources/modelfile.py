"""A Modelfile's commands, cut out of its text as `ollama create` cuts them, each with its place."""

from __future__ import annotations

import re
from typing import NamedTuple

from promptglass.errors import LimitError, OllamaError, Position
from promptglass.go.strings import is_print
from promptglass.ollama.provenance import SourceMap
from promptglass.remarks import Remark
from promptglass.sources import modelfile_hints as hints
from promptglass.sources.modelfile_words import KEYWORDS, ROLES
from promptglass.texts import end_of

COMMANDS = 20_000

_BLANK = " \t\r\n"
_BETWEEN_COMMANDS = re.compile(r"(?:[ \t\r\n]+|#[^\r\n]*)*+")
_KEYWORD = re.compile(r".[A-Za-z]*")
_NAMES = {"parameter": re.compile(r"[A-Za-z0-9_]*"), "message": re.compile(r"[A-Za-z]*")}
_LINE = re.compile(r"[^\r\n]*")

# Ollama files commands and parameters under one kind of name, so `PARAMETER system x` is `SYSTEM x`.
_PARAMETERS_THAT_ARE_COMMANDS = {"model": "from"} | {k: k for k in KEYWORDS if k not in ("from", "parameter")}


class Command(NamedTuple):
    """One command. All offsets are into the Modelfile's text."""

    keyword: str
    """In lower case."""
    name: str
    """A parameter's name or a message's role."""
    start: int
    end: int
    value_start: int
    value_end: int
    raw: str
    """The value as typed, with its quotes."""
    quote: str
    value: str
    """What Ollama keeps."""
    stripped: tuple[int, ...]
    """Where the characters are that Ollama drops from the value without a word."""
    source_map: SourceMap

    @property
    def position(self) -> Position:
        """The place of the value."""
        return self.source_map.position(self.value_start, self.value_end)


class Modelfile(NamedTuple):
    text: str
    path: str | None
    commands: tuple[Command, ...]

    def all(self, keyword: str) -> list[Command]:
        return [command for command in self.commands if command.keyword == keyword]

    def last(self, keyword: str) -> Command | None:
        return next((command for command in reversed(self.commands) if command.keyword == keyword), None)

    def position(self, start: int, end: int) -> Position:
        return Position("modelfile", self.text, start, end, self.path)


def parse_modelfile(text: str, path: str | None = None) -> Modelfile:
    """Raises OllamaError with the words of `ollama create`."""
    modelfile, error = parse_until_error(text, path)
    if error:
        raise error
    if not modelfile.last("from"):
        raise OllamaError(400, "no FROM line", modelfile.position(0, 0), Remark("modelfile.no-from"))
    return modelfile


def parse_until_error(text: str, path: str | None = None) -> tuple[Modelfile, OllamaError | None]:
    """The commands before the first fault, and that fault."""
    parser, fault = _Parser(text, path), None
    try:
        parser.parse()
    except OllamaError as error:
        fault = error
    return Modelfile(text, path, tuple(parser.commands)), fault


def _one_of(words: tuple[str, ...]) -> str:
    *most, last = (f'"{word}"' for word in words)
    return f"must be one of {', '.join(most)}, or {last}"


class _Parser:
    def __init__(self, text: str, path: str | None) -> None:
        self.text = text
        self.path = path
        self.commands: list[Command] = []
        self.dropped = {char for char in set(text) if char not in _BLANK and not is_print(char)}
        self.deletions = dict.fromkeys(map(ord, self.dropped))

    def parse(self) -> None:
        at = end_of(_BETWEEN_COMMANDS, self.text, 0)
        while at < len(self.text):
            if len(self.commands) == COMMANDS:
                raise LimitError(Remark("modelfile.too-many", limit=COMMANDS))
            at = end_of(_BETWEEN_COMMANDS, self.text, self.command(at))

    def command(self, start: int) -> int:
        """command = keyword SPACE [name SPACE] value"""
        keyword, at = self.keyword(start)
        name = ""
        if keyword in _NAMES:
            name, at = self.name(keyword, start, at)
        if keyword == "parameter" and name in _PARAMETERS_THAT_ARE_COMMANDS:
            keyword, name = _PARAMETERS_THAT_ARE_COMMANDS[name], ""

        quote, end = self.value_extent(at)
        typed = self.text[at:end]
        kept = self.kept(typed)
        value = kept.strip(_BLANK)
        stripped = (
            () if len(kept) == len(typed) else tuple(i for i, char in enumerate(typed, at) if char in self.dropped)
        )
        source_map = SourceMap(
            "modelfile", self.text, self.path, at, stripped, len(kept) - len(kept.lstrip(_BLANK)) + len(quote)
        )
        raw = typed.strip(_BLANK)
        value_start = end - len(typed.lstrip(_BLANK))
        value_end = value_start + len(raw)
        value = value[len(quote) : len(value) - len(quote)]
        self.commands.append(
            Command(keyword, name, start, value_end, value_start, value_end, raw, quote, value, stripped, source_map)
        )
        return end

    def keyword(self, start: int) -> tuple[str, int]:
        """The first character may be anything: an invisible one is dropped, and the rest may still be a keyword."""
        end = end_of(_KEYWORD, self.text, start)
        keyword = self.kept(self.text[start:end]).lower()
        if keyword in KEYWORDS and self.text.startswith((" ", "\t"), end):
            return keyword, end + 1
        message = "unexpected EOF" if end == len(self.text) else self.on_line(end, f"command {_one_of(KEYWORDS)}")
        word = hints.word_at(self.text, start)
        hint = hints.for_keyword(self.text, word, self.commands[-1] if self.commands else None)
        raise self.error(message, start, start + len(word), hint)

    def name(self, keyword: str, command_start: int, start: int) -> tuple[str, int]:
        end = end_of(_NAMES[keyword], self.text, start)
        name, word = self.text[start:end], hints.word_at(self.text, start)
        if not self.text.startswith((" ", "\t"), end):
            message = "unexpected EOF" if end == len(self.text) else f"unexpected EOF: {name}"
            raise self.error(message, command_start, start + len(word), hints.for_name(keyword, word))
        if keyword == "message" and name not in ROLES:
            message = self.on_line(end, f"message role {_one_of(ROLES)}")
            raise self.error(message, start, end, hints.for_role(name))
        return name, end + 1

    def value_extent(self, start: int) -> tuple[str, int]:
        """A value ends with its line; one that opens with quotes, with the first line that ends in those quotes."""
        end = end_of(_LINE, self.text, start)
        line = self.kept(self.text[start:end]).strip(_BLANK)
        quote = '"""' if line.startswith('"""') else '"' if line.startswith('"') else ""
        line = line[len(quote) :]
        while not line.endswith(quote):
            if end == len(self.text):
                opening = self.text.index('"', start)
                hint = hints.for_open_quote(self.text, opening, quote)
                raise self.error("unexpected EOF", opening, opening + len(quote), hint)
            line_start, end = end + 1, end_of(_LINE, self.text, end + 1)
            line = self.kept(self.text[line_start:end]).rstrip(_BLANK)
        return quote, end

    def kept(self, text: str) -> str:
        return text.translate(self.deletions) if self.deletions else text

    def on_line(self, offset: int, message: str) -> str:
        """Ollama counts CR and LF each as a line, the character at fault included."""
        breaks = self.text.count("\n", 0, offset + 1) + self.text.count("\r", 0, offset + 1)
        return f"(line {breaks + 1}): {message}"

    def error(self, message: str, start: int, end: int, hint: Remark) -> OllamaError:
        return OllamaError(400, message, Position("modelfile", self.text, start, end, self.path), hint)
