"""Templates come from strangers."""

import contextlib
import random

import pytest
from support.chat_templates import read_cases, source_of

from promptglass.errors import LimitError, PromptglassError
from promptglass.jinja import ChatTemplate
from promptglass.request.types import Message
from promptglass.run import Run


def render(source, messages=None, *, traced=False):
    return ChatTemplate(source, "", "", False).render(
        messages or [Message("user", "go")], None, None, Run(traced=traced)
    )


def repeated(body, times=99):
    return f"{{% set ns = namespace(x='ab', l=[1], t=(1, 2)) %}}{{% for i in range({times}) %}}{body}{{% endfor %}}"


HOSTILE = {
    "repeat": "{{ 'a' * 10000000000 }}",
    "range": "{{ range(2000000000) }}",
    "empty loops": "{% set r = range(999) %}" + "{% for i in r %}" * 4 + "{% endfor %}" * 4,
    "recursion": "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
    "branching calls": "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(50) }}",
    "doubled string": repeated("{% set ns.x = ns.x + ns.x %}"),
    "doubled list": repeated("{% set ns.l = ns.l + ns.l %}"),
    "doubled tree": repeated("{% set ns.l = [ns.l, ns.l] %}") + "{{ ns.l|tojson }}",
    "doubled tuple": repeated("{% set ns.t = (ns.t, ns.t) %}") + "{{ ns.t == ns.t }}",
    "list in itself": "{% set l = [] %}{% set _ = l.append(l) %}{{ l }}",
    "repeated scans": "{% set s = 'a' * 1000000 %}" + repeated("{{ 'b' in s }}", 9999),
    "repeated output": "{% set s = 'a' * 1000000 %}" + repeated("{{ s }}"),
    "replace": "{{ ('a' * 99999).replace('a', 'b' * 99999) }}",
    "indent": "{{ [1]|tojson(indent=2000000000) }}",
    "parentheses": "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
    "lists": "{{ " + "[" * 5000 + "]" * 5000 + " }}",
    "blocks": "{% if 1 %}" * 500 + "{% endif %}" * 500,
    "elifs": "{% if 0 %}" + "{% elif 0 %}" * 200 + "{% endif %}",
    "filters": "{{ 'a'" + "|trim" * 2000 + " }}",
}


@pytest.mark.parametrize("source", HOSTILE.values(), ids=HOSTILE)
def test_hostile_templates_reach_a_limit(source):
    with pytest.raises(LimitError):
        render(source)


def test_python_is_out_of_reach():
    source = "ab{{ ''.__class__ }}{{ messages.__len__ }}{{ messages[0]['__init__'] }}{{ u.hint }}{{ lipsum }}{{ self }}"
    assert render(source) == "ab"


def test_long_chains_are_ordinary():
    assert render("{{ 1" + " + 1" * 400 + " }}") == "401"
    assert render("{% if 0 %}" + "{% elif 0 %}" * 100 + "{% else %}last{% endif %}") == "last"


def test_a_template_may_look_through_all_messages_for_each():
    source = (
        "{% for a in messages %}{% for b in messages %}{% if b.role == 'tool' %}{% endif %}{% endfor %}.{% endfor %}"
    )
    assert render(source, [Message("user", "a")] * 700) == "." * 700


def test_damaged_templates_give_a_prompt_or_one_of_our_errors():
    chance, sources = random.Random(1), [source_of(case) for case in read_cases() if case["template"]]
    rendered = 0
    for _ in range(600):
        source, other = chance.sample(sources, 2)
        at, start = chance.randrange(len(source)), chance.randrange(len(other))
        damaged = source[:at] + other[start : start + chance.randrange(6)] + source[at + chance.randrange(4) :]
        with contextlib.suppress(PromptglassError):
            assert render(damaged) == render(damaged, traced=True)
            rendered += 1
    assert rendered > 50
