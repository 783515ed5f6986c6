import io
import itertools
import json

import pytest

from promptglass import InputError, Model, limits, render_rows
from promptglass.datasets import read_lines

MODEL = Model(template="<{{ .Prompt }}>")


def records(data: bytes):
    return [row.record for row in render_rows(MODEL, read_lines(io.BytesIO(data)))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_lines_read_the_same_however_they_are_saved(encoding, newline):
    text = newline.join(['{"prompt": "é\u2028\u010a"}', " ", '{"prompt": "b"}', ""])
    assert records(text.encode(encoding)) == [{"line": 1, "prompt": "<é\u2028\u010a>"}, {"line": 3, "prompt": "<b>"}]


def test_bytes_that_are_not_utf8_are_read_as_ollama_reads_them_and_noted():
    (row,) = render_rows(MODEL, read_lines(io.BytesIO(b'{"prompt": "caf\xe9"}')))
    assert (row.record["prompt"], row.notes[0].id) == ("<caf\ufffd>", "request.not-utf8")


def test_an_error_record_has_the_place_in_the_file():
    error = records(b'{"prompt": "a"}\n{"prompt": 5}\n')[1]["error"]
    assert (error["status"], error["position"]["line"], error["position"]["column"]) == (400, 2, 12)


@pytest.mark.parametrize(
    "line", [b'{"text": "a"}', b'{"prompt": "a"}{"prompt": "b"}', b'{"prompt": "a"}\r{"prompt": "b"}']
)
def test_nothing_on_a_line_is_passed_over_in_silence(line):
    assert records(line)[0]["error"]["kind"] == "input"


def test_an_indented_json_file_is_named_as_such():
    with pytest.raises(InputError, match="one JSON value over many lines"):
        records(json.dumps([{"prompt": "a"}], indent=1).encode())


def test_an_overlong_line_is_one_error(monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_SIZE", 20)
    long, short = records(b'{"prompt": "' + b"a" * 100 + b'"}\n{"prompt": "b"}')
    assert (long["error"]["kind"], short) == ("limit", {"line": 2, "prompt": "<b>"})


@pytest.mark.parametrize("jobs", [1, 2])
def test_rows_come_in_order_and_the_input_is_read_only_a_little_ahead(jobs):
    numbers = itertools.count()
    rows = render_rows(MODEL, ({"prompt": str(number)} for number in numbers), jobs=jobs)
    assert [row.record["prompt"] for row in itertools.islice(rows, 1200)] == [f"<{number}>" for number in range(1200)]
    rows.close()
    assert next(numbers) < 5000


@pytest.mark.parametrize(
    ("model", "requests"), [("Modelfile", []), (MODEL, "rows.jsonl"), (MODEL, {"prompt": "x"}), (MODEL, None)]
)
def test_an_argument_of_the_wrong_type_is_named(model, requests):
    with pytest.raises(InputError, match="must be"):
        list(render_rows(model, requests))
