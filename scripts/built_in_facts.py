"""Write src/promptglass/sources/built_in.json from a checkout of Ollama: python scripts/built_in_facts.py OLLAMA"""

import argparse
import json
from collections import Counter
from pathlib import Path

from promptglass.sources import built_in


def facts(folder: Path, name: str, chat_template: str) -> dict:
    return {
        "name": name,
        "length": len(chat_template),
        "sha256": built_in.digest(chat_template),
        "tools": b".Tools" in (folder / f"{name}.gotmpl").read_bytes(),
        "stop": json.loads((folder / f"{name}.json").read_bytes())["stop"],
        "characters": dict(sorted(Counter(chat_template).items())),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ollama", type=Path)
    folder = parser.parse_args().ollama / "template"
    index = json.loads((folder / "index.json").read_bytes())
    lines = [json.dumps(facts(folder, known["name"], known["template"]), separators=(",", ":")) for known in index]
    Path(built_in.__file__).with_suffix(".json").write_bytes(("[\n" + ",\n".join(lines) + "\n]\n").encode())


if __name__ == "__main__":
    main()
