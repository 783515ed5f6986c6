"""The exact text that Ollama hands a model, why it came out that way, and what is wrong with it."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from promptglass.checks.diff import Comparison as Comparison
    from promptglass.checks.diff import diff as diff
    from promptglass.checks.finding import Finding as Finding
    from promptglass.checks.runner import check as check
    from promptglass.checks.snapshots import assert_snapshot as assert_snapshot
    from promptglass.checks.snapshots import compare_snapshots as compare_snapshots
    from promptglass.datasets import render_rows as render_rows
    from promptglass.datasets import training_pair as training_pair
    from promptglass.errors import InputError as InputError
    from promptglass.errors import LimitError as LimitError
    from promptglass.errors import OllamaError as OllamaError
    from promptglass.errors import Position as Position
    from promptglass.errors import PromptglassError as PromptglassError
    from promptglass.errors import UnsupportedError as UnsupportedError
    from promptglass.ollama.info import Info as Info
    from promptglass.ollama.model import Model as Model
    from promptglass.ollama.result import Result as Result
    from promptglass.remarks import Remark as Remark
    from promptglass.run import Span as Span
    from promptglass.sources import from_text as from_text
    from promptglass.sources import installed_models as installed_models
    from promptglass.sources import load as load

__version__ = "0.1.0"
OLLAMA_VERSION = "0.33.0-rc2"

# Each name is imported on first use, so that the CLI starts quickly.
_EXPORTS = {
    "checks.diff": ("Comparison", "diff"),
    "checks.finding": ("Finding",),
    "checks.runner": ("check",),
    "checks.snapshots": ("assert_snapshot", "compare_snapshots"),
    "datasets": ("render_rows", "training_pair"),
    "errors": ("InputError", "LimitError", "OllamaError", "Position", "PromptglassError", "UnsupportedError"),
    "ollama.info": ("Info",),
    "ollama.model": ("Model",),
    "ollama.result": ("Result",),
    "remarks": ("Remark",),
    "run": ("Span",),
    "sources": ("from_text", "installed_models", "load"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = ["OLLAMA_VERSION", *_HOMES]

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'promptglass' has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f"promptglass.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
