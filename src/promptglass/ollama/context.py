"""How a prompt uses the context: its tokens, whose they are, and what never reaches the model."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from promptglass.errors import OllamaError
from promptglass.markers import find_markers
from promptglass.ollama.truncation.token_cut import removed_bos, tokens_to_cut
from promptglass.remarks import Remark

if TYPE_CHECKING:
    from promptglass.ollama.result import Result
    from promptglass.run import Span
    from promptglass.tokens.vocabulary import Token, Vocabulary

PARTS = ("system", "tools", "messages", "template")


@dataclass(frozen=True)
class Cut:
    """`prompt[start:end]`, which is `count` tokens from the index `first`, never reaches the model."""

    start: int
    end: int
    first: int
    count: int


class ContextUse:
    """The counts are worked out at once; the tokens themselves, the cut's place and the parts on first use."""

    def __init__(self, result: Result, vocabulary: Vocabulary) -> None:
        self._result, self.vocabulary = result, vocabulary
        self._skipped = len(removed_bos(result))
        self.num_ctx, self.dropped = result.num_ctx, result.dropped
        self.images = len(result.request.images or ()) or result.window.images

        text = result.prompt[self._skipped :]
        self.total = vocabulary.count(text, add_special=True)
        """The tokens of the whole prompt, with any BOS that the tokenizer adds."""
        self.refusal: OllamaError | None = None
        """The error of the real request, if it fails for its length although its prompt renders."""
        self._cut = range(0)
        # Ollama cuts nothing from a prompt with images, and only the projector knows how many tokens they take.
        if not self.images:
            try:
                self._cut = tokens_to_cut(result, text, self.total)
            except OllamaError as error:
                self.refusal = error.with_traceback(None)
        self.used = self.total - len(self._cut)
        """The tokens that are left after the cut. An image counts only as its tag."""
        self.token_count = None if self.images or self.refusal else self.used
        """Ollama's `prompt_eval_count`."""

    @property
    def num_ctx_source(self) -> str:
        """request, model, server, default, or the model's maximum or Ollama's minimum where that decides."""
        source = self._result.window.source
        if source != "option":
            return source
        return "model" if (self._result.request.options or {}).get("num_ctx") is None else "request"

    @property
    def num_ctx_reason(self) -> Remark:
        return {
            "request": Remark("context.from-request"),
            "model": Remark("context.from-model"),
            "server": Remark("context.from-server"),
            "default": Remark("context.from-default"),
            "maximum": Remark("context.from-maximum"),
            "minimum": Remark("context.from-minimum"),
        }[self.num_ctx_source]

    @cached_property
    def tokens(self) -> list[Token]:
        """All of them, the cut ones too, with their places in the prompt."""
        skipped = self._skipped
        tokens = self.vocabulary.tokenize(self._result.prompt[skipped:], add_special=True)
        if skipped:
            tokens = [token._replace(start=token.start + skipped, end=token.end + skipped) for token in tokens]
            if self.vocabulary.add_bos:
                tokens[0] = tokens[0]._replace(start=0)
        return tokens

    @cached_property
    def cut(self) -> Cut | None:
        if not (cut := self._cut):
            return None
        return Cut(self.tokens[cut[0]].start, self.tokens[cut[-1]].end, cut[0], len(cut))

    @cached_property
    def parts(self) -> dict[str, int]:
        """The used tokens by what they belong to. `template` is the text outside any message or tool."""
        system = {message.path for message in self._result.written if message.role == "system"}
        spans = self._result.spans
        owners = [_part_of(span, system) for span in spans]
        parts = dict.fromkeys(PARTS, 0)
        for token in self.tokens[: self._cut.start] + self.tokens[self._cut.stop :]:
            is_added = token.special and token.start == token.end
            parts["template" if is_added or not spans else owners[self._span_index(token)]] += 1
        return parts

    @cached_property
    def specials_in_text(self) -> list[tuple[str, Token]]:
        """The special tokens that a user or a tool wrote as text, each with the path of that text."""
        result = self._result
        texts = {
            message.field_path("content"): message.content
            for message in result.written
            if message.role in ("user", "tool") and result.mode != "raw"
        }
        found = []
        for token in self.tokens:
            if token.special and token.start < token.end:
                name = self.vocabulary.piece(token.id)
                # Some vocabularies make special tokens of HTML tags and runs of white space, which steer nothing.
                if self.vocabulary.is_control(token.id) or find_markers(name):
                    fields = result.spans[self._span_index(token)].fields
                    found += [(path, token) for path in fields if name in texts.get(path, "")][:1]
        return found

    def _span_index(self, token: Token) -> int:
        return bisect_right(self._span_starts, token.start) - 1

    @cached_property
    def _span_starts(self) -> list[int]:
        return [span.start for span in self._result.spans]

    def to_json(self, language: str = "en", tokens: bool = True) -> dict[str, Any]:
        plain: dict[str, Any] = {
            "num_ctx": self.num_ctx,
            "num_ctx_source": self.num_ctx_source,
            "num_ctx_reason": self.num_ctx_reason.to_json(language),
            "total": self.total,
            "used": self.used,
            "token_count": self.token_count,
            "parts": self.parts,
            "images": self.images,
            "dropped": list(self.dropped),
            "cut": self.cut and asdict(self.cut),
            "refusal": self.refusal and self.refusal.to_json(language),
        }
        if tokens:
            plain["tokens"] = [[id, start, end, int(special)] for id, start, end, special in self.tokens]
            plain["pieces"] = {str(id): self.vocabulary.piece(id) for id, start, end, _ in self.tokens if start == end}
        return plain

    def __repr__(self) -> str:
        return f"<ContextUse: {self.used} of {self.num_ctx} tokens>"


def _part_of(span: Span, system: set[str]) -> str:
    path = next((field for field in span.fields if field != "think"), span.owner)
    if path is None:
        return "template"
    if path.startswith("tools"):
        return "tools"
    message = "".join(path.partition("]")[:2])
    return "system" if message in system else "messages"


def measure(result: Result) -> ContextUse | None:
    if result.mode == "load" or (vocabulary := result.model.vocabulary) is None:
        return None
    return ContextUse(result, vocabulary)
