import random
from collections import Counter

import pytest
from support.gguf_files import write_model

from promptglass import UnsupportedError, load
from promptglass.sources import built_in

KNOWN = "{% for message in messages %}<{{ message.role }}>{{ message.content }}{% endfor %}{# " + "padding " * 30 + "#}"
HELLO = {"messages": [{"role": "user", "content": "Hi"}]}


@pytest.fixture
def known(monkeypatch):
    """Facts about a template of our own, in place of Ollama's."""
    facts = {"name": "plain", "length": len(KNOWN), "sha256": built_in.digest(KNOWN), "tools": False, "stop": ["<"]}
    facts["characters"] = Counter(KNOWN)
    monkeypatch.setattr(built_in, "_facts", lambda: [facts])
    return facts


def test_the_stored_facts_are_consistent():
    for facts in built_in._facts():
        assert sum(facts["characters"].values()) == facts["length"]
        shuffled = "".join(Counter(facts["characters"]).elements())
        assert built_in.possible_built_in(shuffled).name == facts["name"]


@pytest.mark.usefixtures("known")
def test_no_template_within_the_distance_is_missed():
    chance = random.Random(3)
    for _ in range(100):
        text = list(KNOWN)
        for _ in range(99):
            at = chance.randrange(len(text))
            text[at : at + chance.randint(0, 1)] = chance.choice(["", "Z", "é"])
        assert built_in.possible_built_in("".join(text)).name == "plain"
    assert built_in.possible_built_in(KNOWN + "é" * 99)
    assert not built_in.possible_built_in(KNOWN + "é" * 100)
    assert not built_in.possible_built_in("Z" * 100 + KNOWN[100:])


@pytest.mark.usefixtures("known")
@pytest.mark.parametrize(
    ("template", "reason"), [(KNOWN, "certain"), (KNOWN + "{##}", "possible")], ids=["same", "near"]
)
def test_declined_until_asked_for_outright(tmp_path, template, reason):
    path = write_model(tmp_path / "m.gguf", template)
    with pytest.raises(UnsupportedError, match="plain") as caught:
        load(path).render(HELLO)
    assert caught.value.reason.id == f"sources.built-in-{reason}"

    (tmp_path / "t.jinja").write_text(template)
    assert load(path).render(HELLO, go_template=False).prompt == "<user>Hi"
    assert load(path, chat_template=template).render(HELLO).prompt == "<user>Hi"
    assert load(tmp_path / "t.jinja").render(HELLO).prompt == "<user>Hi"
    assert "sources.built-in-instead" in [note.id for note in load(tmp_path / "t.jinja").notes]


@pytest.mark.usefixtures("known")
def test_a_template_lifts_the_decline_and_inherits_the_stops(load_modelfile, tmp_path):
    write_model(tmp_path / "model.gguf", KNOWN)
    model = load_modelfile("FROM model.gguf\nTEMPLATE {{ .Prompt }}")
    assert (model.render(HELLO).prompt, model.parameters, model.provenance.stops_known) == ("Hi", {"stop": ["<"]}, True)
    write_model(tmp_path / "model.gguf", KNOWN + " ")
    assert not load_modelfile("FROM model.gguf\nTEMPLATE x").provenance.stops_known
    assert load_modelfile("FROM model.gguf\nTEMPLATE x\nPARAMETER stop y").provenance.stops_known


@pytest.mark.usefixtures("known")
def test_taking_the_template_away_brings_the_decline_back(load_modelfile, tmp_path):
    write_model(tmp_path / "model.gguf", KNOWN)
    for base in ("model.gguf", "gone.gguf"):
        with pytest.raises(UnsupportedError):
            load_modelfile(f"FROM {base}\nTEMPLATE x", template="").inspect()


def test_under_a_renderer_or_a_parser(load_modelfile, tmp_path, known):
    write_model(tmp_path / "model.gguf", KNOWN)
    assert load_modelfile("FROM model.gguf\nRENDERER cogito").inspect().selected == "renderer"
    with pytest.raises(UnsupportedError):
        load_modelfile("FROM model.gguf\nPARSER cogito").inspect(go_template=False)
    known["tools"] = True
    with pytest.raises(UnsupportedError):
        load_modelfile("FROM model.gguf\nRENDERER cogito").inspect()


@pytest.mark.usefixtures("known")
def test_an_installed_model_has_whatever_it_was_given(store, tmp_path):
    store.add("made", model=write_model(tmp_path / "m.gguf", KNOWN).read_bytes())
    assert load("made").inspect().selected == "gguf_chat_template"
