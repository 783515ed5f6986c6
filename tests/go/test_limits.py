import random

import pytest
from go.answers import answer
from go.random_templates import SLIPS, random_request, random_template

import promptglass
from promptglass.ollama.template import completions

HI = {"prompt": "hi"}
MESSAGES = "{{ if 0 }}{{ .Messages }}{{ end }}"


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        ("{{ range 2000000000 }}{{ end }}", "go.too-many-steps"),
        ("{{ range 100000 }}{{ range 100000 }}{{ end }}{{ end }}", "go.too-many-steps"),
        ('{{ $s := "ab" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}', "go.too-long"),
        ('{{ $s := printf "%999999d" 1 }}{{ range 99 }}{{ $s }}{{ end }}', "go.too-long"),
        ('{{ range 999 }}{{ $s := printf "%9999999d" 1 }}{{ end }}', "go.too-many-steps"),
        ('{{ define "a" }}{{ template "a" print . 1 }}{{ end }}{{ template "a" "" }}', "go.too-many-calls"),
        ("{{" + "(" * 5000, "go.too-deep"),
        ("{{ if 1 }}" * 101, "go.too-deep"),
        ("{{.}}" * 140_000, "go.too-many-tokens"),
    ],
    ids=lambda value: value[:40],
)
def test_refused(template, reason):
    with pytest.raises(promptglass.LimitError) as caught:
        answer(template + MESSAGES, HI)
    assert caught.value.reason.id == reason


@pytest.mark.parametrize(
    "template",
    [
        "{{ if 0 }}" + "{{ else if 0 }}" * 200 + "{{ else if 1 }}x{{ else if 1 }}y{{ else }}z{{ end }}",
        "{{ $x := 1 }}" + "{{ range 1 }}" * 90 + '{{ $x = "x" }}' + "{{ end }}" * 90 + "{{ $x }}",
        "{{ " + "(print " * 90 + '"x"' + ")" * 90 + " }}",
        '{{ "x"' + " | print" * 2000 + " }}",
        "{{ range 9000000000000 }}x{{ break }}{{ end }}",
        "".join(f"{{{{ $v{i} := 0 }}}}" for i in range(9))
        + "{{ range 9 }}"
        + "".join(f"{{{{ $v{i} = $v{i + 1} }}}}" for i in range(8))
        + '{{ $v8 = "x" }}{{ end }}{{ $v0 }}',
    ],
    ids=["else-if", "loops", "parentheses", "pipeline", "break", "types that change"],
)
def test_large_but_ordinary(template):
    assert answer(template + MESSAGES, HI) == {"prompt": "x"}


def test_a_long_conversation_earns_more_steps():
    inner = '{{ range $.Messages }}{{ if eq .Role "a" "b" "c" }}{{ .Content }}{{ end }}{{ end }}'
    messages = [{"role": "tool", "content": "."}] * 2000
    model = promptglass.Model(template="{{ range .Messages }}" + inner + "x{{ end }}")
    assert model.render({"messages": messages}).prompt == "x" * 2000


def test_every_input_ends_in_a_result_or_one_of_our_errors():
    outcomes = set()
    for seed in range(300):
        rng = random.Random(seed)
        template = random_template(rng) if seed % 2 else "{{" + "".join(rng.choices(SLIPS, k=rng.randrange(12)))
        completions(template, rng.randrange(len(template)))
        try:
            outcomes.add(answer(template, random_request(rng)).get("status"))
        except (promptglass.LimitError, promptglass.UnsupportedError) as error:
            assert error.reason.text()
    assert outcomes == {None, "400", "500"}
