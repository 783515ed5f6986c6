"""Every sentence exists in every language with the same arguments, and the code and the catalogue agree."""

import ast
import json
import re
import string
from pathlib import Path

import pytest

from promptglass.remarks import LANGUAGES

PACKAGE = Path(__file__).parents[1] / "src" / "promptglass"
NODES = [node for path in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]


def catalogue(language):
    files = (PACKAGE / "locales" / language).glob("*.json")
    return {f"{file.stem}.{key}": text for file in files for key, text in json.loads(file.read_bytes()).items()}


def arguments(sentence):
    return {name for _, name, _, _ in string.Formatter().parse(sentence) if name is not None}


ENGLISH = catalogue("en")


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_nothing_is_left_untranslated(language):
    translated = catalogue(language)
    assert translated.keys() == ENGLISH.keys()
    assert [key for key, text in ENGLISH.items() if arguments(text) != arguments(translated[key])] == []
    assert [
        key for key, text in ENGLISH.items() if text == translated[key] and len(re.findall(r" [a-z]+ ", text)) > 1
    ] == []


def test_every_remark_has_a_sentence_and_its_arguments():
    calls = [node for node in NODES if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Remark"]
    literal = [call for call in calls if isinstance(call.args[0], ast.Constant)]
    assert len(literal) > 100
    for call in literal:
        given = {keyword.arg for keyword in call.keywords}
        assert None in given or arguments(ENGLISH[call.args[0].value]) <= given, ast.unparse(call)


def test_every_sentence_is_used():
    texts = {node.value for node in NODES if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    built = [node.values[0] for node in NODES if isinstance(node, ast.JoinedStr) and node.values]
    prefixes = tuple(part.value for part in built if isinstance(part, ast.Constant) and "." in part.value)
    assert [key for key in ENGLISH if key not in texts and not key.startswith(prefixes)] == []
