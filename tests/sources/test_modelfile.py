import codecs
import random

import pytest

from promptglass import LimitError, OllamaError, PromptglassError, from_text
from promptglass.sources import decode_text
from promptglass.sources.modelfile import COMMANDS, parse_modelfile, parse_until_error

BAD_COMMAND = (
    'command must be one of "from", "license", "template", "system", "adapter", "draft", "renderer", "parser", '
    '"parameter", "message", or "requires"'
)


def last(text):
    return parse_modelfile(f"FROM m\n{text}").commands[-1]


def refusal(text):
    with pytest.raises(OllamaError) as caught:
        from_text(f"FROM m\n{text}")
    error = caught.value
    assert str(error.hint)
    return error.message, error.position.text[error.position.start : error.position.end], error.hint.id


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("SYSTEM  be\tkind \t", "be\tkind"),
        ("\t sYsTeM\tbe kind", "be kind"),
        ('SYSTEM " be kind "', " be kind "),
        ("SYSTEM 'be kind'", "'be kind'"),
        ("SYSTEM be # kind", "be # kind"),
        ('SYSTEM "say "yes" \\n\n# and\n"no""  ', 'say "yes" \\n\n# and\n"no"'),
        ('SYSTEM """\r\n"a"\r\n"""\r\n', '\r\n"a"\r\n'),
        ('SYSTEM """"\n"""', '"\n'),
        ('SYSTEM """"""', ""),
        ('SYSTEM "\n\n"', "\n\n"),
        ("SYSTEM \n", ""),
        ('SYSTEM \u200b"\u200b""a"\xa0""\u3000', "a"),
        ("\xa0SYSTEM 👩\u200d🔬\x1b\x00", "👩🔬"),
        ("SYSTEM \U0001f6dc\U0001fae9", "\U0001f6dc"),
    ],
)
def test_values(text, value):
    assert (last(text).keyword, last(text).value) == ("system", value)


def test_a_command_knows_its_places():
    text = 'FROM m\n# note\nMESSAGE user  "a\u200db\nc" \nLICENSE x'
    command = parse_modelfile(text).last("message")
    assert (command.name, command.quote, command.raw) == ("user", '"', '"a\u200db\nc"')
    assert text[command.start : command.end] == 'MESSAGE user  "a\u200db\nc"'
    assert [text[offset] for offset in command.stripped] == ["\u200d"]
    assert text[slice(*command.source_map.span(0, 1))] == "a"
    assert text[slice(*command.source_map.span(0, 2))] == "a\u200db"
    assert text[slice(*command.source_map.span(1, 4))] == "b\nc"


def test_a_parameter_named_as_a_command_is_that_command():
    model = from_text("PARAMETER model m\nPARAMETER system kind\nPARAMETER message USER: a: b")
    assert (model.system, [(m.role, m.content) for m in model.messages]) == ("kind", [("user", "a: b")])


@pytest.mark.parametrize(
    ("text", "line", "word", "hint"),
    [
        ("SYSTEM: x", 2, "SYSTEM:", "no-space"),
        ("SYSTEM\nx", 3, "SYSTEM", "no-value"),
        ("# a\r\n# b\r\nTEMPLTE x", 6, "TEMPLTE", "did-you-mean"),
        ("SYSTEM\xa0x y", 2, "SYSTEM\xa0x", "hidden-character"),
        ("temperature 1", 2, "temperature", "bare-parameter"),
        ("```\n", 2, "```", "code-fence"),
        ("// note\n", 2, "//", "comment"),
        ("SYSTEM one\nand two", 3, "and", "needs-quotes"),
        ("SYSTEM '''one\nand two'''", 3, "and", "other-quotes"),
        ('SYSTEM "say "one"\nand two"', 3, "and", "closed-early"),
        ("SYSTEM one\nQUANTIZE q4", 3, "QUANTIZE", "not-a-command"),
    ],
)
def test_lines_that_are_no_command(text, line, word, hint):
    assert refusal(text) == (f"(line {line}): {BAD_COMMAND}", word, f"modelfile.{hint}")


