import json
import pickle
import random
from pathlib import Path

import pytest
from support.gguf_files import byte_vocabulary
from support.vocabularies import PREFIX, odd_text

from promptglass.errors import LimitError, UnsupportedError
from promptglass.gguf import read_header
from promptglass.tokens import load_vocabulary, memo, merging
from promptglass.tokens.pretokenizers import PRETOKENIZERS
from promptglass.tokens.splitting import Splitter

RECORDED = json.loads((Path(__file__).parent / "recorded.json").read_bytes())
FAMILIES = ["sentencepiece", "phi-3", *{family: name for name, family in reversed(PRETOKENIZERS.items())}.values()]


def words(name, text):
    pieces = [text]
    for split in map(Splitter, PRETOKENIZERS[name].patterns):
        pieces = [word for piece in pieces for word in split(piece)]
    return pieces


@pytest.mark.parametrize("name", RECORDED["ids"])
def test_ids_are_those_of_llama_server(vocabulary_of, name):
    assert vocabulary_of(name).encode(RECORDED["text"], add_special=True) == list(
        map(int, RECORDED["ids"][name].split())
    )


def test_real_vocabularies_give_the_ids_of_their_out_files(conformance):
    paths = sorted((conformance / "data" / "vocab").glob("*.gguf"))
    separator = "\n__ggml_vocab_test__\n"
    assert paths
    for path in paths:
        vocabulary = load_vocabulary(read_header(path))
        texts = Path(f"{path}.inp").read_bytes().decode().removesuffix(separator).split(separator)
        expected = [list(map(int, line.split())) for line in Path(f"{path}.out").read_bytes().splitlines()]
        assert list(map(vocabulary.encode, texts)) == expected, path.name


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("tekken", "e\u0301t\u0301K", ["e\u0301t\u0301", "K"]),
        ("gpt-4o", "\u0301K'S", ["\u0301", "K'S"]),
        ("deepseek-v3", "+~é", ["+~", "é"]),
        ("tiny_aya", "a  1234", ["a", " ", " ", "1", "234"]),
        ("laguna", "a.\n\n b", ["a", ".", "\n\n", " b"]),
        ("minicpm5", "a 12345", ["a", " ", "123", "45"]),
        # A letter since Unicode 15.0, and one since 16.0, whatever this Python knows.
        ("qwen2", "a\U0001e030\u1c89", ["a\U0001e030", "\u1c89"]),
    ],
)
def test_words(name, text, expected):
    assert words(name, text) == expected


def test_glm4_takes_a_whole_word_that_no_merge_leads_to(vocabulary_of):
    assert len(vocabulary_of("glm4").encode(" The")) == 1
    assert len(vocabulary_of("chatglm-bpe").encode(" The")) > 1


@pytest.mark.parametrize("name", FAMILIES)
def test_tokens_tile_the_text_and_the_quick_count_agrees(vocabulary_of, name):
    vocabulary, rng = vocabulary_of(name), random.Random(name)
    for _ in range(150):
        text = odd_text(rng, 40)
        tokens = vocabulary.tokenize(text, add_special=True)
        assert vocabulary.count(text, add_special=True) == len(tokens), text
        assert [0, *(token.end for token in tokens)] == [*(token.start for token in tokens), len(text)], text


@pytest.mark.parametrize("name", FAMILIES)
def test_no_text_has_fewer_tokens_than_the_least_count_of_its_ending(vocabulary_of, name):
    vocabulary, rng = vocabulary_of(name), random.Random(name)
    shares = []
    for _ in range(60):
        text = odd_text(rng, 120)
        at = rng.randint(0, len(text))
        least = vocabulary.new_counter().least_count(text[at:])
        # Stronger than the promise: the tokens that it counts all lie in the ending.
        inside = sum(token.start >= at for token in vocabulary.tokenize(text))
        assert least <= inside, (text, at)
        shares.append(least / (inside + 1))
    assert max(shares) > 0.7


@pytest.mark.parametrize("name", ["llama3", "gemma4"])
def test_decoding_gives_the_text_back(vocabulary_of, name):
    vocabulary, text = vocabulary_of(name), "The 東京 😀\n<|end|> é"
    assert vocabulary.decode(vocabulary.encode(text)) == text


