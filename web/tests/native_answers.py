"""Print a sample of each conformance suite as JSON: the page's fields for each case, and the native library's answer.

native_answers.py CONFORMANCE_FOLDER SCRATCH CASES_A_SUITE
"""

import importlib
import json
import random
import sys
from pathlib import Path

import promptglass
from promptglass.sources import kind_of

folder, scratch, count = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
sys.path.insert(0, str(folder))
cases, runner = importlib.import_module("cases"), importlib.import_module("run")


def native_answer(case, own_scratch):
    try:
        answer = runner.answer(runner.open_model(case["model"], own_scratch), case)
    except promptglass.OllamaError as error:
        answer = {"create_error": error.message}
    except promptglass.PromptglassError as error:
        answer = {"problem": error.kind}
    return answer | ({"rules": sorted(runner.rules_found(case, own_scratch))} if "rule" in case else {})


def fields(case):
    server = case.get("server", {})
    length = server.get("context_length", cases.CONTEXT_LENGTH if cases.needs_files(case["model"]) else "")
    is_show = case["endpoint"] == "/api/show"
    return cases.fields(case["model"]) | {
        "form": "body",
        "body": "" if is_show else cases.body(case),
        "endpoint": "" if is_show else case["endpoint"],
        "goTemplate": "" if server.get("go_template") is None else json.dumps(server["go_template"]),
        "contextLength": str(length or ""),
        "date": f"{case['date']}T12:00" if "date" in case else "",
    }


def suits_the_page(case):
    """Its one editor tells a source by its content, and has no place for a TEMPLATE over a Modelfile."""
    template = cases.text(case["model"], "template")
    has_modelfile = any(key.startswith("modelfile") for key in case["model"])
    return template is None or (kind_of(template) == "go" and not has_modelfile and not template.startswith("\ufeff"))


def sample(suite):
    suitable = [case for case in cases.read(suite) if suits_the_page(case)]
    for index, case in enumerate(random.Random(1).sample(suitable, min(count, len(suitable)))):
        own_scratch = scratch / f"{suite.stem}-{index}"
        own_scratch.mkdir()
        answer = native_answer(case, own_scratch)
        files = []
        if cases.needs_files(case["model"]):
            source = cases.lay_out(case["model"], own_scratch)
            files = dict.fromkeys([source.with_name("model.gguf"), source])
        yield {
            "id": case["id"],
            "files": [file.relative_to(scratch).as_posix() for file in files],
            "fields": fields(case),
            "answer": answer,
        }


print(json.dumps({suite.stem: list(sample(suite)) for suite in sorted((folder / "suites").glob("*.jsonl"))}))
