"""Compile the engine and the part of the standard library that it can reach. Runs inside Pyodide, for its bytecode."""

import ast
import hashlib
import importlib.util
import marshal
import sys
import zipfile
from pathlib import Path

PACKAGES = Path("/packages")
CACHE = Path("/cache")
LIBRARY = "/lib/engine"  # src/engine/boot.ts puts it on the path.

# These need a terminal, sockets or processes.
NATIVE_ONLY = [f"promptglass.{name}" for name in ("cli", "__main__", "processes", "verify", "web.hosting")]
# Imported from C or by name, where no import statement shows them.
HIDDEN = (
    "_pyodide._future_helper _pyodide.docstring _pyodide.jsbind pyodide._package_loader pyodide.code pyodide.webloop "
    "_pylong _sitebuiltins _strptime _sysconfigdata__emscripten_wasm32-emscripten copyreg encodings.ascii "
    "encodings.latin_1 encodings.raw_unicode_escape encodings.unicode_escape encodings.utf_8 encodings.utf_8_sig "
    "encodings.utf_16 encodings.utf_16_be encodings.utf_16_le encodings.utf_32 encodings.utf_32_be encodings.utf_32_le"
)
# Reached only through debugging aids, networking and command-line entry points.
UNUSED = (
    "_pydatetime _pyio _pyrepl argparse bdb ctypes doctest email ftplib getopt gettext http multiprocessing "
    "optparse pdb plistlib pydoc sqlite3 statistics tarfile tracemalloc unittest urllib.request webbrowser xml"
)


def is_within(module, names):
    return any(module == name or module.startswith(f"{name}.") for name in names)


def module_name(path):
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def imported_names(tree, package):
    """Every module that an import statement may mean, those inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def compile_module(path, source):
    """Its .pyc, and what it imports. Our own code keeps its assertions, so that it behaves as it does natively."""
    tree = ast.parse(source, path)
    code = compile(tree, path, "exec", optimize=0 if path.startswith("promptglass/") else 2)
    package = path.rpartition("/")[0].replace("/", ".")
    return importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code), set(imported_names(tree, package))


def compile_cached(path, source):
    entry = CACHE / hashlib.sha256(f"{sys.version}{path}".encode() + source).hexdigest()
    if not entry.exists():
        entry.write_bytes(marshal.dumps(compile_module(path, source)))
    return marshal.loads(entry.read_bytes())


def pack():
    """The files of the worker's file system, by path."""
    with zipfile.ZipFile(next(entry for entry in sys.path if entry.endswith(".zip"))) as stdlib:
        sources = {path: stdlib.read(path) for path in stdlib.namelist() if path.endswith(".py")}
    ours = {str(path.relative_to(PACKAGES)): path for path in PACKAGES.rglob("*.py")}
    sources |= {name: path.read_bytes() for name, path in ours.items()}
    paths = {module_name(path): path for path in sources}
    left_out = (*NATIVE_ONLY, *UNUSED.split())

    files = {f"{LIBRARY}/{path.relative_to(PACKAGES)}": path.read_bytes() for path in PACKAGES.rglob("*.json")}
    wanted = {*HIDDEN.split(), *(name for name in paths if is_within(name, ["promptglass"]))}
    while wanted:
        name = wanted.pop()
        path = paths.pop(name, None)
        if path is not None and not is_within(name, left_out):
            files[f"{LIBRARY}/{path}c"], imports = compile_cached(path, sources[path])
            wanted |= {name.rpartition(".")[0], *imports}
    return dict(sorted(files.items()))
