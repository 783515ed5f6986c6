"""Builds the page into the wheel. Without Node.js the wheel has the library and the CLI, and `web` says what to do."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The same as `engines` in web/package.json.
OLDEST_NODE = (20, 19)
PAGE_SOURCES = ("web", "examples", "src/promptglass")
SITE = "promptglass/web/site"


def find_npm():
    node, npm = shutil.which("node"), shutil.which("npm")
    if node is None:
        return None
    version = subprocess.run([node, "-p", "process.versions.node"], capture_output=True, text=True, check=False).stdout
    return npm if tuple(int(part) for part in version.split(".")[:2] if part.isdigit()) >= OLDEST_NODE else None


class PageHook(BuildHookInterface):
    scratch = None

    def initialize(self, version, build_data):
        if version == "editable":
            return
        npm = find_npm()
        if npm is None:
            self.app.display_warning("Node.js 20.19 or newer was not found, so this wheel will not include the page.")
            return
        # In a copy, which leaves the checkout's own node_modules and built page as they are.
        self.scratch = tempfile.TemporaryDirectory()
        copy = Path(self.scratch.name)
        left_out = shutil.ignore_patterns("node_modules", "site", "__pycache__")
        for folder in PAGE_SOURCES:
            shutil.copytree(Path(self.root, folder), copy / folder, ignore=left_out)
        shutil.copy(Path(self.root, "LICENSE"), copy)
        if subprocess.call([npm, "ci", "--omit=dev", "--ignore-scripts"], cwd=copy / "web"):
            self.app.display_warning(
                "npm could not fetch the page's packages, so this wheel will not include the page."
            )
            return
        subprocess.check_call([npm, "run", "build"], cwd=copy / "web", env=os.environ | {"PYTHON": sys.executable})
        build_data["force_include"][str(copy / "src" / SITE)] = SITE

    def finalize(self, version, build_data, artifact_path):
        if self.scratch:
            self.scratch.cleanup()
