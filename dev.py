#!/usr/bin/env python3
"""Work from a checkout. Each command first sets up what it needs, in .venv and web/node_modules.

python3 dev.py promptglass ARGUMENTS   run the CLI
python3 dev.py test                    run the linters, the type checkers and every test
python3 dev.py bench [ARGUMENTS]       measure speed
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PATH = f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', '')}"


def run(program, *arguments, cwd=ROOT, stdout=None):
    found = shutil.which(program, path=PATH)
    if found is None:
        sys.exit(f"dev.py: {program} is needed, and is not on PATH")
    status = subprocess.call([found, *arguments], cwd=cwd, stdout=stdout, env=os.environ | {"PATH": PATH})
    if status:
        sys.exit(status)


def refresh(stamp, recipe, *command, cwd=ROOT):
    """Run an install command, unless it has already run with this recipe file."""
    if not stamp.exists() or stamp.read_bytes() != recipe.read_bytes():
        print(f"Setting up: {' '.join(command)}", file=sys.stderr)
        run(*command, cwd=cwd, stdout=sys.stderr)
        shutil.copyfile(recipe, stamp)


def install(target):
    if not SCRIPTS.exists():
        venv.create(VENV, with_pip=True)
    command = ("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target)
    refresh(VENV / f"installed{target}", ROOT / "pyproject.toml", *command)


def build_page():
    web = ROOT / "web"
    refresh(web / "node_modules" / ".installed", web / "package-lock.json", "npm", "ci", "--no-audit", cwd=web)
    run("npm", "run", "--silent", "build", cwd=web, stdout=sys.stderr)


def promptglass(*arguments):
    install(".")
    if arguments[:1] == ("web",):
        build_page()
    run("promptglass", *arguments, cwd=Path.cwd())


def test():
    install(".[dev]")
    build_page()
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy")
    run("npm", "run", "lint", cwd=ROOT / "web")
    run("npm", "test", cwd=ROOT / "web")
    run("pytest", "-q")


def bench(*arguments):
    install(".[dev]")
    build_page()
    run("python", "-m", "benchmarks", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("dev.py: promptglass needs Python 3.11 or later")
    match sys.argv[1:]:
        case ["promptglass", *rest]:
            promptglass(*rest)
        case ["test"]:
            test()
        case ["bench", *rest]:
            bench(*rest)
        case _:
            sys.exit(__doc__)
