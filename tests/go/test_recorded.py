import datetime
import pickle

import pytest
from go.answers import CASES, REQUEST, answer, request_of

import promptglass


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["template"][:50]))
def test_answer_is_ollamas(case):
    assert answer(case["template"], request_of(case)) == case["expect"]


def test_a_whole_tool_prints_as_json():
    """Not among the recorded cases, since Ollama 0.24 prints a struct here."""
    function = '{"name":"ping","description":"","parameters":{"type":"","properties":null}}'
    expected = {"prompt": f'{{"type":"function","function":{function}}}'}
    assert answer("{{ index .Tools 1 }}{{ if 0 }}{{ .Messages }}{{ end }}", REQUEST) == expected


def test_dates_come_from_the_clock_given():
    model = promptglass.Model(template='{{ currentDate "x" }} {{ yesterdayDate }}{{ len .Messages }}')
    assert model.render({"prompt": "hi"}, now=datetime.datetime(2024, 3, 1)).prompt == "2024-03-01 2024-02-291"


@pytest.mark.parametrize(
    ("template", "note"),
    [("{{ .Messages }}", "go.address"), ('{{ slice "é" 1 }}{{ len .Messages }}', "go.invalid-utf8")],
)
def test_stand_ins_are_noted(template, note):
    assert note in [remark.id for remark in promptglass.Model(template=template).render({"prompt": "hi"}).notes]


def test_a_template_pickles_after_it_has_run():
    model = promptglass.Model(template="<{{ .Prompt }}>")
    model.render({"prompt": "a"})
    assert pickle.loads(pickle.dumps(model.go)).names == ["prompt", "response"]


@pytest.mark.parametrize("action", ["{{ 1i }}", "{{ print 1+2i }}"])
def test_complex_numbers_are_declined_only_when_used(action):
    assert answer(f"{{{{ if 0 }}}}{action}{{{{ end }}}}.", {"prompt": "hi"}) == {"prompt": "."}
    with pytest.raises(promptglass.UnsupportedError):
        answer(action, {"prompt": "hi"})