@pytest.mark.parametrize(
    ("text", "message", "place", "hint"),
    [
        ('SYSTEM """a\nb', "unexpected EOF", '"""', "open-quote"),
        ('SYSTEM "a" # b\n', "unexpected EOF", '"', "text-after-quote"),
        ("SYSTEM", "unexpected EOF", "SYSTEM", "no-value"),
        ("PARAMETER seed\n", "unexpected EOF: seed", "PARAMETER seed", "no-value"),
        ("PARAMETER num-ctx 1", "unexpected EOF: num", "PARAMETER num-ctx", "name-then-space"),
        ("MESSAGE user: a", "unexpected EOF: user", "MESSAGE user:", "name-then-space"),
        (
            "MESSAGE tool a",
            '(line 2): message role must be one of "system", "user", or "assistant"',
            "tool",
            "other-role",
        ),
        ("PARAMETER  seed 1", "unknown parameter ''", "PARAMETER  seed 1", "one-space"),
        ("PARAMETER Seed 1", "unknown parameter 'Seed'", "PARAMETER Seed 1", "did-you-mean"),
        ("PARAMETER format json", "unknown parameter 'format'", "PARAMETER format json", "request-field"),
        ("PARAMETER xyz 1", "unknown parameter 'xyz'", "PARAMETER xyz 1", "known-parameters"),
        ("PARAMETER seed 1 # one", "invalid int value [1 # one]", "1 # one", "trailing-comment"),
        ("PARAMETER use_mmap yes", "invalid bool value [yes]", "yes", "takes-bool"),
        ("PARAMETER top_p -inf\nPARAMETER min_p nan", "json: unsupported value: NaN", "nan", "takes-float"),
        ("REQUIRES 0.1-a", "requires must be a valid semver (e.g. 0.14.0)", "0.1-a", "requires"),
    ],
)
def test_other_refusals(text, message, place, hint):
    assert refusal(text) == (message, place, f"modelfile.{hint}")


def test_no_from():
    with pytest.raises(OllamaError, match=r"^no FROM line$"):
        from_text('SYSTEM "a"\nPARAMETER seed 1')


def test_too_many_commands():
    with pytest.raises(LimitError):
        parse_modelfile("FROM m\n" * (COMMANDS + 1))


def test_the_commands_before_a_fault_are_at_hand():
    modelfile, error = parse_until_error("FROM m\nSYSTEM a\nb c")
    assert ([command.value for command in modelfile.commands], error.position.line) == (["m", "a"], 3)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("seed +007", 7),
        ('seed "-3"', -3),
        ("top_p .5", 0.5),
        ("top_p 0.123456789", 0.12345679),
        ("top_p 0x1p-2", 0.25),
        ("top_p 1_0", 10),
        ("top_p 1e-60", 0),
        ("top_p 3.4028235e38", 3.4028235e38),
        ("use_mmap T", True),
        ("top_p inf\nPARAMETER top_p 1", 1),
    ],
)
def test_parameter_values(setting, value):
    assert from_text(f"FROM m\nPARAMETER {setting}").parameters == {setting.split()[0]: value}


@pytest.mark.parametrize(
    "setting",
    ["seed 1.0", "seed 1_0", "seed ٣", f"seed {2**63}", f"seed {'9' * 5000}", "top_p 4e38", "top_p 0x1", "top_p 0,7"],
    ids=lambda setting: setting[:12],
)
def test_bad_numbers(setting):
    name, value = setting.split()
    assert refusal(f"PARAMETER {setting}")[0] == f"invalid {'int' if name == 'seed' else 'float'} value [{value}]"


def test_stops_add_up_and_deprecated_parameters_are_passed_over():
    model = from_text('FROM m\nPARAMETER stop a\nPARAMETER mirostat ?\nPARAMETER stop " b"\nREQUIRES v1.2.3-rc.1+x')
    assert model.parameters == {"stop": ["a", " b"]}
    assert "modelfile.deprecated" in [note.id for note in model.notes]


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (codecs.BOM_UTF8 + "FROM é".encode(), "FROM é"),
        (codecs.BOM_UTF16_BE + "FROM 😀".encode("utf-16-be"), "FROM 😀"),
        ("FROM \udc00\udc00m".encode("utf-16", "surrogatepass") + b"!", "FROM \ufffdm\ufffd"),
        (b"FROM \xe6\x97m", "FROM \ufffdm"),
        (codecs.BOM_UTF8 + b"FROM \xe6\x97m", "FROM \ufffd\ufffdm"),
    ],
)
def test_decoding(data, text):
    assert decode_text(data, "<stdin>") == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_encodings_that_ollama_cannot_read_are_named(encoding):
    with pytest.raises(OllamaError) as caught:
        from_text(decode_text("FROM m\n".encode(encoding), "<stdin>"))
    assert (caught.value.message, caught.value.hint.id) == (f"(line 1): {BAD_COMMAND}", "modelfile.no-byte-order-mark")


def test_any_text_gives_a_model_or_our_error_and_maps_back():
    pieces = ["\nSYSTEM ", "\nTEMPLATE ", "\rMESSAGE user ", "\nPARAMETER stop ", "\nPARAMETER ", "\nREQUIRES ", "\n#"]
    pieces += ['"', '"""', " ", "\t", "\n", "\r\n", "a", "é", "\u200d", "\xa0", "\0", "\ud800", "{{", "}}", "top_p "]
    chance, sound = random.Random(2), 0
    for _ in range(1500):
        text = "FROM m\nSYSTEM " + "".join(chance.choices(pieces, k=chance.randint(1, 12)))
        for command in parse_until_error(text)[0].commands:
            places = [command.source_map.span(index, index + 1) for index in range(len(command.value))]
            assert [text[start:end] for start, end in places] == list(command.value)
        try:
            sound += bool([str(note) for note in from_text(text).notes])
        except PromptglassError as error:
            assert error.to_json()["position"]["document"] == "modelfile"
    assert sound > 300