def test_decoding_keeps_the_added_space_and_replaces_half_a_character(vocabulary_of):
    vocabulary = vocabulary_of("sentencepiece")
    assert vocabulary.decode(vocabulary.encode("a😀", add_special=True)[:-1]) == "<s> a\ufffd"
    with pytest.raises(UnsupportedError, match="-1 is not a token"):
        vocabulary.decode([-1])


def test_a_character_belongs_to_the_token_with_its_first_byte(header_of):
    tokens = load_vocabulary(header_of(byte_vocabulary())).tokenize("é</s>")
    assert tokens == [(0xC3, 0, 1, False), (0xA9, 1, 1, False), (258, 1, 5, True)]


def test_a_stray_byte_counts_as_the_replacement_character(vocabulary_of):
    assert vocabulary_of("qwen2").encode("a\udcff\ud800@@") == vocabulary_of("qwen2").encode("a\ufffd\ufffd@@")


def test_special_tokens_that_take_white_space_with_them(header_of, vocabulary_of):
    assert [token[1:] for token in vocabulary_of("phi-3").tokenize("@@ \n\t@@")] == [(0, 5, True), (5, 7, True)]
    masked = load_vocabulary(header_of(byte_vocabulary(("[MASK]",)) | {"general.name": "modern-bert"}))
    assert [token[1:] for token in masked.tokenize("a \n[MASK] ")] == [(0, 1, False), (1, 9, True), (9, 10, False)]


def test_one_header_is_loaded_once(header_of):
    header = header_of(byte_vocabulary())
    assert load_vocabulary(header) is load_vocabulary(header) is not load_vocabulary(header_of(byte_vocabulary()))


def test_a_vocabulary_pickles(vocabulary_of):
    vocabulary = vocabulary_of("gemma4")
    assert pickle.loads(pickle.dumps(vocabulary)).encode("a the") == vocabulary.encode("a the")


def test_a_long_word_is_tokenized_and_a_huge_one_refused(header_of):
    vocabulary = load_vocabulary(header_of(byte_vocabulary()))
    assert vocabulary.count("\0" * 50_001) == 25_001
    with pytest.raises(LimitError, match="word"):
        vocabulary.count("a" * (merging.WORD_SIZE + 1))


def test_a_text_with_thousands_of_different_special_tokens_is_refused(header_of):
    specials = tuple(f"<{number}>" for number in range(2500))
    vocabulary = load_vocabulary(header_of(byte_vocabulary(specials)))
    assert vocabulary.count("".join(specials[:1500])) == 1500
    with pytest.raises(LimitError, match="special tokens"):
        vocabulary.count("".join(specials))


def test_sentencepiece_without_byte_tokens_is_declined_for_a_character_that_it_lacks(header_of):
    keys = {PREFIX + "model": "llama", PREFIX + "tokens": ["<unk>", "<s>", "</s>", "▁", "a"]}
    vocabulary = load_vocabulary(header_of(keys))
    assert vocabulary.encode("a a") == [3, 4, 3, 4]
    with pytest.raises(UnsupportedError, match="0x62"):
        vocabulary.encode("b")


def test_damaged_vocabularies_end_in_tokens_or_one_of_our_errors(header_of):
    rng = random.Random(0)
    wrong = [None, 0, 7, 1 << 31, True, 1.5, "", "llama", [], [1], [1.5] * 400, [9] * 400, ["", "\0", "a a", b"\xff"]]
    names = ["tokens", "token_type", "scores", "merges", "bos_token_id", "add_bos_token", "add_eos_token", "model"]
    loaded = 0
    for _ in range(300):
        keys = byte_vocabulary(("<|a|>", "\U0010ffff", "<|a|>x")) | {PREFIX + "model": rng.choice(["gpt2", "llama"])}
        keys |= {PREFIX + rng.choice(names): rng.choice(wrong) for _ in range(2)}
        try:
            vocabulary = load_vocabulary(header_of(keys))
            ids = vocabulary.encode("a!<|a|>", True)
            assert vocabulary.count("a!<|a|>", True) == len(ids)
            vocabulary.decode([*ids, 0])
            loaded += 1
        except UnsupportedError:
            pass
    assert loaded > 30


def test_the_memo_stays_bounded(monkeypatch):
    monkeypatch.setattr(memo, "_CHARACTERS", 1000)
    lengths = memo.Memo(len)
    assert [lengths["a" * size] for size in range(200)] == list(range(200))
    assert sum(map(len, lengths)) <= 1000
