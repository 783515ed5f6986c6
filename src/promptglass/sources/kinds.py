"""Which kind of source a text is, told by its content."""

from __future__ import annotations

import re
from typing import Literal

from promptglass.sources.modelfile_words import KEYWORDS

Kind = Literal["modelfile", "go", "jinja", "tokenizer_config"]

# The patterns are compiled on first use: most texts need few of them.
_JSON_OBJECT = r'\s*\{\s*(?:"(?:[^"\\\n]|\\.)*+"\s*:|\}\s*$)'
_TAG = r"\{[{%#]"
_COMMENT_LINE = r"(?m)^[ \t]*+#.*"
_STARTS_WITH_KEYWORD = rf"(?i)\s*+(?:{'|'.join(KEYWORDS)})[ \t]"
# Prose can start a line with "From" or "System" too, but not like this.
_FROM_LINE = r"""(?m)^[ \t]*+(?:FROM[ \t]|(?i:from)[ \t]++(?:["./~\\]|[^\s{]++[ \t]*+$))"""
_OTHER_COMMAND = (
    r"(?m)^[ \t]*+(?:(?:TEMPLATE|PARAMETER|MESSAGE|RENDERER|PARSER|ADAPTER)[ \t]"
    r'|(?i:template|system|license)[ \t]++")'
)
# In a Modelfile, a template's tags stand inside a command, unless its keyword was forgotten.
_HOLDS_TAGS = r"(?m)^[ \t]*+(?:FROM|(?i:template|system|message|license|parameter))[ \t]"
_GO_TAG = r"\{\{-?\s*+(?:[.$]|/\*|(?:if|else|end|range|with|define|template|json|printf?|index)(?:\s|-?\}\}))"
_JINJA_TAG = r"\{%[-+]?\s*+[a-z]|\{#[-\s]|\{\{-?\s*+(?:messages?|tools|[be]os_token)\b|\{\{-?\s*+'(?:[^'\\]|\\.){2}"


def kind_of(text: str, *, likely_jinja: bool = False) -> Kind:
    """Never fails. A text that is nothing else is a Go template, as any text is to Ollama, unless `likely_jinja`."""
    if re.match(_JSON_OBJECT, text) and ('"chat_template"' in text or not _has_template_tags(text)):
        return "tokenizer_config"
    # A Modelfile in UTF-16 without a byte order mark reaches Ollama, and us, with a NUL after each letter.
    if _is_modelfile(text.replace("\0", "").replace("\r", "\n")):
        return "modelfile"
    lead = len(re.findall(_JINJA_TAG, text)) - len(re.findall(_GO_TAG, text))
    return "jinja" if lead > 0 or (lead == 0 and likely_jinja) else "go"


def _has_template_tags(text: str) -> bool:
    return bool(re.search(_GO_TAG, text) or re.search(_JINJA_TAG, text))


def _is_modelfile(text: str) -> bool:
    if text.startswith(("{{", "{%", "{#")):
        return False
    text = re.sub(_COMMENT_LINE, "", text)
    head = re.split(_TAG, text, maxsplit=1)[0]
    if head != text and not re.search(_HOLDS_TAGS, head):
        return False
    if re.search(_FROM_LINE, head) or re.search(_OTHER_COMMAND, head):
        return True
    return bool(re.match(_STARTS_WITH_KEYWORD, head) and (head == text or re.search(_FROM_LINE, text)))
