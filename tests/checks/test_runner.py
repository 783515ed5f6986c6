import random
import re
from pathlib import Path

import pytest
from support.checking import (
    AGAIN,
    CALLS,
    REPLY,
    RESULT,
    SYSTEM,
    THINKING,
    TOOLS,
    USER,
    calling,
    chat,
    jinja,
    modelfile,
    request,
    tool,
    with_tools,
)
from support.gguf_files import write_model

import promptglass
from promptglass.checks.finding import RULES, Edit, apply_edits
from promptglass.checks.probes import PROBES, probes_for
from promptglass.renderers import RENDERER_NAMES
from promptglass.renderers.parsers import usual_parser
from promptglass.sources import from_text

ROOT = Path(__file__).resolve().parents[2]
MANUAL = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
FAULTY = promptglass.Model(template=with_tools(tools="{{ len .Messages }}{{ range .Tools }}{{ .Function }}{{ end }}"))


@pytest.mark.parametrize("rule", RULES)
def test_the_manuals_examples(tmp_path, rule):
    entry = MANUAL.split(f"\n## {rule}\n")[1].split("\n## ")[0]
    blocks, found = {}, []
    for half in entry.split("\nBad:\n")[1].split("\nGood:\n"):
        blocks |= dict(re.findall(r"```(\w+)\n(.*?)\n```", half, re.DOTALL))
        special, values = ("<|im_start|>", "<|im_end|>"), {"tokenizer.ggml.add_bos_token": True}
        write_model(tmp_path / "model.gguf", blocks.get("jinja"), special=special, values=values)
        (tmp_path / "Modelfile").write_bytes(blocks["dockerfile"].encode())
        found.append([finding.rule for finding in promptglass.check(tmp_path / "Modelfile", blocks.get("json"))])
    bad, good = found
    assert rule in bad
    assert good == []


def test_the_manual_names_every_probe():
    assert [name for name in PROBES if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("name", ["chatml-tools", "thinking", "per-turn", "fill-in-the-middle"])
def test_the_sound_examples_are_clean(name):
    assert promptglass.check(ROOT / "examples" / f"{name}.gotmpl") == []


def test_a_model_gets_only_the_probes_that_it_claims():
    def probes(template):
        return set(probes_for(promptglass.Model(template=template).inspect()))

    assert probes(chat()) == {"user", "system", "second-turn", "short-messages", "late-system"}
    assert probes(with_tools(CALLS + THINKING) + "{{ if .Suffix }}{{ end }}") == set(PROBES)


def test_the_worst_comes_first_and_rules_can_be_ignored():
    assert [each.rule for each in promptglass.check(FAULTY)] == ["go-value-printed", "prefix-cache"]
    assert [each.rule for each in promptglass.check(FAULTY, ignore=["go-value-printed"])] == ["prefix-cache"]
    with pytest.raises(promptglass.InputError, match="no rule `prefix`"):
        promptglass.check(FAULTY, ignore=["prefix"])


def test_the_servers_setting_is_heeded():
    model = promptglass.Model(template=chat(), chat_template=jinja())
    assert promptglass.check(model) == []
    assert [each.rule for each in promptglass.check(model, go_template=False)] == ["template-ignored"]


def test_a_refused_model_may_come_from_a_function():
    (finding,) = promptglass.check(lambda: from_text("{{ if .Prompt }}"))
    assert (finding.rule, finding.position.line) == ("request-fails", 1)


def test_a_declined_model_is_never_clean():
    model = from_text("FROM elsewhere\nSYSTEM 'Be brief.'\n")
    assert [each.rule for each in promptglass.check(model)] == ["not-checked", "modelfile-altered"]
    assert [each.rule for each in promptglass.check(model, ignore=RULES)] == ["not-checked"]


@pytest.mark.parametrize("template", [None, chat()])
def test_a_chat_template_that_we_decline_is_one_finding(template):
    model = promptglass.Model(template=template, chat_template="{% for %}")
    assert [each.rule for each in promptglass.check(model)] == ["not-checked"]


def test_unreadable_input_and_limits_are_errors(tmp_path):
    with pytest.raises(promptglass.InputError):
        promptglass.check(tmp_path / "missing" / "Modelfile")
    with pytest.raises(promptglass.LimitError):
        promptglass.check(promptglass.Model(template='{{ printf "%999999s" "" | printf "%[1]s%[1]s" }}' * 40))


def test_a_rule_gives_at_most_a_hundred_findings():
    model = promptglass.Model(template=chat() + "{{ if .Sytem }}{{ end }}" * 150)
    assert len(promptglass.check(model)) == 100


def test_of_two_edits_that_overlap_the_first_is_made():
    def edit(start, end, replacement):
        return Edit(promptglass.Position("template", "abcdef", start, end), replacement)

    assert apply_edits("abcdef", [edit(4, 4, "+"), edit(1, 3, "X"), edit(2, 5, "Y"), edit(4, 4, "+")]) == "aXd+ef"


@pytest.mark.parametrize("renderer", RENDERER_NAMES)
def test_no_renderer_with_its_parser_has_an_error(renderer):
    findings = promptglass.check(promptglass.Model(renderer=renderer, parser=usual_parser(renderer)))
    assert [each for each in findings if each.severity == "error" or each.rule == "not-checked"] == []


def test_shuffled_templates_end_in_findings():
    sound = chat(THINKING + "{{ .Content }}" + CALLS, "{{ .System }}" + TOOLS)
    pieces, chance = re.findall(r"\{\{.*?\}\}|[^{]+|\{", sound), random.Random(5)
    body = request(SYSTEM, USER, calling("So."), RESULT, REPLY | {"thinking": "Hm."}, AGAIN, tools=[tool()])
    for _ in range(150):
        changed = list(pieces)
        for _ in range(2):
            changed.insert(chance.randrange(len(changed)), changed.pop(chance.randrange(len(changed))))
        text = modelfile("".join(changed), "PARAMETER stop <call>\n")
        for finding in promptglass.check(lambda text=text: from_text(text), body):
            assert finding.to_json()["fix"]["text"]


def test_every_edit_of_a_public_template_clears_its_finding(conformance):
    edits = 0
    for path in sorted((conformance / "data" / "go").iterdir()):
        for finding in promptglass.check(path):
            if finding.edit:
                edits += 1
                mended = promptglass.Model(template=apply_edits(finding.edit.position.text, [finding.edit]))
                assert finding.effect not in [each.effect for each in promptglass.check(mended)], path.name
    assert edits > 30
