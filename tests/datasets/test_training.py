import pytest
from support.cli import EXAMPLES
from support.gguf_files import write_model

from promptglass import InputError, Model, UnsupportedError, load, render_rows, training_pair
from promptglass.renderers import RENDERER_NAMES
from promptglass.renderers.parsers import usual_parser

QUESTION = {"role": "user", "content": "Hi"}
ANSWER = {"role": "assistant", "content": "Hello"}
CALL = {"role": "assistant", "tool_calls": [{"function": {"name": "ring", "arguments": {"times": 2}}}]}
TOOLS = [{"type": "function", "function": {"name": "ring"}}]
CHATML = EXAMPLES / "chatml-tools.gotmpl"
PLAIN = "Q: {{ .Prompt }}\nA: {{ .Response }}\n\n"


def renderer(name):
    return Model(renderer=name, parser=usual_parser(name))


def completion(model, reply=ANSWER, end_of_turn=None, **fields):
    pair = training_pair(model, {"messages": [QUESTION, reply], **fields}, end_of_turn=end_of_turn)
    assert pair.prompt == model.render({"messages": [QUESTION], **fields}).prompt
    return pair.completion


def refusal(*arguments, **options):
    with pytest.raises(InputError) as raised:
        completion(*arguments, **options)
    return raised.value.reason.id.removeprefix("training.")


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("chatml-tools.gotmpl", "Hello<|im_end|>"),
        ("per-turn.gotmpl", "Hello<|end|>"),
        ("chatml-tools.jinja", "Hello<|im_end|>"),
    ],
)
def test_the_completion_ends_with_the_marker_that_ollama_leaves_off(example, expected):
    assert completion(load(EXAMPLES / example)) == expected


def test_a_tool_call_is_a_completion():
    expected = '<tool_call>{"name": "ring", "arguments": {"times":2}}</tool_call><|im_end|>'
    assert completion(load(CHATML), CALL, tools=TOOLS) == expected
    assert completion(renderer("glm-4.7"), CALL, tools=TOOLS, think=False).endswith("</tool_call><|observation|>")


def test_thinking_that_history_drops_is_kept():
    assert completion(renderer("qwen3.5"), ANSWER | {"thinking": "Hm"}) == "Hm\n</think>\n\nHello<|im_end|>"


def test_the_answer_follows_an_empty_thinking_block():
    assert completion(renderer("qwen3.5"), think=False) == "Hello<|im_end|>"


@pytest.mark.parametrize("name", [name for name in RENDERER_NAMES if not name.endswith("-think")])
def test_every_renderer_that_can_answer_without_thinking_splits(name):
    text = completion(renderer(name), think=False)
    assert text.count("Hello") == 1
    assert text.endswith(">")


def test_gpt_oss_ends_its_answer_with_return():
    turn = '<|start|>{{ .Role }}{{ if eq .Role "assistant" }}<|channel|>final{{ end }}<|message|>{{ .Content }}<|end|>'
    model = Model(template="{{ range .Messages }}" + turn + "{{ end }}<|start|>assistant")
    assert completion(model) == "<|channel|>final<|message|>Hello<|return|>"


@pytest.mark.parametrize("opening", ["<|system|>", "<|im_start|>system"])
def test_the_end_of_a_later_turn_is_not_taken_for_the_replys(opening):
    model = Model(template=opening + "{{ .System }}</s><|user|>{{ .Prompt }}</s><|assistant|>")
    assert refusal(model) == "no-end"
    assert completion(model, end_of_turn="</s>") == "Hello</s>"


def test_the_end_comes_from_a_stop_string_or_the_caller_and_is_never_guessed():
    assert refusal(Model(template=PLAIN)) == "no-end"
    assert completion(Model(template=PLAIN, parameters={"stop": ["Q:"]})) == "Hello\n\nQ:"
    assert completion(Model(template=PLAIN, parameters={"stop": ["Q:"]}), end_of_turn="<E>") == "Hello<E>"


def test_a_vocabulary_knows_its_own_end(tmp_path):
    path = write_model(tmp_path / "m.gguf", special=("<|fin|>",))
    template = PLAIN.replace("\n\n", "<|fin|></s>\n")
    assert completion(load(path, template=template)) == "Hello<|fin|></s>"


def test_a_reply_at_which_ollama_would_stop_is_refused():
    assert refusal(load(CHATML), ANSWER | {"content": "a<|im_end|>b"}) == "stop-inside"
    assert completion(load(CHATML), ANSWER | {"content": "<s>old</s>"}) == "<s>old</s><|im_end|>"


def test_nothing_of_the_reply_is_lost_in_silence():
    assert refusal(load(CHATML), ANSWER | {"thinking": "Hm"}) == "part-lost"
    assert refusal(Model(template="{{ range .Messages }}{{ .Content }}</s>{{ end }}"), CALL) == "part-lost"


def test_a_stand_in_never_becomes_training_text():
    model = Model(chat_template="{{ bos_token }}{% for m in messages %}{{ m.content }}</s>{% endfor %}")
    with pytest.raises(UnsupportedError, match="stand-in"):
        completion(model)
    assert completion(model.replace(bos_token="<s>")) == "Hello</s>"


def test_an_unsound_split_is_refused():
    assert (
        refusal(Model(template="{{ len .Messages }}{{ range .Messages }}{{ .Content }}</s>{{ end }}")) == "not-a-prefix"
    )
    assert refusal(renderer("deepseek3.1"), think=True) == "thinking-open"


@pytest.mark.parametrize(
    "body", [[QUESTION], [ANSWER], [QUESTION, ANSWER, ANSWER], [QUESTION, {"role": "assistant"}], {"prompt": "x"}]
)
def test_a_row_needs_a_question_and_one_answer(body):
    with pytest.raises(InputError, match="assistant message"):
        training_pair(load(CHATML), body)


def test_a_row_that_does_not_fit_is_an_error(tmp_path):
    model = load(write_model(tmp_path / "m.gguf", special=("<|im_end|>",)), template=CHATML.read_text())
    long = "x" * 300
    rows = [
        [QUESTION, ANSWER],
        [QUESTION | {"content": long}, ANSWER, QUESTION, ANSWER],
        [QUESTION, ANSWER | {"content": long}],
    ]
    errors = [row.error and row.error.reason.id for row in render_rows(model, rows, training=True, context_length=200)]
    assert errors == [None, "training.dropped", "training.too-long"]
    assert list(render_rows(model, rows, context_length=200))[1].record["dropped"] == ["messages[0]"]
