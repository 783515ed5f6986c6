from pathlib import Path

import pytest

import promptglass
from promptglass.markers import find_markers
from promptglass.samples import sample_for

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("example", "sample"),
    [
        ("chatml-tools", "tools"),
        ("thinking", "thinking"),
        ("per-turn", "conversation"),
        ("fill-in-the-middle", "conversation"),
    ],
)
def test_good_examples_serve_their_sample_and_are_clean(example, sample):
    model = promptglass.load(EXAMPLES / f"{example}.gotmpl")
    name, body = sample_for(model.inspect())
    assert name == sample
    assert body["messages"][-1]["content"] in model.render(body).prompt
    assert promptglass.check(model) == []


def test_faulty_examples_have_their_fault():
    assert [finding.rule for finding in promptglass.check(EXAMPLES / "go-struct.gotmpl")] == ["go-value-printed"]
    chat_template = (EXAMPLES / "chatml-tools.jinja").read_text()
    ignored = promptglass.load(EXAMPLES / "template-ignored.gotmpl", chat_template=chat_template)
    assert "template-ignored" in [finding.rule for finding in promptglass.check(ignored)]


def test_markers_are_told_from_ordinary_text():
    text = "<|im_start|>a < b > c <b>[INST] [1] <｜User｜></tool_call><turn|>"
    found = [text[start:end] for start, end in find_markers(text)]
    assert found == ["<|im_start|>", "[INST]", "<｜User｜>", "</tool_call>", "<turn|>"]
