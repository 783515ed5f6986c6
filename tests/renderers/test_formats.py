"""One conversation in every format. `formats/NAME.txt` is what Ollama's own renderer makes of it."""

from pathlib import Path

import pytest

from promptglass import Model
from promptglass.renderers import RENDERER_NAMES

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize("name", RENDERER_NAMES)
def test_format(name):
    # This parser grants tools and thinking, so that no request is refused before it is rendered.
    result = Model(renderer=name, parser="qwen3.5").render((FORMATS / "conversation.json").read_bytes())
    assert result.prompt == (FORMATS / f"{name}.txt").read_bytes().decode()
