"""From plain text to token ids: byte-level BPE, BPE on characters (Gemma 4) and SentencePiece."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from itertools import chain

from promptglass.errors import UnsupportedError
from promptglass.remarks import Remark
from promptglass.tokens.memo import Memo
from promptglass.tokens.merging import merge
from promptglass.tokens.pretokenizers import GEMMA4, Pretokenizer
from promptglass.tokens.splitting import Splitter

SPACE = "▁"

_VISIBLE = {*range(33, 127), *range(161, 173), *range(174, 256)}
_HIDDEN = [byte for byte in range(256) if byte not in _VISIBLE]
_LETTER_OF_BYTE = [chr(byte if byte in _VISIBLE else 256 + _HIDDEN.index(byte)) for byte in range(256)]
_BYTE_OF_LETTER = {letter: bytes([byte]) for byte, letter in enumerate(_LETTER_OF_BYTE)}

Piece = tuple[int | None, int]
"""A token's id and how many bytes of the text it takes. No id: the vocabulary has none, and the bytes are lost."""


class Encoder(ABC):
    """`splitters` cut text into words. `word_end` matches characters with which a word ends in any surroundings."""

    def __init__(self, ids: dict[str, int], splitters: Iterable[Callable[[str], list[str]]], word_end: str) -> None:
        self._ids = ids
        first, *later = splitters
        self._splitters = [first, *(Memo(splitter).__getitem__ for splitter in later)]
        self._phrases = re.compile(rf"[\w ]*+.*?{word_end}|.+", re.DOTALL).findall
        self.pieces = Memo(self._word_pieces)
        """Those of each word."""

    def phrases(self, text: str) -> list[str]:
        """Stretches of a few words that have the same tokens alone as in `text`, cut alike in texts that overlap."""
        return self._phrases(text)

    def words(self, text: str) -> list[str]:
        words = [text]
        for split in self._splitters:
            words = list(chain.from_iterable(map(split, words)))
        return words

    @abstractmethod
    def _word_pieces(self, word: str) -> list[Piece]: ...

    @abstractmethod
    def decode(self, token: str) -> bytes:
        """The text of an ordinary token."""


def _ranks(merges: list[str]) -> dict[str, int]:
    """Of two equal merges the first counts."""
    return dict(zip(reversed(merges), range(len(merges), 0, -1), strict=True))


class ByteEncoder(Encoder):
    """BPE on UTF-8 bytes, each written as one visible letter."""

    def __init__(self, ids: dict[str, int], merges: list[str], pretokenizer: Pretokenizer) -> None:
        word_end = r"\S(?= )" if pretokenizer.spaces_part_words else r"\S(?= [A-Za-z])"
        super().__init__(ids, map(Splitter, pretokenizer.patterns), word_end)
        self._rank_of = _ranks(merges).get
        self._whole_words = pretokenizer.whole_words

    def _word_pieces(self, word: str) -> list[Piece]:
        ids, letters = self._ids, word.encode().decode("latin-1").translate(_LETTER_OF_BYTE)
        pieces: list[Piece] = []
        for symbol in [letters] if self._whole_words and letters in ids else merge(letters, self._rank_of, " "):
            if symbol in ids:
                pieces.append((ids[symbol], len(symbol)))
            else:
                pieces += [(ids.get(letter) if letter.isascii() else None, 1) for letter in symbol]
        return pieces

    def decode(self, token: str) -> bytes:
        return b"".join(
            _BYTE_OF_LETTER.get(letter) or b"[UNK_BYTE_0x%b%b]" % (as_bytes(letter).hex().encode(), as_bytes(token))
            for letter in token
        )


class _CharacterEncoder(Encoder):
    """These have no words of their own. We cut before a space or a newline wherever no token could span the cut.

    `joins` holds each character that a token can have before one of those, together with it.
    """

    def __init__(self, ids: dict[str, int], joins: Collection[str], patterns: Iterable[str] = ()) -> None:
        before_space, before_newline = (
            rf"[^\s{SPACE}{re.escape(''.join(sorted(join[0] for join in joins if join[-1] == opener)))}]"
            for opener in (SPACE, "\n")
        )
        words = re.compile(rf"(?=[ {SPACE}\n])(?:(?<={before_space})(?!\n)|(?<={before_newline})(?=\n))").split
        word_end = rf"(?:{before_space}(?= )|{before_newline}(?=\n))"
        super().__init__(ids, [*map(Splitter, patterns), words], word_end)

    def _word_pieces(self, word: str) -> list[Piece]:
        pieces: list[Piece] = []
        end = 0
        for symbol in self._symbols(word.replace(" ", SPACE)):
            start, end = end, end + len(symbol)
            if symbol in self._ids:
                pieces.append((self._ids[symbol], len(word[start:end].encode())))
                continue
            for letter, written in zip(symbol, word[start:end], strict=True):
                # A space is one byte of the text, but three of its symbol.
                size = len(written.encode())
                pieces += [(self._byte_id(byte), int(at < size)) for at, byte in enumerate(letter.encode())]
        return pieces

    def _byte_id(self, byte: int) -> int | None:
        return self._ids.get(f"<0x{byte:02X}>")

    def decode(self, token: str) -> bytes:
        return as_bytes(token.replace(SPACE, " "))

    @abstractmethod
    def _symbols(self, word: str) -> list[str]: ...


class CharacterBpeEncoder(_CharacterEncoder):
    def __init__(self, ids: dict[str, int], merges: list[str], pretokenizer: Pretokenizer) -> None:
        joins = re.findall(f" {SPACE}(?<=([^{SPACE}] {SPACE}))", "".join(merges))
        super().__init__(ids, set(joins), pretokenizer.patterns)
        self._rank_of = _ranks(merges).get
        self._whole_line_breaks = pretokenizer is GEMMA4

    def _symbols(self, word: str) -> list[str]:
        if self._whole_line_breaks and word.startswith("\n") and word in self._ids:
            return [word]
        return merge(word, self._rank_of, " ")


class SentencePieceEncoder(_CharacterEncoder):
    def __init__(self, ids: dict[str, int], scores: list[float]) -> None:
        super().__init__(ids, set(re.findall(f"[{SPACE}\n](?<=([^\0][{SPACE}\n]))", "\0".join(ids))))
        self._rank_of = {text: -scores[id] for text, id in ids.items()}.get

    def _symbols(self, word: str) -> list[str]:
        return merge(word, self._rank_of, "")

    def _byte_id(self, byte: int) -> int:
        id = super()._byte_id(byte)
        if id is None and (id := self._ids.get(bytes([byte]).decode(errors="surrogateescape"))) is None:
            raise UnsupportedError(Remark("tokens.no-byte-token", byte=f"0x{byte:02X}"))
        return id


def as_bytes(token: str) -> bytes:
    return token.encode(errors="surrogateescape")
