"""What no recording can show: unknowns, the clock, places, declines."""

import datetime
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.chat_templates import read_template

from promptglass.errors import OllamaError, UnsupportedError
from promptglass.jinja import ChatTemplate
from promptglass.jinja.conversation import MEDIA_MARKER
from promptglass.request.types import Message, Parameters, Tool, ToolFunction
from promptglass.run import Run

GO = [Message("user", "go")]
TOOLS = [Tool("function", None, ToolFunction("f", "", Parameters("object", properties={})))]
MOMENT = datetime.datetime(2025, 3, 4, 15, 6, 7)


def render(template, messages=GO, tools=None, now=None, format=None):
    run = Run(now)
    template = ChatTemplate(template, "<s>", "</s>", False) if isinstance(template, str) else template
    return template.render(messages, tools, None, run, format), [note.id for note in run.notes]


def only_for_go(text):
    return f"{{% if messages[0].content == 'go' %}}{text}{{% endif %}}"


def text_at(position):
    return position.text[position.start : position.end]


def test_unknown_tokens_get_stand_ins_and_notes():
    prompt, notes = render(ChatTemplate(read_template("plain.jinja")))
    assert prompt == "⟪BOS⟫<user>go⟪EOS⟫\n<assistant>"
    assert notes == ["jinja.unknown-bos", "jinja.unknown-eos", "jinja.leading-bos"]


def test_unknown_tokens_that_never_show_get_no_note():
    assert render(ChatTemplate("{{ bos_token }}{{ messages[0].content }}", add_bos=True)) == ("go", [])


def test_added_tokens_are_removed_only_where_the_template_wrote_them():
    tokens = {"bos_token": "<s>", "eos_token": "</s>", "add_bos": True, "add_eos": True}
    messages = [Message("user", "<s>a</s>")]
    wrapping = ChatTemplate("{{ bos_token + messages[0].content + eos_token }}", **tokens)
    assert render(wrapping, messages)[0] == "<s>a</s>"
    assert render(ChatTemplate("{{ messages[0].content }}", **tokens), messages)[0] == "<s>a</s>"


def test_dates_follow_the_pinned_time():
    source = "{{ date_string }}|{{ datetime }}|{{ strftime_now('%A %B %-d %e %F %I:%M %p 100%% é') }}"
    expected = "04 Mar 2025|Mar 04 2025|Tuesday March 4  4 2025-03-04 03:06 PM 100% é"
    assert render(source, now=MOMENT) == (expected, [])


@pytest.mark.parametrize(
    ("source", "notes"),
    [
        ("{{ strftime_now('%Y-%m-%d').split('-')[0]|int + 1 }}", ["model.local-date"]),
        ("{{ date_string }}", ["model.local-date"]),
        ("{% set today = strftime_now('%F') %}{% if tools %}{{ today }}{% endif %}", []),
        ("{% if messages[0].content != 'go' %}{{ date_string }}{% endif %}", []),
    ],
)
def test_the_local_date_is_noted_only_when_it_shows(source, notes):
    assert render(source)[1] == notes


def test_the_tool_use_template_takes_requests_with_tools():
    template = ChatTemplate("default", tool_use="with tools")
    assert render(template) == ("default", [])
    assert render(template, tools=TOOLS) == ("with tools", ["jinja.tool-use-template"])
    assert template.source_for(TOOLS) == "with tools"


def test_images_become_markers_after_the_text():
    prompt, notes = render("{{ messages[0].content }}", [Message("user", "See", images=[b"1", b"2"])])
    assert (prompt, notes) == ("See" + 2 * MEDIA_MARKER, ["jinja.media-marker"])


@pytest.mark.parametrize(("data", "kind"), [(b"\xff\xd8\xff", "image"), (b"ID3", "audio")])
def test_media_needs_a_projector(data, kind):
    with pytest.raises(OllamaError, match=f'"message":"{kind} input is not supported') as caught:
        render(ChatTemplate("ab", projector=False), [Message("user", images=[data])])
    assert caught.value.status == 500


