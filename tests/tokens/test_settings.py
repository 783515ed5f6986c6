import pytest
from support.gguf_files import byte_vocabulary
from support.vocabularies import PREFIX

from promptglass.errors import UnsupportedError
from promptglass.tokens import load_vocabulary, special_texts, why_unknown
from promptglass.tokens.settings import Settings

ARCHITECTURE = "general.architecture"


def keys(special=(), **changes):
    return byte_vocabulary(special) | {PREFIX + name: value for name, value in changes.items()}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ("<s>", "</s>", False, False)),
        ({"pre": "llama-bpe", "add_bos_token": None}, ("<s>", "</s>", True, False)),
        ({"pre": "llama-bpe", "add_eos_token": True}, ("<s>", "</s>", False, True)),
        ({"model": "gemma4"}, ("<s>", "</s>", True, False)),
        ({"model": "llama", "add_bos_token": None, "bos_token_id": 999}, ("ā", "</s>", True, False)),
        ({"bos_token_id": None}, ("ċ", "</s>", False, False)),
        ({"bos_token_id": None, "pre": "glm4"}, ("", "</s>", False, False)),
        ({"pre": "newer"}, ("<s>", "</s>", False, False)),
        ({"tokens": None}, None),
    ],
)
def test_special_texts(header_of, changes, expected):
    assert special_texts(header_of(keys(**changes))) == expected


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"pre": "newer"}, "newer"),
        ({"model": "t5"}, "t5"),
        ({"merges": None}, "merges"),
        ({"tokens": None}, "no tokens"),
        ({"metaspace.prepend_scheme": "first"}, "prepend_scheme"),
        ({"model": "gemma4", "bos_token_id": None}, "bos_token_id"),
    ],
)
def test_an_unknown_tokenizer_is_not_guessed_at(header_of, changes, named):
    header = header_of(keys(**changes))
    assert named in str(why_unknown(header))
    with pytest.raises(UnsupportedError, match=named):
        load_vocabulary(header)


@pytest.mark.parametrize(
    ("architecture", "changes", "tensor", "pre"),
    [
        ("gptoss", {"pre": "default"}, "x", "gpt-4o"),
        ("glm4moelite", {}, "x", "glm4"),
        ("glmocr", {}, "x", "chatglm-bpe"),
        ("gemma4", {"model": "llama"}, "x", "gemma4"),
        ("lfm2", {}, "output_norm.weight", "lfm2"),
        ("lfm2", {}, "token_embd_norm.weight", "gpt-2"),
        ("mistral3", {"pre": None}, "v.patch", "tekken"),
        ("mistral3", {"pre": None}, "x", "default"),
    ],
)
def test_ollama_repairs_the_files_of_its_own_converter(header_of, architecture, changes, tensor, pre):
    assert Settings(header_of(keys(**changes) | {ARCHITECTURE: architecture}, {tensor: (1,)})).pre == pre


def test_ollama_repairs_early_llama_3_files(header_of):
    tokens = list(map(str, range(128010)))
    tokens[128006], tokens[128009] = "<|start_header_id|>", "<|eot_id|>"
    header = header_of(keys(tokens=tokens, pre=None, eos_token_id=128001, add_bos_token=None) | {ARCHITECTURE: "llama"})
    assert Settings(header).pre == "llama-bpe"
    assert special_texts(header)[1:3] == ("<|eot_id|>", True)


def test_gemma_3_loses_the_tokens_that_it_does_not_embed(header_of):
    header = header_of(keys(("<image>",)) | {ARCHITECTURE: "gemma3"}, {"token_embd.weight": (1, 259)})
    assert load_vocabulary(header).count("<image>") == len("<image>")


def test_gemma_3n_reads_unused_tokens_as_text(header_of):
    tensors = {"token_embd.weight": (1, 262), "per_layer_token_embd.weight": (1, 261)}
    vocabulary = load_vocabulary(header_of(keys(("<unused0>", "<a>", "<b>")) | {ARCHITECTURE: "gemma3n"}, tensors))
    assert [vocabulary.special_id(text) for text in ("<unused0>", "<a>", "<b>")] == [None, 260, None]


def test_well_known_names_are_special_whatever_their_type(header_of):
    names = ("<|im_end|>", "<|fim_prefix|>", "<|start|>", "<|other|>")
    vocabulary = load_vocabulary(header_of(keys(names, token_type=[1] * 263)))
    assert [vocabulary.count(name) for name in names] == [1, 1, 1, len("<|other|>")]


@pytest.mark.parametrize(
    ("special", "text", "ends"),
    [
        (("<|end|>",), "<|end|>", True),
        (("<|end|>", "<|call|>", "<|return|>"), "<|end|>", False),
        (("<|file_sep|>",), "<|file_sep|>", True),
        (("<|im_start|>",), "<|im_start|>", False),
        ((), "<|im_end|>", False),
        ((), "</s>", True),
        (("<|tool_response>",), "</s>", False),
    ],
)
def test_what_ends_generation(header_of, special, text, ends):
    assert load_vocabulary(header_of(keys(special))).ends_generation(text) is ends
