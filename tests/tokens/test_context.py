import json

import pytest
from support.gguf_files import write_model

import promptglass

TEMPLATE = "{{ range .Tools }}T:{{ .Function.Name }}{{ end }}{{ range .Messages }}[{{ .Content }}]{{ end }}!"
ADD_BOS = {"tokenizer.ggml.add_bos_token": True}
LETTERS = "abcdefghijklmnopqrstuvwxyz0123"


@pytest.fixture
def model_with(tmp_path):
    """Every byte is one token."""

    def make(values=None, template="{{ .Prompt }}", **fields):
        path = write_model(tmp_path / "m.gguf", special=("<bos>", "<|end|>"), values=values)
        return promptglass.load(path, template=template, **fields)

    return make


def generate(prompt=LETTERS, num_ctx=20, **options):
    return {"prompt": prompt, "options": {"num_ctx": num_ctx, **options}}


def left_of(result):
    cut = result.context.cut
    return result.prompt[: cut.start] + result.prompt[cut.end :]


@pytest.mark.parametrize(
    ("values", "options", "left", "count"),
    [
        (None, {}, "abcdwxyz0123", 12),
        (None, {"num_keep": 0}, "uvwxyz0123", 10),
        (None, {"num_keep": -1}, LETTERS[:19], 19),
        (None, {"num_keep": 500}, LETTERS[:19], 19),
        (ADD_BOS, {}, "abcdwxyz0123", 13),
        # llama.cpp adds a BOS by default here, and Ollama does not know to keep one more token for it.
        ({"tokenizer.ggml.add_bos_token": None, "tokenizer.ggml.pre": "llama-bpe"}, {}, "abcwxyz0123", 12),
    ],
)
def test_the_cut_keeps_num_keep_tokens_and_half_of_the_rest(model_with, values, options, left, count):
    result = model_with(values).render(generate(**options))
    assert (result.prompt, left_of(result), result.token_count) == (LETTERS, left, count)
    assert sum(result.context.parts.values()) == count


def test_a_raw_prompt_is_cut_too(model_with):
    assert left_of(model_with().render(generate() | {"raw": True})) == "abcdwxyz0123"


def test_a_prompt_of_fewer_bytes_than_num_ctx_is_never_cut(model_with):
    assert model_with(ADD_BOS).render(generate(LETTERS[:19])).token_count == 20


@pytest.mark.parametrize(("fields", "body"), [({}, {"shift": False}), ({"family": "deepseek2"}, {})])
def test_without_shift_the_request_is_refused(model_with, fields, body):
    result = model_with(**fields).render(generate() | body)
    assert (result.prompt, result.token_count, result.context.refusal.status) == (LETTERS, None, 400)
    assert "longer than the context length" in str(result.notes[-1])


def test_without_truncate_llama_server_decides_with_its_rounded_size(model_with):
    model = model_with()
    assert model.render(generate("a" * 255) | {"truncate": False}).token_count == 255
    assert model.render(generate("a" * 256) | {"truncate": False}).context.refusal.message == (
        '{"error":{"code":400,"message":"request (256 tokens) exceeds the available context size (256 tokens), '
        'try increasing it","type":"exceed_context_size_error","n_prompt_tokens":256,"n_ctx":256}}'
    )


def test_a_chat_template_is_cut_only_for_generate(model_with):
    model = model_with(template=None, chat_template="{% for m in messages %}{{ m.content }}{% endfor %}")
    body = {"messages": [{"role": "user", "content": LETTERS}], "options": {"num_ctx": 20}}
    assert (model.render(body).token_count, model.render(generate()).token_count) == (30, 12)


def test_ollama_takes_off_a_leading_bos_that_the_tokenizer_adds_again(model_with):
    values = ADD_BOS | {"tokenizer.ggml.bos_token_id": 259}
    use = model_with(values, "<bos>{{ .Prompt }}").render(generate("a")).context
    assert use.tokens == [(259, 0, 5, True), (97, 5, 6, False)]
    assert model_with(ADD_BOS, "<s>{{ .Prompt }}").render(generate("a")).token_count == 3


def test_the_context_of_generate_is_decoded_in_front(model_with):
    model = model_with()
    assert model.render(generate("!") | {"context": [257, 104, 105]}).prompt == "<s>hi!"
    with pytest.raises(promptglass.UnsupportedError, match="999"):
        model.render(generate("!") | {"context": [999]})


def test_the_split_and_the_json(model_with):
    body = {
        "messages": [{"role": "user", "content": "é<|end|>"}],
        "tools": [{"type": "function", "function": {"name": "get"}}],
    }
    use = model_with(ADD_BOS, TEMPLATE, system="sys").render(body).context
    plain = json.loads(json.dumps(use.to_json()))
    assert plain["parts"] == {"system": 5, "tools": 5, "messages": 5, "template": 2}
    assert (plain["total"], plain["used"], plain["token_count"], plain["cut"]) == (17, 17, 17, None)
    assert plain["tokens"][-5:-2] == [[0xC3, 11, 12, 0], [0xA9, 12, 12, 0], [260, 12, 19, 1]]
    assert plain["pieces"] == {"257": "<s>", "169": "©"}
    assert [(path, token.id) for path, token in use.specials_in_text] == [("messages[0].content", 260)]
