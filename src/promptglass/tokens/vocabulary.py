"""A GGUF's vocabulary: text to tokens, counts, and tokens back to text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any, NamedTuple

from promptglass.errors import UnsupportedError
from promptglass.remarks import Remark
from promptglass.texts import as_sent
from promptglass.tokens.counter import TokenCounter
from promptglass.tokens.encoders import ByteEncoder, CharacterBpeEncoder, Encoder, SentencePieceEncoder, as_bytes
from promptglass.tokens.kinds import BYTE, CONTROL, NORMAL, SPECIAL, settle_kinds
from promptglass.tokens.settings import PREFIX, TOKENS, Settings
from promptglass.tokens.specials import Specials, read_mark

if TYPE_CHECKING:
    from promptglass.gguf import Header

_BYTE_TOKEN = re.compile("<0x([0-9A-Fa-f]{2})>")
_STARTS_CHARACTER = bytes(byte & 0xC0 != 0x80 for byte in range(256))


class Token(NamedTuple):
    """It has the characters `text[start:end]`, which are those whose first byte it holds.

    So these have none: an added BOS, EOS or space, and the later bytes of a character.
    """

    id: int
    start: int
    end: int
    special: bool


class Vocabulary:
    """Special tokens in the text are always read as such, as Ollama has it. `add_special` adds BOS and EOS."""

    def __init__(self, header: Header) -> None:
        settings = Settings(header)
        if reason := settings.why_unknown():
            raise UnsupportedError(reason)
        self.header = header
        self._texts = _as_c_reads(header[TOKENS][: settings.size])
        self._ids = dict(zip(self._texts, range(len(self._texts)), strict=True))
        self._kinds: list[int] = self._numbers("token_type", NORMAL)
        self._endings = settle_kinds(settings, self._ids, self._kinds)
        self._special_ids = {
            text: id
            for id, kind in enumerate(self._kinds)
            if kind in SPECIAL and (text := self._texts[id]) == as_sent(text)
        }
        self._specials = Specials(self._special_ids, *_space_eaters(header, self._special_ids))
        self._encoder = self._make_encoder(settings)
        self._space = " " if settings.add_space else ""
        self._counter = self.new_counter()

        self.bos_id = settings.token_id("bos")
        self.eos_id = settings.token_id("eos")
        self.add_bos = settings.add_bos
        self.add_eos = settings.add_eos

    def __len__(self) -> int:
        return len(self._texts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.header,)

    def piece(self, id: int) -> str:
        """A token as the vocabulary spells it."""
        return as_sent(self._texts[id])

    def special_id(self, text: str) -> int | None:
        return self._special_ids.get(text)

    def is_control(self, id: int) -> bool:
        return self._kinds[id] == CONTROL

    def ends_generation(self, text: str) -> bool:
        """Whether `text` is one token, at which llama-server stops."""
        return self._ids.get(text) in self._endings

    def encode(self, text: str, add_special: bool = False) -> list[int]:
        return [token.id for token in self.tokenize(text, add_special)]

    def tokenize(self, text: str, add_special: bool = False) -> list[Token]:
        tokens = []
        if add_special and self.add_bos and self.bos_id is not None:
            tokens.append(Token(self.bos_id, 0, 0, True))
        parts, present = self._specials.partition(text)
        at = 0
        for index, part in enumerate(parts):
            size = len(part)
            if index % 2:
                special, size = read_mark(part, present)
                tokens.append(Token(self._special_ids[special], at, at + size, True))
            elif part:
                tokens += self._plain_tokens(part, at)
            at += size
        if add_special and self.add_eos and self.eos_id is not None:
            tokens.append(Token(self.eos_id, at, at, True))
        return tokens

    def count(self, text: str, add_special: bool = False) -> int:
        return self._counter.count(text) + (self.add_bos + self.add_eos if add_special else 0)

    def new_counter(self, allowance: float = math.inf) -> TokenCounter:
        return TokenCounter(self._specials, self._encoder, self._space, allowance)

    def decode(self, ids: Iterable[int]) -> str:
        """As llama-server's /detokenize: special tokens are spelled out, and no space is taken off."""
        return b"".join(map(self._decode, ids)).decode(errors="replace")

    def _plain_tokens(self, fragment: str, offset: int) -> Iterator[Token]:
        # For each offset in bytes, the offset in characters. The added space comes before the first of both.
        starts = bytes(len(self._space)) + fragment.encode().translate(_STARTS_CHARACTER)
        offsets = list(accumulate(starts, initial=offset))
        at = 0
        words = self._encoder.words(self._space + fragment)
        for id, size in chain.from_iterable(map(self._encoder.pieces.__getitem__, words)):
            if id is not None:
                yield Token(id, offsets[at], offsets[at + size], False)
            at += size

    def _decode(self, id: int) -> bytes:
        if not 0 <= id < len(self):
            raise UnsupportedError(Remark("tokens.no-such-id", id=id, size=len(self)))
        text, kind = self._texts[id], self._kinds[id]
        if kind == NORMAL:
            return self._encoder.decode(text)
        if kind == BYTE and (found := _BYTE_TOKEN.fullmatch(text)):
            return bytes.fromhex(found[1])
        return as_bytes(text) if kind in SPECIAL else b""

    def _make_encoder(self, settings: Settings) -> Encoder:
        if settings.pretokenizer is None:
            return SentencePieceEncoder(self._ids, self._numbers("scores", 0))
        merges = self.header[PREFIX + "merges"]
        if not isinstance(merges, list) or (merges and not isinstance(merges[0], str)):
            raise UnsupportedError(Remark("tokens.unusable-key", key=PREFIX + "merges"))
        encoder = ByteEncoder if settings.pretokenizer.byte_level else CharacterBpeEncoder
        return encoder(self._ids, merges, settings.pretokenizer)

    def _numbers(self, name: str, default: int) -> list[Any]:
        """The array that has a number for each token."""
        numbers = self.header.get(PREFIX + name)
        if numbers is None:
            return [default] * len(self)
        if not isinstance(numbers, list) or len(numbers) < len(self) or isinstance(numbers[0], str):
            raise UnsupportedError(Remark("tokens.unusable-key", key=PREFIX + name))
        return numbers[: len(self)]


def _as_c_reads(texts: list[str]) -> list[str]:
    """llama.cpp ends a token at its first NUL, and gives an empty one a name."""
    if all(texts) and "\0" not in "".join(texts):
        return texts
    return [text.partition("\0")[0] or f"[EMPTY_{id}]" for id, text in enumerate(texts)]


def _space_eaters(header: Header, specials: Iterable[str]) -> tuple[set[str], set[str]]:
    """The special tokens that take the white space before them, and after them. A GGUF has no key for that."""
    name = header.text("general.name").lower()
    if header.text("general.architecture") in ("nomic-bert-moe", "jina-bert-v3"):
        return {"<mask>"}, set()
    if "phi-3" in name or "phi3" in name:
        return set(), set(specials) - {"<unk>", "<s>", "<|endoftext|>"}
    return {"[MASK]"} if "modern-bert" in name else set(), set()
