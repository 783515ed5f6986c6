"""What ten times the messages, tools or template costs, in time and memory."""

import json
from functools import partial

from benchmarks import ROOT
from benchmarks.inputs import conversation, models
from benchmarks.timing import best_times, peak_memory, table
from promptglass import Model
from promptglass.renderers import RENDERER_NAMES
from promptglass.renderers.parsers import usual_parser


def run(seed, ollama):
    table("Ten times the input", ["Model", "What grows", "× time", "× memory"], _rows(seed))


def _rows(seed):
    longer = [conversation(seed, count, tools=0) for count in (200, 2000)]
    growing = {
        "messages": [conversation(seed, count) for count in (200, 2000)],
        "tools": [conversation(seed, 2, tools=count) for count in (50, 500)],
    }
    templates = {label: fields for label, fields in models().items() if "renderer" not in fields}
    for label, fields in templates.items():
        for what, texts in growing.items():
            yield [label, what, *_shown(_growth(Model(**fields).render, texts))]
        (field, source), *_ = fields.items()
        small = conversation(seed, 6)
        # Parsing and compiling count here: each round makes a new model.
        fresh = partial(_fresh_render, field, small)
        # llama-server does not load a template that writes the conversation twice, so those copies write nothing.
        copy = f"{{% set unused %}}{source}{{% endset %}}" if field == "chat_template" else source
        yield [label, "template", *_shown(_growth(fresh, [source + copy, source + copy * 19]))]
    examples = {name: (ROOT / "examples" / f"{name}.gotmpl").read_text() for name in ("per-turn", "fill-in-the-middle")}
    yield ["Per-turn example", "messages", *_shown(_growth(Model(template=examples["per-turn"]).render, longer))]
    gaps = [json.dumps({"prompt": text, "suffix": text}) for text in longer]
    yield [
        "Fill-in-the-middle example",
        "text",
        *_shown(_growth(Model(template=examples["fill-in-the-middle"]).render, gaps)),
    ]
    for what, texts in growing.items():
        each = [_growth(_built_in(name).render, texts, 0.2) for name in RENDERER_NAMES]
        yield [f"Worst of {len(each)} renderers", what, *_shown(map(max, zip(*each, strict=True)))]


def _built_in(renderer):
    # Any parser that grants tools will do where the usual one does not.
    model = Model(renderer=renderer, parser=usual_parser(renderer))
    return model if "tools" in model.inspect().capabilities else model.replace(parser="qwen3.5")


def _fresh_render(field, text, source):
    return Model(**{field: source}).render(text)


def _growth(work, inputs, seconds=0.5):
    small, large = (partial(work, given) for given in inputs)
    small_time, large_time = best_times(small, large, seconds=seconds)
    return large_time / small_time, peak_memory(large) / peak_memory(small)


def _shown(ratios):
    return [f"{ratio:.1f}" for ratio in ratios]
