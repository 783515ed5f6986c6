"""Answers of a llama-server built from the reference source."""

import pytest
from support.chat_templates import REQUESTS, read_cases, source_of

from promptglass.errors import OllamaError
from promptglass.jinja import ChatTemplate
from promptglass.request.decode import decode_request
from promptglass.run import Run


@pytest.mark.parametrize("traced", [False, True], ids=["plain", "traced"])
@pytest.mark.parametrize("case", read_cases(), ids=lambda case: case["name"])
def test_answer(case, traced):
    request, run = decode_request(REQUESTS[case["request"]]), Run(traced=traced)
    template = ChatTemplate(source_of(case) or None, "<s>", "</s>", False)
    try:
        prompt = template.render(request.messages, request.tools, request.think, run, request.format)
    except OllamaError as error:
        assert {"status": error.status, "error": error.message} == case["answer"]
        assert error.hint.text()
    else:
        assert {"prompt": prompt} == case["answer"]
        if traced:
            assert [0, *(span.end for span in run.spans)] == [*(span.start for span in run.spans), len(prompt)]
