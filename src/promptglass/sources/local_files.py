"""The files that FROM, ADAPTER or DRAFT names, found as `ollama create` finds them."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from promptglass.errors import InputError, OllamaError
from promptglass.gguf import why_foreign
from promptglass.remarks import Remark
from promptglass.sources.draft import Draft
from promptglass.sources.files import TEMPLATE_FILE
from promptglass.sources.gguf_files import from_ggufs

# The first of these that matches anything gives a folder's weights.
_WEIGHTS = (
    "model*.safetensors", "consolidated*.safetensors", "pytorch_model*.bin", "consolidated*.pth", "*.gguf", "*.bin",
)  # fmt: skip
_COMPANIONS = ("*.json", "*/*.json", TEMPLATE_FILE, "tokenizer.model")


def expand(value: str, folder: Path) -> Path:
    """`~` is a home, and `..` is taken off the text without following links."""
    # Ollama gives the system the name's UTF-8 bytes, whatever the locale.
    value = os.fsdecode(value.encode(errors="replace"))
    if value.startswith("~"):
        user = value[1:].partition("/")[0]
        value = os.path.expanduser(value)  # noqa: PTH111
        if value.startswith("~") and user:
            raise OllamaError(400, f"failed to find user '{user}': user: unknown user {user}")
    return Path(os.path.abspath(folder / value))  # noqa: PTH100


def files_at(path: Path) -> list[Path] | None:
    """The file itself, or a folder's model files; None if nothing is there."""
    try:
        mode = path.stat().st_mode
    except OSError as error:
        # Windows finds fault with the colon of a model's name.
        if isinstance(error, FileNotFoundError) or os.name == "nt":
            return None
        raise OllamaError(400, f"stat {path}: {(error.strerror or '').lower()}") from None
    files = _model_files(path) if stat.S_ISDIR(mode) else [path]
    if odd := next((file for file in files if not file.is_file()), None):
        raise InputError(Remark("sources.not-a-file", path=str(odd)))
    return files


def _model_files(folder: Path) -> list[Path]:
    weights = next(filter(None, (sorted(folder.glob(pattern)) for pattern in _WEIGHTS)), None)
    if weights is None:
        hint = Remark("sources.empty-folder", path=str(folder))
        raise OllamaError(400, "no Modelfile or safetensors files found", hint=hint)
    files = [*weights, *(file for pattern in _COMPANIONS for file in sorted(folder.glob(pattern)))]
    for file in files:
        target = Path(os.path.realpath(file))
        if not target.is_relative_to(folder):
            way = os.path.relpath(target, folder) if target.drive == folder.drive else str(target)
            advice = "\n\nUse --local-dir <dir> when downloading model to disable caching" if ".cache" in way else ""
            raise OllamaError(400, f"insecure path: {way}{advice}", hint=Remark("sources.link-out", path=str(file)))
    return files


def from_files(files: Sequence[Path]) -> Draft:
    """Unless there are safetensors among them, every file must be a GGUF."""
    files = sorted(set(files), key=Path.as_posix)
    if tensors := [file for file in files if file.suffix == ".safetensors"]:
        from promptglass.sources.safetensors import from_safetensors

        return from_safetensors(tensors[0].parent)
    require_ggufs(files)
    return from_ggufs(files)


def require_ggufs(files: Sequence[Path]) -> None:
    foreign = [reason for file in files if (reason := why_foreign(file))]
    if foreign:
        some_gguf = len(foreign) < len(files) or any(file.suffix == ".gguf" for file in files)
        message = "supplied file was not in GGUF format" if some_gguf else "unknown type"
        raise OllamaError(400, message, hint=foreign[0])
