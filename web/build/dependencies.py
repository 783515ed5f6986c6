"""Print, as JSON, where this interpreter keeps the packages that the page bundles, and their licences."""

import importlib.metadata
import json
import sys
import sysconfig
from pathlib import Path


def describe(name):
    distribution = importlib.metadata.distribution(name)
    licence = next(file for file in distribution.files if file.name.startswith("LICENSE"))
    folder = str(distribution.locate_file(name))
    return {"name": name, "version": distribution.version, "folder": folder, "licence": licence.read_text("utf-8")}


def python_licence():
    """Some installations of Python leave the file out."""
    files = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return next((file.read_text("utf-8") for file in files if file.is_file()), "")


print(json.dumps({"packages": [describe("jinja2"), describe("markupsafe")], "pythonLicence": python_licence()}))
