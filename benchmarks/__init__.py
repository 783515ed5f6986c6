"""Speed, as ratios from one run: `python3 dev.py bench`."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "conformance"

# The live server and the small GGUFs are the tests' own.
sys.path.insert(0, str(ROOT / "tests"))
