"""How fmt prints one value of any type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from promptglass.go.strings import from_bytes
from promptglass.go.types import ANY, BYTE, BYTES, INVALID, PLAIN_TYPES, STRING, Type, Value, View, entry, sorted_keys
from promptglass.go.verbs import Spec, format_digits, format_integer, format_number, format_string
from promptglass.go.work import COPIED_PER_STEP, DYNAMIC_STEPS, FORMATTED_PER_STEP, check_size

PLAIN = Spec("v")
STAND_IN_ADDRESS = 0x1C0000000000


class Printer:
    """Prints values, and remembers what its caller may want to report about them."""

    notation: str | None = None
    """The type of the first value printed in Go's own notation."""
    addresses: dict[int, tuple[Any, int]] | None = None
    """The objects whose addresses have been printed, numbered."""
    _padding = 0
    _in_complaint = False

    def argument(self, value: Value, spec: Spec = PLAIN) -> str:
        """One operand of Sprint or Sprintf; never an interface."""
        go_type, raw, verb = value.type, value.raw, spec.verb
        self._padding = 0
        if go_type is INVALID:
            self.notation = self.notation or go_type.name
            return spec.pad("<nil>") if verb in "Tv" else f"%!{verb}(<nil>)"
        if verb == "T":
            return spec.pad(go_type.name[: spec.precision])
        if verb == "p" and go_type.kind in ("pointer", "map", "slice", "func"):
            return format_digits(self._address(raw), "x", spec, not spec.sharp)
        if verb == "p" or (verb == "w" and go_type is not BYTES):
            return self._complaint(go_type, raw, verb, spec)
        return self.show(go_type, raw, verb, spec, top=True)

    def show(self, go_type: Type, raw: Any, verb: str = "v", spec: Spec = PLAIN, top: bool = False) -> str:
        if go_type is ANY:
            if raw is None:
                return "interface {}(nil)" if spec.go_syntax else "<nil>"
            go_type, raw = (raw.type, raw.raw) if type(raw) is Value else (PLAIN_TYPES[type(raw)], raw)
        if go_type.stringer and verb in "vsxXq" and not (spec.go_syntax or self._in_complaint):
            raw = go_type.stringer(raw)
            go_type = STRING
        if spec is not PLAIN:
            self._pay(spec, len(raw) if go_type is STRING else 0)
        elif go_type is STRING:
            return raw  # type: ignore[no-any-return]
        text = _BY_KIND[go_type.kind](self, go_type, raw, verb, spec, top)
        return self._complaint(go_type, raw, verb, spec) if text is None else text

    def _pay(self, spec: Spec, characters: int) -> None:
        """A directive applies to every part of a value, so its cost has to be counted as it goes."""
        padding = spec.width + (spec.precision or 0)
        self._padding += padding
        check_size(self._padding)
        per_step = FORMATTED_PER_STEP if spec.verb == "q" or spec.go_syntax else COPIED_PER_STEP
        self.spend(DYNAMIC_STEPS + (padding + characters) // per_step)

    def spend(self, steps: int) -> None:
        """Printing is free unless a subclass counts it."""

    def _complaint(self, go_type: Type, raw: Any, verb: str, spec: Spec) -> str:
        """What fmt writes for a verb that does not suit the value."""
        self.notation = self.notation or go_type.name
        self._in_complaint = True
        text = self.show(go_type, raw, "v", spec, top=True)
        self._in_complaint = False
        return f"%!{verb}({go_type.name}={text})"

    def _address(self, raw: Any) -> int:
        if raw is None:
            return 0
        # Templates can compare printed addresses, so each object keeps one of its own.
        base, offset = (raw.base, raw.start) if type(raw) is View else (raw, 0)
        self.addresses = self.addresses or {}
        _, number = self.addresses.setdefault(id(base), (base, len(self.addresses)))
        return STAND_IN_ADDRESS + 0x1000 * number + 8 * offset

    def _bool(self, go_type: Type, raw: bool, verb: str, spec: Spec, top: bool) -> str | None:
        return spec.pad("true" if raw else "false") if verb in "tv" else None

    def _int(self, go_type: Type, raw: int, verb: str, spec: Spec, top: bool) -> str | None:
        if go_type is BYTE and verb == "v" and spec.go_syntax:
            return format_digits(raw, "x", spec, True)
        return str(raw) if spec is PLAIN else format_integer(raw, verb, spec)

    def _float(self, go_type: Type, raw: float, verb: str, spec: Spec, top: bool) -> str | None:
        return format_number(raw, verb, spec)

    def _string(self, go_type: Type, raw: str, verb: str, spec: Spec, top: bool) -> str | None:
        return format_string(raw, verb, spec)

    def _slice(self, go_type: Type, raw: Any, verb: str, spec: Spec, top: bool) -> str | None:
        elem = go_type.elem
        if elem is BYTE and verb in "sqxX":
            self._pay(spec, len(raw or ()))
            return format_string(from_bytes(bytes(raw or ())), verb, spec)
        self.notation = self.notation or go_type.name
        if elem is BYTE and raw:
            # An image has millions of bytes, but only 256 different ones.
            shown = {byte: self.show(elem, byte, verb, spec) for byte in set(raw)}
            check_size(len(raw) * (1 + min(map(len, shown.values()))))
            parts = list(map(shown.__getitem__, raw))
        else:
            parts = [self.show(elem, item, verb, spec) for item in raw or ()]
        if spec.go_syntax:
            return _literal("[]byte" if go_type is BYTES and top and verb == "v" else go_type.name, raw, parts)
        return f"[{' '.join(parts)}]"

    def _map(self, go_type: Type, raw: Any, verb: str, spec: Spec, top: bool) -> str | None:
        self.notation = self.notation or go_type.name
        parts = [
            f"{self.show(STRING, key, verb, spec)}:{self.show(go_type.elem, entry(go_type, raw, key), verb, spec)}"
            for key in sorted_keys(go_type, raw)
        ]
        return _literal(go_type.name, raw, parts) if spec.go_syntax else f"map[{' '.join(parts)}]"

    def _struct(self, go_type: Type, raw: Any, verb: str, spec: Spec, top: bool) -> str | None:
        self.notation = self.notation or go_type.name
        parts = []
        for field_type, attribute, _ in go_type.fields.values():
            parts.append(self.show(field_type, getattr(raw, attribute) if attribute else raw, verb, spec))
        if spec.named:
            parts = [f"{name}:{part}" for name, part in zip(go_type.fields, parts, strict=True)]
        return _literal(go_type.name, raw, parts) if spec.go_syntax else f"{{{' '.join(parts)}}}"

    def _pointer(self, go_type: Type, raw: Any, verb: str, spec: Spec, top: bool) -> str | None:
        self.notation = self.notation or go_type.name
        if top and raw is not None and go_type.kind == "pointer":
            return "&" + self.show(go_type.elem, raw, verb, spec)
        if verb != "v":
            return format_integer(self._address(raw), verb, spec) if verb in "bodxX" else None
        if spec.go_syntax:
            return f"({go_type.name})({'nil' if raw is None else format_digits(self._address(raw), 'x', spec, True)})"
        return spec.pad("<nil>") if raw is None else format_digits(self._address(raw), "x", spec, not spec.sharp)


def _literal(name: str, raw: Any, parts: list[str]) -> str:
    return f"{name}(nil)" if raw is None else f"{name}{{{', '.join(parts)}}}"


_BY_KIND: dict[str, Callable[[Printer, Type, Any, str, Spec, bool], str | None]] = {
    "bool": Printer._bool,
    "int": Printer._int,
    "float": Printer._float,
    "string": Printer._string,
    "slice": Printer._slice,
    "map": Printer._map,
    "struct": Printer._struct,
    "pointer": Printer._pointer,
    "func": Printer._pointer,
}
