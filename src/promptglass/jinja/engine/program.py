"""A template, parsed once and compiled for each kind of run when that is first asked for."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from jinja2 import nodes

from promptglass import limits
from promptglass.errors import LimitError, Position, UnsupportedError
from promptglass.jinja.engine.expressions import Expression, Scope
from promptglass.jinja.engine.lexer import Unreadable
from promptglass.jinja.engine.loops import Break, Continue
from promptglass.jinja.engine.parser import Tree
from promptglass.jinja.engine.source import Source
from promptglass.jinja.engine.state import (
    STATE,
    Exhausted,
    Failure,
    NotImplementedThere,
    State,
    Stop,
    Unknown,
    too_deep,
)
from promptglass.jinja.engine.statements import Compiler
from promptglass.jinja.engine.text import decode
from promptglass.jinja.engine.tracing import TracingCompiler, WatchingCompiler
from promptglass.remarks import Remark


class TemplateFailure(Exception):
    """llama.cpp fails to run the template, with this `message`."""

    def __init__(self, message: str, position: Position | None, hint: Remark) -> None:
        self.message = message
        self.position = position
        self.hint = hint


class Program:
    def __init__(self, source: Source) -> None:
        self.source = source
        if len(source.text) > limits.SOURCE_SIZE:
            raise LimitError(Remark("jinja.too-long", limit=limits.SOURCE_SIZE // limits.MIB))
        try:
            self.tree = Tree(source.text)
        except RecursionError:
            raise too_deep() from None
        except Unreadable as error:
            reason = Remark("jinja.unknown-syntax", text=source.text[error.start : error.end][:40])
            if error.problem:
                reason = Remark("jinja.syntax", problem=decode(error.problem))
            raise UnsupportedError(reason, source.position(error.start, error.end)) from None
        self.names = Counter(token.value for token in self.tree.tokens.items if token.type == "name")

    def only_adds(self, name: str) -> bool:
        """Whether the variable, when true, does nothing but run the template's last statement."""
        last = self.tree.body[-1] if self.tree.body else None
        if self.names[name] != 1 or not isinstance(last, nodes.If) or last.elif_ or last.else_:
            return name not in self.names
        test = last.test
        while isinstance(test, nodes.And):
            test = test.left
        return isinstance(test, nodes.Name) and test.name == name

    @cached_property
    def _plain(self) -> Expression:
        return Compiler(self.tree).captured(self.tree.body)

    @cached_property
    def _traced(self) -> Expression:
        return TracingCompiler(self.tree, self.source).captured(self.tree.body)

    @cached_property
    def _watched(self) -> Expression:
        return WatchingCompiler(self.tree, self.source).captured(self.tree.body)

    def run(self, variables: Scope, state: State) -> str:
        """The output in bytes; a traced run gives a `Text`. The run may change `variables` and all that they hold."""
        code = self._watched if state.uses is not None else self._traced if state.traced else self._plain
        token = STATE.set(state)
        try:
            return code(variables)  # type: ignore[no-any-return]
        except (Break, Continue) as jump:
            message = f"{type(jump).__name__} statement executed"
            raise TemplateFailure(message, None, Remark("jinja.failed", message=message)) from None
        except Failure as failure:
            hint = failure.hint or Remark("jinja.failed", message=decode(failure.message))
            raise TemplateFailure(decode(self._describe(failure)), self._position(failure), hint) from None
        except Unknown as unknown:
            reason = Remark("jinja.unknown-construct", construct=unknown.construct[:80])
            raise UnsupportedError(reason, self._position(unknown)) from None
        except Exhausted as exhausted:
            raise LimitError(exhausted.reason, self._position(exhausted)) from None
        except RecursionError:
            raise too_deep() from None
        finally:
            STATE.reset(token)

    def _describe(self, failure: Failure) -> str:
        if isinstance(failure, NotImplementedThere):
            return f"NotImplemented: {failure.message}"
        name, token = self.tree.place(failure.node)
        excerpt = self.source.excerpt(self.tree.tokens.spans[token][0])
        # The message passes through a C string.
        return f"\n------------\nWhile executing {name} at {excerpt}\nError: {failure.message}".partition("\0")[0]

    def _position(self, stop: Stop) -> Position | None:
        if stop.node is None:
            return None
        return self.source.position(*self.tree.tag_around(self.tree.place(stop.node)[1]))
