import itertools
import random
import types

import pytest
from support.gguf_files import write_model
from support.vocabularies import keys_for, odd_text

import promptglass
from promptglass.errors import LimitError, OllamaError
from promptglass.ollama.template import GoTemplate
from promptglass.ollama.truncation import search
from promptglass.ollama.truncation.locality import writes_turns_apart
from promptglass.ollama.truncation.repeated_system import slice_capacity
from promptglass.ollama.writers import Writer
from promptglass.run import Run

PLAIN = "{{ range .Messages }}{{ .Content }};{{ end }}"
IS_LAST = "eq (len (slice $.Messages $i)) 1"
APART = [
    PLAIN,
    "{{ .System }}<|end|>{{ range $i, $_ := .Messages }}{{ $last := " + IS_LAST + " }}"
    '{{ if ne .Role "system" }}@@{{ .Role }}\n{{ .Content }}{{ if not $last }}<|end|>\n{{ end }}{{ end }}{{ end }}',
    "{{ if .Messages }}{{ range $i, $m := .Messages }}{{ if le (len (slice $.Messages $i)) 2 }}{{ $.System }}{{ end }}"
    "{{ $text := 1 }}{{ $text = $m.Content }}[a] {{ $text }} [/a]{{ end }}{{ end }}",
    # Fails for a short message, but only once that is no longer merged with a longer one.
    '{{ range .Messages }}{{ if eq .Role "user" }}{{ slice .Content 1 }}{{ else }}{{ .Content }}{{ end }} {{ end }}',
    # The text of the merged system messages shrinks and grows as more of them join.
    '{{ range .Messages }}{{ if and (eq .Role "system") (lt (len .Content) 20) }}{{ printf "%300s" "" }}{{ end }}'
    "{{ .Content }} {{ end }}",
]
NOT_APART = [
    # Longer, or empty, or failing, for some numbers of messages.
    "{{ if lt (len .Messages) 30 }}{{ range .Messages }}{{ .Content }} {{ end }}{{ end }}",
    "{{ if ne (len .Messages) 41 }}{{ range .Messages }}{{ .Content }} {{ end }}{{ end }}",
    "{{ range $i, $_ := .Messages }}{{ if and (eq $i 0) (lt (len .Content) 3) }}{{ break }}{{ end }}"
    "{{ .Content }} {{ end }}",
    '{{ if eq (index .Messages 0).Role "tool" }}{{ .Tools.No }}{{ end }}{{ range .Messages }}{{ .Content }} {{ end }}',
    "{{ $seen := false }}{{ range .Messages }}{{ if $seen }}{{ .Content }} {{ end }}{{ $seen = true }}{{ end }}",
    "{{ range .Messages }}{{ .Content }}{{ end }}{{ range .Messages }}{{ .Role }}{{ end }}",
    "{{ range .Messages }}{{ len $.Messages }}{{ end }}",
    "{{ range .Messages }}{{ if .Images }}{{ break }}{{ end }}{{ .Content }}{{ end }}",
    "{{ range $i, $_ := .Messages }}{{ len (slice $.Messages $i) }}{{ end }}",
    "{{ range $i, $_ := .Messages }}{{ eq (len (slice $.Messages $i)) 3 }}{{ end }}",
    "{{ range $i, $_ := .Messages }}{{ $i := 0 }}{{ " + IS_LAST + " }}{{ end }}",
    '{{ $all := . }}{{ range .Messages }}{{ len (index $all "Messages") }}{{ end }}',
    "{{ range .Messages }}{{ len (json $) }}{{ end }}",
    "{{ range 2 }}{{ range $.Messages }}{{ .Content }}{{ end }}{{ end }}",
    "{{ $m := 0 }}{{ range $m = .Messages }}{{ .Content }}{{ end }}{{ $m.Role }}",
    '{{ define "t" }}{{ .Role }}{{ end }}{{ range .Messages }}{{ template "t" . }}{{ end }}',
]
PER_TURN = "{{ .System }} [a] {{ .Prompt }} [/a] {{ .Response }}"
ALTERNATING = (
    "{% for m in messages %}{% if (m.role == 'user') != (loop.index0 % 2 == 0) %}{{ raise_exception('alternate') }}"
    "{% endif %}{{ m.content }};{% endfor %}"
)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """Every byte is one token."""
    return promptglass.load(write_model(tmp_path_factory.mktemp("base") / "m.gguf"), template=PLAIN)


@pytest.fixture(scope="module", params=["llama3", "sentencepiece", "phi-3", "gemma4", "deepseek-llm"])
def any_base(request, tmp_path_factory):
    return promptglass.load(write_model(tmp_path_factory.mktemp("any") / "m.gguf", values=keys_for(request.param)))


def chat(*contents, roles="ua", num_ctx=None, **fields):
    names = {"s": "system", "u": "user", "a": "assistant", "t": "tool"}
    messages = [{"role": names[roles[at % len(roles)]], "content": text} for at, text in enumerate(contents)]
    return {"messages": messages, **({} if num_ctx is None else {"options": {"num_ctx": num_ctx}}), **fields}


