"""A model in the making. Its templates are not parsed until the caller's overrides are in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from promptglass.errors import OllamaError
from promptglass.ollama.model import Model, overridden
from promptglass.ollama.provenance import Caveat, Decline, Provenance, SourceMap
from promptglass.ollama.weights import Weights
from promptglass.remarks import Remark


class Draft:
    def __init__(self, kind: str, path: str | None = None, **fields: Any) -> None:
        self.fields = fields
        self.provenance = Provenance(kind, path)

    @classmethod
    def of(cls, model: Model) -> Draft:
        draft = cls(model.provenance.kind, **model.fields())
        draft.provenance = draft.fields.pop("provenance")
        return draft

    @property
    def weights(self) -> Weights:
        weights: Weights = self.fields.get("weights") or Weights()
        return weights

    def set(self, field: str, value: Any, source_map: SourceMap | None = None) -> None:
        self.fields[field] = value
        self.provenance = self.provenance.setting({field})
        if source_map:
            self.record(maps=(*self.provenance.maps, (field, source_map)))

    def record(self, **changes: Any) -> None:
        self.provenance = self.provenance._replace(**changes)

    def note(self, remark: Remark, *until: str) -> None:
        if remark not in self.provenance.notes:
            self.record(caveats=(*self.provenance.caveats, Caveat(remark, until)))

    def decline(self, decline: Decline) -> None:
        self.record(declines=(*self.provenance.declines, decline))

    def build(self, overrides: Mapping[str, Any]) -> Model:
        """An override of None is no override; an empty one removes the part."""
        given = {field: value for field, value in overrides.items() if value is not None}
        self.fields = overridden({**self.fields, "provenance": self.provenance}, given)
        self.provenance = self.fields.pop("provenance")
        if "\r" in str(self.fields.get("template")):
            self.note(Remark("modelfile.carriage-returns", keyword="TEMPLATE"), "template")
        try:
            return Model(**self.fields, provenance=self.provenance)
        except OllamaError as error:
            if self.provenance.kind == "installed" and "template" not in given and error.position:
                # No `ollama create` is involved: every request fails, with Go's words alone.
                raise OllamaError(
                    500, error.message.removeprefix("template error: "), error.position, error.hint
                ) from None
            raise
