"""The built page's files, and copying them for a static host."""

from __future__ import annotations

import shutil
from pathlib import Path

from promptglass.errors import InputError
from promptglass.remarks import Remark

SITE = Path(__file__).parents[1] / "site"
INDEX = "index.html"


def site_files() -> dict[str, Path]:
    """By their address below the site's root."""
    if not (SITE / INDEX).is_file():
        raise InputError(Remark("web.not-built"), hint=Remark("web.how-to-build"))
    return {path.relative_to(SITE).as_posix(): path for path in SITE.rglob("*") if path.is_file()}


def export(folder: Path) -> None:
    """Never writes over another site's index.html, and deletes nothing."""
    files, index = site_files(), folder / INDEX
    if index.exists() and b"<title>promptglass" not in index.read_bytes():
        raise InputError(Remark("web.folder-in-use", path=str(folder)))
    # The index goes last, so that a folder that is being served never names a file that it lacks.
    for name in sorted(files, key=lambda name: name == INDEX):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files[name], folder / name)