def with_weights(model, **changes):
    return model.replace(weights=model.weights._replace(**changes))


def note_ids(result):
    return [note.id.removeprefix("context.") for note in result.notes if note.id.startswith("context.")]


def plain_loop(model, body):
    """Ollama's own way: render and tokenize every try in full."""
    whole = model.render(body | {"options": {"num_ctx": 100_000}})
    messages = list(whole.messages)
    for start in range(len(messages)):
        tried = [message for message in messages[:start] if message.role == "system"] + messages[start:]
        if len(model.vocabulary.encode(whole.writer(tried, Run()))) <= body["options"]["num_ctx"]:
            break
    return tuple(message.path for message in messages[:start] if message.role != "system")


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except OllamaError as error:
        return error.message


def test_the_search_agrees_with_the_plain_loop(any_base):
    rng = random.Random(len(any_base.vocabulary))
    models = [any_base.replace(template=text) for text in (*APART * 2, *NOT_APART[:5], PER_TURN)]
    models.append(any_base.replace(renderer="qwen3-coder"))
    for model in models * 2:
        roles = "s" * rng.randint(0, 1) + "".join(rng.choices(["ua", "uat", "uua", "s"], [20, 4, 2, 1], k=22))
        contents = ["a" * (rng.random() < 0.97) + odd_text(rng, 14) for _ in roles]
        body = chat(*contents, roles=roles, num_ctx=rng.choice([4, 70, 150, 300, 700]))
        found = outcome(lambda: model.render(body).dropped)  # noqa: B023
        assert found == outcome(plain_loop, model, body), (model.template, body)


@pytest.mark.parametrize("template", APART)
def test_templates_that_write_each_turn_apart(template):
    assert writes_turns_apart(GoTemplate(template))


@pytest.mark.parametrize("template", NOT_APART)
def test_templates_in_which_a_turn_may_depend_on_others(template):
    assert not writes_turns_apart(GoTemplate(template))


def test_few_tries_are_rendered_when_turns_are_written_apart(base, monkeypatch):
    calls, write = [], Writer.__call__
    monkeypatch.setattr(Writer, "__call__", lambda *arguments: calls.append(1) or write(*arguments))
    result = base.render(chat(*["one, two, three, go"] * 2000, num_ctx=400))
    assert len(result.dropped) == 1980
    assert len(calls) < 40


def test_the_first_try_that_fits_wins_though_later_ones_do_not(base):
    result = base.replace(template=NOT_APART[1]).render(chat(*["word word"] * 60, num_ctx=50))
    assert (len(result.dropped), result.prompt) == (19, "")


def test_system_messages_and_the_last_message_stay(base):
    result = base.render(chat("S1", "u1", "a1", "S2", "u2", "a2", "x" * 30, roles="suasuau", num_ctx=10))
    assert result.prompt == "S1\n\nS2;" + "x" * 30 + ";"
    assert result.dropped == ("messages[1]", "messages[2]", "messages[4]", "messages[5]")


def test_a_prompt_of_exactly_num_ctx_tokens_keeps_its_messages_and_is_cut(base):
    result = base.render(chat("a" * 9, "b" * 9, num_ctx=20))
    assert (result.dropped, result.token_count, note_ids(result)) == ((), 12, ["cut"])
    assert base.render(chat("a" * 9, "b" * 9, num_ctx=19)).prompt == "b" * 9 + ";"


def test_three_system_messages_before_the_cut_are_repeated(base):
    body = chat("A", "B", "C", "x" * 50, "y" * 50, "u", roles="sssuau", num_ctx=30)
    result = base.render(body)
    assert result.prompt == "A\n\nB\n\nC\n\nB\n\nC;u;"
    assert note_ids(result) == ["system-repeated", "dropped"]
    body["messages"][4]["content"] = "y"
    assert base.render(body).prompt == "A\n\nB\n\nC;y;u;"


def test_slice_capacities_are_those_that_go_prints():
    capacities = [1, 2, 4, 8, 17, 37, 75, 159, 320, 640, 1024, 1472, 2048, 2752, 3648]
    assert sorted({slice_capacity(length) for length in range(1, 3000)}) == capacities


def test_a_live_ollama_drops_the_same_messages(base, live_ollama):
    live_ollama.create("dropping", template=PLAIN)
    rng = random.Random(1)
    for _ in range(60):
        roles = rng.choices("sua", k=rng.randint(2, 40))
        body = chat(*(f"{at}" * rng.randint(1, 9) for at in range(len(roles))), roles=roles, num_ctx=120)
        assert {"prompt": base.render(body).prompt} == live_ollama.render(body, name="dropping")


def test_images_are_numbered_from_the_cut_and_measured_without_their_tags(base):
    body = chat("a" * 9, "b", "c" * 7, num_ctx=10)
    body["messages"][0]["images"] = body["messages"][2]["images"] = ["AA=="]
    result = base.render(body)
    assert (result.prompt, result.token_count, result.context.images) == ("b;[img-0]ccccccc;", None, 1)
    assert note_ids(result) == ["dropped", "too-long-with-images"]


