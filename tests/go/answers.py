"""Our answers in the form of Ollama's, and the recorded cases.

A case has a `template`, and a `request` unless it uses request.json. test_live.py records its `expect`.
"""

import json
import re
from pathlib import Path

import promptglass

RECORDED = Path(__file__).with_name("recorded.json")
CASES = json.loads(RECORDED.read_bytes())
REQUEST = json.loads(RECORDED.with_name("request.json").read_bytes())


def request_of(case):
    """Tools go only to templates that Ollama lets have them."""
    return case.get("request") or (REQUEST if ".Tools" in case["template"] else {"messages": REQUEST["messages"]})


def masked(outcome):
    return {key: re.sub("0x[0-9a-f]{9,}", "ADDRESS", str(value)) for key, value in outcome.items()}


def answer(template, request):
    """The same from a plain run and a traced one."""
    try:
        result = promptglass.Model(template=template).render(request, context_length=131072)
    except promptglass.OllamaError as error:
        assert error.hint is None or error.hint.text()
        # Ollama's reply to a panic is empty.
        return masked(
            {"status": error.status, "error": "" if "interface conversion" in error.message else error.message}
        )
    assert "".join(result.prompt[span.start : span.end] for span in result.spans) == result.prompt
    return masked({"prompt": result.prompt})