def test_an_invalid_format_is_ollamas_error():
    with pytest.raises(OllamaError) as caught:
        render("ab", format="xml")
    assert caught.value.message == r'invalid format: "\"xml\""; expected "json" or a valid JSON Schema object'


def test_an_error_points_at_its_tag_in_the_file_as_saved():
    with pytest.raises(OllamaError) as caught:
        render("é\r\n\r\n" + only_for_go("\r\n{{ raise_exception('No.') }}"))
    position = caught.value.position
    assert (position.document, position.line, text_at(position)) == ("chat_template", 4, "{{ raise_exception('No.') }}")
    assert caught.value.hint.args == {"message": "No."}


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("{{ 9**9**9 }}", "**"),
        (r"{{ '\u00e9' }}", r"\u"),
        ("{% raw %}{% endraw %}", "raw"),
        ("{% include 'secret' %}", "include"),
        ("{{ (1,) }}", ","),
        ("{{ 1, 2 }}", "2"),
        ("{{ 1e3 }}", "e3"),
        ("{% if 1: %}{% endif %}", ":"),
        ("{% for x in y recursive %}{% endfor %}", "for"),
        ("{{ x is none|string }}", "|"),
        ("{%+ if 1 %}{% endif %}", "+"),
        ("{% if 1 %}", "%}"),
        ("{# open", "{#"),
        ("{{ 'open", "'"),
        ("{{", "{"),
    ],
)
def test_syntax_that_llama_server_lacks_is_declined(source, place):
    with pytest.raises(UnsupportedError) as caught:
        render(source)
    assert text_at(caught.value.position) == place


@pytest.mark.parametrize(
    "construct",
    [
        "{{ 'a b'.split(sep=' ') }}",
        "{{ 1 / 0 }}",
        "{{ 9007199254740993 + 1 }}",
        "{{ [2, 'a']|sort }}",
        "{{ ({'b': 1, 'a': 2}|dictsort).a }}",
        "{% set l = [] %}{{ l }}{% set _ = l.append(1) %}",
        "{{ strftime_now('%Z') }}",
    ],
)
def test_what_we_do_not_reproduce_is_declined(construct):
    with pytest.raises(UnsupportedError) as caught:
        render(only_for_go(construct))
    assert caught.value.reason.id == "jinja.unknown-construct"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("{% if messages|length > 2 %}{{ raise_exception('Too long') }}{% endif %}", "jinja.no-start"),
        ("{{ messages.pop(0).content }}", "jinja.no-start"),
        (
            "{% for m in messages %}{% for c in m.tool_calls %}"
            '{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments|string }} }'
            "{% endfor %}{% endfor %}",
            "jinja.broken-json",
        ),
    ],
)
def test_a_template_that_stops_llama_server_from_starting_is_declined(source, reason):
    with pytest.raises(UnsupportedError) as caught:
        render(source)
    assert caught.value.reason.id == reason


def test_a_template_cannot_change_the_request():
    template = ChatTemplate("{% set first = messages[0] %}{{ first.content }}{% set first.content = 'changed' %}")
    assert [render(template)[0] for _ in range(2)] == ["go", "go"]


def test_a_used_template_pickles_and_is_shared_by_threads():
    template = ChatTemplate(read_template("tools.jinja"))
    with ThreadPoolExecutor(4) as pool:
        prompts = list(pool.map(lambda n: render(template, [Message("user", str(n))])[0], range(40)))
    assert prompts == [f"<user>{n}\n<assistant>" for n in range(40)]
    assert render(pickle.loads(pickle.dumps(template))) == render(template)


def test_jinja2_is_not_imported_before_the_first_render():
    code = "import sys, promptglass.jinja as j; j.ChatTemplate('{{ 1 }}'); sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