@pytest.mark.parametrize(("num_ctx", "dropped"), [(2 * 768 + 6, 0), (2 * 768 + 5, 1)])
def test_a_projector_makes_each_image_count(base, num_ctx, dropped):
    body = chat("a", "b", "c", num_ctx=num_ctx)
    body["messages"][0]["images"] = body["messages"][2]["images"] = ["AA=="]
    assert len(with_weights(base, projector=True).render(body).dropped) == dropped


def test_a_chat_template_fails_at_the_try_that_it_refuses(base):
    model = base.replace(template=None, chat_template=ALTERNATING)
    with pytest.raises(OllamaError, match="alternate") as caught:
        model.render(chat("a" * 30, "b", "c", num_ctx=20))
    assert "before messages[1]" in str(caught.value.hint)


def test_num_ctx_zero_drops_all_for_a_go_template_and_nothing_for_a_chat_template(base):
    body = chat("a", "b", "c", num_ctx=0)
    assert base.render(body).prompt == "c;"
    assert base.render(chat("a" * 200, "b", num_ctx=0)).prompt == "b;"
    assert base.replace(template=None, chat_template=ALTERNATING).render(body).prompt == "a;b;c;"


@pytest.mark.parametrize(
    ("asked", "own", "server", "weights", "expected"),
    [
        (100, 200, 300, {}, (100, "request")),
        (None, 200, 300, {}, (200, "model")),
        (None, None, 300, {}, (300, "server")),
        (None, None, 0, {}, (4096, "default")),
        (None, None, None, {"context_length": 4096}, (4096, "maximum")),
        (9000.9, None, None, {"context_length": 9000}, (9000, "request")),
        (9001, None, None, {"context_length": 9000}, (9000, "maximum")),
        (1e30, None, None, {}, (4, "minimum")),
        (100, None, None, {"capabilities": ("completion", "vision")}, (2048, "minimum")),
    ],
)
def test_where_num_ctx_comes_from(base, asked, own, server, weights, expected):
    model = with_weights(base, **weights).replace(parameters={"num_ctx": own} if own else {})
    use = model.render(chat("a", num_ctx=asked), context_length=server).context
    assert (use.num_ctx, use.num_ctx_source) == expected


def test_the_default_is_mentioned_only_when_it_changes_the_answer(base):
    assert note_ids(base.render(chat("a" * 4000, "b"))) == []
    assert note_ids(base.render(chat("a" * 5000, "b"))) == ["dropped", "default-assumed"]
    assert note_ids(base.render(chat("a" * 5000, "b"), context_length=4096)) == ["dropped"]


def test_a_prompt_that_plainly_fits_does_not_load_the_vocabulary(base):
    model = base.replace()
    result = model.render(chat("a", "b", "c"))
    assert note_ids(result) == []
    assert "vocabulary" not in vars(model)
    assert result.token_count == 6


def test_without_a_vocabulary_a_long_prompt_is_whole_and_said_to_be_uncounted(tmp_path):
    unknown = promptglass.load(write_model(tmp_path / "m.gguf", values={"tokenizer.ggml.pre": "newer"}), template=PLAIN)
    for model, reason in ((promptglass.Model(template=PLAIN), "no GGUF"), (unknown, "newer")):
        result = model.render(chat("a" * 50, "b", num_ctx=20))
        assert (len(result.prompt), result.token_count, note_ids(result)) == (53, None, ["uncounted"])
        assert reason in str(result.notes[-1])
        assert note_ids(model.render(chat("a", "b", num_ctx=20))) == []


def test_mlx_models_are_not_truncated(base):
    result = with_weights(base, format="safetensors", header=None).render(chat("a" * 50, "b", num_ctx=20))
    assert (result.dropped, note_ids(result)) == ((), [])


def test_a_hopeless_search_is_refused_at_once(base, monkeypatch):
    clock = itertools.count(step=0.1)
    monkeypatch.setattr(search, "time", types.SimpleNamespace(monotonic=clock.__next__))
    model = base.replace(template=NOT_APART[4])
    with pytest.raises(LimitError, match="5000 messages"):
        model.render(chat(*["word word"] * 5000, num_ctx=100))
    assert next(clock) < 2
    assert len(model.render(chat(*["word word"] * 5000, num_ctx=49_900)).dropped) == 9
    # The forecast lets this one start, and the deadline ends it.
    with pytest.raises(LimitError, match="500 messages"):
        model.render(chat(*["word word"] * 500, num_ctx=100))


def test_a_search_that_meets_a_new_huge_word_at_each_try_is_refused(base):
    model = base.replace(template="{{ range .Messages }}{{ .Content }}{{ end }}")
    with pytest.raises(LimitError, match="long words"):
        model.render(chat(*["a" * 100] * 500, num_ctx=100))
