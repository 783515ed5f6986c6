"""Write src/promptglass/tokens/unicode_table.py. Needs `unicodedata2`, in the Unicode version of llama.cpp's tables."""

import itertools
import re
import sys
from pathlib import Path

import unicodedata2

TARGET = Path(__file__).parents[1] / "src" / "promptglass" / "tokens" / "unicode_table.py"


def major_class(code: int) -> str:
    initial = unicodedata2.category(chr(code))[0]
    return initial if initial in "LMNPS" else "C"


def main() -> None:
    groups = itertools.groupby(range(sys.maxunicode + 1), major_class)
    runs = "".join(f"{name}{len(list(codes))}" for name, codes in groups)
    lines = "".join(f'    "{line}"\n' for line in re.findall(r".{1,112}(?!\d)", runs))
    TARGET.write_text(
        f'"""The major category of every code point in Unicode {unicodedata2.unidata_version}.'
        ' Written by scripts/make_unicode_table.py."""\n\n'
        "# Runs from U+0000 on, each a category and a length. C stands for separators and unassigned code points too.\n"
        f"RUNS = (\n{lines})\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
