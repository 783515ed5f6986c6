import datetime
import json
import os
import shutil
import subprocess

import pytest
from support.cli import write

from promptglass import InputError, Model, assert_snapshot, compare_snapshots

MODEL = Model(template="{{ currentDate }} \n{{ range .Messages }}{{ .Content }}{{ end }}")
# As the first release wrote it. This text must pass in every later release.
FORMAT_1 = """{
  "promptglass_snapshot": 1,
  "date": "2025-01-15T12:00:00",
  "prompt": [
    "2025-01-15 \\n",
    "é\\r\\n",
    "\\u202e"
  ]
}
"""
FORMAT_1_ERROR = """{
  "promptglass_snapshot": 1,
  "date": "2025-01-15T12:00:00",
  "settings": {
    "go_template": true
  },
  "error": {
    "status": 400,
    "message": "missing request body"
  }
}
"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "a.json", [{"role": "user", "content": "é\r\n\u202e"}])
    return tmp_path


def states(*arguments, **options):
    return [str(result.state) for result in compare_snapshots(*arguments, **options)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_stored_format(folder):
    assert states(MODEL, folder, update=True) == ["written"]
    assert (folder / "a.snap").read_bytes() == FORMAT_1.encode()
    compare_snapshots(MODEL, write(folder / "b.json", ""), update=True, go_template=True)
    assert (folder / "b.snap").read_bytes() == FORMAT_1_ERROR.encode()
    assert states(MODEL, folder) == ["passed", "passed"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_snapshot_survives_windows(folder, encoding):
    (folder / "a.snap").write_bytes(FORMAT_1.replace("\n", "\r\n").encode(encoding))
    assert_snapshot(MODEL, folder)


def test_only_update_writes(folder):
    write(folder / "b.json", {"prompt": "x"})
    write(folder / "b.snap", FORMAT_1)
    write(folder / "gone.snap", FORMAT_1)
    write(folder / "jest.snap", "exports[`x`] = 1;")
    before = contents(folder)
    assert states(MODEL, folder) == ["missing", "changed", "orphaned"]
    assert contents(folder) == before
    assert states(MODEL, folder, update=True) == ["written", "updated", "removed"]
    assert sorted(path.name for path in folder.glob("*.snap")) == ["a.snap", "b.snap", "jest.snap"]
    assert states(MODEL, folder, update=True) == ["passed", "passed"]


def test_a_failed_write_leaves_the_old_snapshot(folder, monkeypatch):
    write(folder / "a.snap", FORMAT_1)
    before = contents(folder)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    (result,) = compare_snapshots(Model(template="other"), folder, update=True)
    assert "No space left" in result.error.message
    assert contents(folder) == before


def test_the_snapshots_own_date_is_used(folder):
    compare_snapshots(MODEL, folder, update=True, now=datetime.datetime(2031, 2, 3))
    assert compare_snapshots(MODEL, folder)[0].actual.prompt.startswith("2031-02-03")
    assert states(MODEL, folder, update=True) == ["passed"]


def test_a_failure_reads_as_a_diff(folder):
    write(folder / "a.snap", FORMAT_1)
    with pytest.raises(AssertionError) as failure:
        assert_snapshot(Model(template=MODEL.template.replace(" \n", "\n")), folder / "a.json", context_length=99)
    assert '- "2025-01-15 \\n"\n+ "2025-01-15\\n"' in str(failure.value)
    assert '{"context_length": 99}' in str(failure.value)


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        '{"promptglass_snapshot": 1}',
        FORMAT_1.replace('"2025-01-15 \\n"', "7"),
        "<<<<<<< a\n=======\n",
        "[" * 99999,
    ],
    ids=lambda content: str(len(content)),
)
def test_a_damaged_snapshot_fails_until_recorded_again(folder, content):
    write(folder / "a.snap", content)
    assert states(MODEL, folder) == ["unusable"]
    assert states(MODEL, folder, update=True) == ["written"]


def test_a_newer_format_is_never_written_over(folder):
    newer = write(folder / "a.snap", {"promptglass_snapshot": 2})
    assert "newer promptglass" in compare_snapshots(MODEL, folder, update=True)[0].error.message
    assert json.loads(newer.read_bytes()) == {"promptglass_snapshot": 2}


@pytest.mark.parametrize("body", [{"prompt": "x", "context": [1]}, {"name": "package"}])
def test_neither_a_decline_nor_other_json_is_recorded(tmp_path, body):
    assert states(MODEL, write(tmp_path / "a.json", body), update=True) == ["unusable"]
    assert not (tmp_path / "a.snap").exists()


def test_subfolders_count_hidden_ones_do_not_and_none_is_an_error(tmp_path):
    for name in ("deep", ".git"):
        (tmp_path / name).mkdir()
    write(tmp_path / ".git" / "a.json", {"prompt": "x"})
    with pytest.raises(InputError, match="no request files"):
        compare_snapshots(MODEL, tmp_path)
    write(tmp_path / "deep" / "a.json", {"prompt": "x"})
    assert states(MODEL, tmp_path) == ["missing"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_gits_conversion_spares_snapshots_and_is_named_where_it_changes_the_template(folder):
    template = write(folder / "t.gotmpl", "[U]\n{{ .Prompt }}")
    write(folder / "a.json", {"prompt": "x"})
    compare_snapshots(template, folder, update=True)
    for command in ("init -q", "add .", "-c core.autocrlf=true checkout-index -a --prefix=.windows/"):
        subprocess.run(
            ["git", *command.split()], cwd=folder, check=True, capture_output=True, env={"PATH": os.environ["PATH"]}
        )
    windows = folder / ".windows"
    assert b"\r\n" in (windows / "a.snap").read_bytes()
    assert states(template, windows) == ["passed"]

    (converted,) = compare_snapshots(windows / "t.gotmpl", windows, update=True)
    assert (converted.state, converted.hint.id) == ("updated", "snapshots.gained-crlf")
    (back,) = compare_snapshots(template, windows)
    assert (back.state, back.hint.id) == ("changed", "snapshots.lost-crlf")
