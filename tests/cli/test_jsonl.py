import json

from support.cli import EXAMPLES, in_terminal, run, spawn, write

CHATML = EXAMPLES / "chatml-tools.gotmpl"
ROW = json.dumps({"messages": [{"role": "user", "content": "Hi\u202e"}, {"role": "assistant", "content": "Yo"}]})


def records(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_a_bad_line_gives_a_record_and_the_rest_go_on():
    outcome = run("render", CHATML, "--jsonl", "-", stdin=f"{ROW}\n\n{{oops\n{ROW}")
    assert outcome.status == 1
    assert [(record["line"], "error" in record) for record in records(outcome)] == [(1, False), (3, True), (4, False)]
    assert outcome.err.startswith("error: <stdin>:3: invalid character 'o'")
    assert outcome.err.endswith("3 rows, 1 error\n")


def test_an_empty_file_is_no_success():
    assert run("render", CHATML, "--jsonl", "-", stdin="\n") == (2, b"", b"error: <stdin> is empty.\n")


def test_training_records():
    outcome = run("render", CHATML, "--jsonl", "-", "--training", stdin=ROW)
    prompt = "<|im_start|>user\nHi\u202e<|im_end|>\n<|im_start|>assistant\n"
    assert records(outcome) == [{"line": 1, "prompt": prompt, "completion": "Yo<|im_end|>"}]
    assert (outcome.status, outcome.err, "\u202e" in outcome.out) == (0, "", False)


def test_json_adds_spans():
    assert records(run("render", CHATML, "--jsonl", "-", "--json", stdin=ROW))[0]["spans"]


def test_a_note_is_given_once(tmp_path):
    dated = write(tmp_path / "t.gotmpl", "{{ currentDate }}{{ len .Messages }}")
    assert run("render", dated, "--jsonl", "-", stdin=f"{ROW}\n" * 9).err.count("note:") == 1


def test_jobs_give_the_same_bytes(tmp_path):
    lines = (json.dumps({"prompt": str(number) if number % 700 else number}) for number in range(3000))
    rows = write(tmp_path / "rows.jsonl", "\n".join(lines))
    assert spawn("render", CHATML, "--jsonl", rows, "--jobs", "2") == run("render", CHATML, "--jsonl", rows)


def test_a_terminal_gets_a_progress_bar_and_the_file_only_records(tmp_path):
    rows = write(tmp_path / "rows.jsonl", f"{ROW}\n" * 20)
    with (tmp_path / "out.jsonl").open("wb") as file:
        outcome = in_terminal("render", CHATML, "--jsonl", rows, stdout=file)
    assert "━" in outcome.screen
    assert outcome.screen.endswith("20 rows\n")
    assert (tmp_path / "out.jsonl").read_bytes() == run("render", CHATML, "--jsonl", rows).stdout
