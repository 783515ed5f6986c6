"""Where Ollama keeps installed models, and which are there. Nothing here writes."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from promptglass.ollama.names import Name, parse_name
from promptglass.remarks import Remark
from promptglass.sources.environment import variable
from promptglass.sources.files import StrPath
from promptglass.spelling import near_words

# The Linux service, as the install script, distributions' packages and the snap set it up.
SERVICE_STORES = (
    "/usr/share/ollama/.ollama/models",
    "/var/lib/ollama/.ollama/models",
    "/var/lib/ollama/models",
    "/var/lib/ollama",
    "/var/snap/ollama/common/models",
)


class Installed(NamedTuple):
    name: Name
    store: Path

    @property
    def manifest(self) -> Path:
        return self.store.joinpath("manifests", *self.name)


def store_folders(store: StrPath | None = None) -> list[Path]:
    """The folders to search, in order; `store` alone, if it is given."""
    if store is not None:
        return [Path(store)]
    # Unlike Path.home(), this does not fail for a user with no home.
    home = os.path.expanduser("~/.ollama/models")  # noqa: PTH111
    folders = [variable("OLLAMA_MODELS"), home, *(SERVICE_STORES if os.name == "posix" else ())]
    return list(dict.fromkeys(Path(folder) for folder in folders if folder))


def all_installed(store: StrPath | None = None) -> list[Installed]:
    """Sorted by name. A name in an earlier store hides the same name in a later one."""
    found: dict[str, Installed] = {}
    for folder in store_folders(store):
        for name in _names_in(folder / "manifests"):
            found.setdefault(name.short.lower(), Installed(name, folder))
    return [found[key] for key in sorted(found)]


def _names_in(manifests: Path) -> list[Name]:
    try:
        names = [Name(*path.parts[-4:]) for path in manifests.glob("*/*/*/*") if path.is_file()]
    except OSError:
        return []
    return sorted(name for name in names if parse_name(str(name)) == name)


def find_installed(text: str, store: StrPath | None = None) -> Installed | None:
    """Like Ollama, whatever the case of the name."""
    wanted = parse_name(text)
    if wanted is None:
        return None
    return next((model for model in all_installed(store) if model.name.short.lower() == wanted.short.lower()), None)


def split_location(text: str) -> tuple[str, bool]:
    """A name without its `:local` suffix, and whether it names a model in Ollama's cloud."""
    name, colon, suffix = text.strip().rpartition(":")
    suffix = suffix.strip().lower()
    if colon and suffix == "local":
        return name, False
    return text.strip(), bool(colon) and "/" not in suffix and (suffix == "cloud" or suffix.endswith("-cloud"))


def near_installed(text: str, store: StrPath | None = None) -> list[str]:
    """The installed names that `text` may be a slip for: the same model's other tags, or else similar spellings."""
    names = [model.name for model in all_installed(store)]
    wanted = text.rpartition("/")[2].partition(":")[0]
    models = near_words(wanted, {name.model for name in names})
    if models and models[0].lower() == wanted.lower():
        del models[1:]
    return [name.short for model in models for name in names if name.model == model][:5]


def describe_search(store: StrPath | None = None) -> Remark:
    """Where installed models were looked for, for one who expected to find more."""
    searched = []
    for folder in store_folders(store):
        try:
            os.scandir(folder / "manifests").close()
        except PermissionError:
            return Remark("sources.store-closed", path=str(folder))
        except OSError:
            continue
        searched.append(str(folder))
    if searched:
        return Remark("sources.stores-searched", paths=", ".join(searched))
    return Remark("sources.no-store", path=str(store_folders(store)[0]))
