import pickle
import random
import struct

import pytest
from support.gguf_files import encode_string, encode_value, write_gguf, write_model

from promptglass import gguf
from promptglass.errors import InputError, LimitError


def raw(tmp_path, *entries, keys=None, tensors=0, version=3, padding=0):
    path = tmp_path / "raw.gguf"
    counts = struct.pack("<IQQ", version, tensors, len(entries) if keys is None else keys)
    with path.open("wb") as file:
        file.write(b"GGUF" + counts + b"".join(entries))
        file.truncate(file.tell() + padding)
    return path


def reason(path, error=InputError):
    with pytest.raises(error) as caught:
        gguf.read_header(path)
    assert str(path) in caught.value.message
    return caught.value.reason.id


def test_agrees_with_the_gguf_package_on_every_type(tmp_path):
    reference, numpy = pytest.importorskip("gguf"), pytest.importorskip("numpy")
    path = tmp_path / "m.gguf"
    writer = reference.GGUFWriter(path, "llama")
    numbers = {"uint8": 200, "int8": -100, "uint16": 60000, "int16": -300, "uint32": 2**31, "int32": -(2**31)}
    numbers |= {"uint64": 2**63, "int64": -(2**63), "float32": 0.5, "float64": 0.1, "bool": True}
    for kind, value in numbers.items():
        getattr(writer, f"add_{kind}")(f"one.{kind}", value)
    writer.add_custom_alignment(64)
    writer.add_token_list([f"t{number}é" * (1 + number % 90) for number in range(2500)])
    writer.add_token_scores([0.25, -1.0])
    writer.add_token_types([1, 3])
    writer.add_tensor("a.weight", numpy.zeros((3, 5), numpy.float32))
    writer.add_tensor("b.weight", numpy.zeros(7, numpy.float16))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

    header, theirs = gguf.read_header(path), reference.GGUFReader(path)
    assert dict(header) == {key: field.contents() for key, field in theirs.fields.items() if key[:5] != "GGUF."}
    assert [(t.name, t.shape, t.type, header.data_start + t.offset) for t in header.tensors] == [
        (t.name, tuple(t.shape), t.tensor_type, t.data_offset) for t in theirs.tensors
    ]
    assert header.parameter_count == 22


def test_typed_lookups_pass_over_other_types(tmp_path):
    header = gguf.read_header(write_gguf(tmp_path / "m.gguf", {"text": "é", "number": 4, "flag": True, "list": [1, 2]}))
    assert [header.text(key) for key in ("text", "number", "absent")] == ["é", "", ""]
    assert [header.integer(key) for key in ("number", "flag", "text")] == [4, None, None]
    assert [header.array_length(key) for key in ("list", "text")] == [2, 0]
    assert header.get("absent", 7) == 7


def test_strings_across_pages_and_reads(tmp_path):
    tokens = [str(number) * 100 for number in range(5000)] + ["", "\0" * 9]
    header = gguf.read_header(write_gguf(tmp_path / "m.gguf", {"tokens": tokens, "after": "end"}))
    assert (header["tokens"], header["after"]) == (tokens, "end")
    for index in (0, 1023, 1024, 5001):
        assert header.string_at("tokens", index) == tokens[index]
    assert header.string_at("tokens", 5002) is header.string_at("tokens", -1) is header.string_at("after", 0) is None


def test_stray_bytes_survive(tmp_path):
    header = gguf.read_header(write_gguf(tmp_path / "m.gguf", {"tokens": [b"\xff"]}))
    assert header["tokens"] == ["\udcff"]


def test_pickles_without_its_file(tmp_path):
    path = write_model(tmp_path / "m.gguf", "{{ x }}")
    header = gguf.read_header(path)
    path.unlink()
    assert dict(pickle.loads(pickle.dumps(header))) == dict(header)


def test_weights_are_not_read(tmp_path, monkeypatch):
    path = write_gguf(tmp_path / "m.gguf", {"a": 1}, {"big": (4096, 4096)})
    ends = []
    monkeypatch.setattr(gguf._Reader, "tensor", lambda self, read=gguf._Reader.tensor: ends.append(self) or read(self))
    assert gguf.read_header(path).parameter_count == 4096**2
    assert len(ends[0].buffer) < path.stat().st_size / 50


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        (b"", "gguf.foreign"),
        (b"PK\3\4 an archive", "gguf.foreign"),
        (b"version https://git-lfs.github.com/spec/v1\n", "gguf.lfs-pointer"),
        (b"\n<!DOCTYPE html>", "gguf.web-page"),
        (b"tjgg\1\0\0\0", "gguf.ggml"),
        (b'\x40\0\0\0\0\0\0\0{"__metadata__"', "gguf.safetensors"),
    ],
)
def test_foreign_files(tmp_path, content, remark):
    path = tmp_path / "m.gguf"
    path.write_bytes(content)
    with pytest.raises(InputError, match="not a GGUF") as caught:
        gguf.read_header(path)
    assert caught.value.reason.id == remark


def test_other_versions_and_missing_files(tmp_path):
    assert reason(raw(tmp_path, version=1)) == "gguf.version"
    assert reason(raw(tmp_path, version=3 << 24)) == "gguf.big-endian"
    assert reason(tmp_path / "absent.gguf") == "reading.unreadable"


def test_a_cut_anywhere_in_the_header_is_named(tmp_path):
    path = write_gguf(tmp_path / "m.gguf", {"a": "text", "b": ["x", "yz"], "c": [1.0, 2.0]}, {"t": (2, 2)})
    data = path.read_bytes()
    for size in range(4, gguf.read_header(path).data_start - 31):
        path.write_bytes(data[:size])
        assert reason(path) == "gguf.cut-off"


KEY = encode_string("k")


@pytest.mark.parametrize(
    "entry",
    [
        struct.pack("<Q", 2**64 - 1),
        KEY + struct.pack("<IQ", 8, 2**62),
        KEY + struct.pack("<IIQ", 9, 8, 2**61),
        KEY + struct.pack("<IIQ", 9, 6, 2**63),
        KEY + struct.pack("<IIQQQ", 9, 8, 2, 2**64 - 9, 0),
    ],
)
def test_lengths_past_the_end(tmp_path, entry):
    assert reason(raw(tmp_path, entry, padding=100)) == "gguf.cut-off"


def test_limits_hold_in_a_file_large_enough_for_the_lie(tmp_path):
    room = gguf.HEADER_SIZE + 1000
    for lie in (
        KEY + struct.pack("<IQ", 8, gguf.STRING_SIZE + 1),
        KEY + struct.pack("<IIQ", 9, 8, gguf.ARRAY_ITEMS + 1),
        KEY + struct.pack("<IIQ", 9, 0, gguf.ARRAY_ITEMS + 1),
        KEY + struct.pack("<IIQQ", 9, 8, 1, gguf.HEADER_SIZE),
    ):
        assert reason(raw(tmp_path, lie, padding=room), LimitError) == "gguf.limit"
    assert reason(raw(tmp_path, keys=2**40), LimitError) == "gguf.limit"
    assert reason(raw(tmp_path, tensors=2**40), LimitError) == "gguf.limit"


def test_damage(tmp_path):
    one = KEY + encode_value(1)
    assert reason(raw(tmp_path, one, one)) == "gguf.damaged"
    assert reason(raw(tmp_path, KEY + struct.pack("<I", 13))) == "gguf.damaged"
    assert reason(raw(tmp_path, KEY + struct.pack("<IIQ", 9, 9, 1))) == "gguf.damaged"
    assert reason(raw(tmp_path, KEY + struct.pack("<I", 5), keys=0, tensors=1)) == "gguf.damaged"
    assert reason(write_gguf(tmp_path / "m.gguf", {"general.alignment": 0})) == "gguf.damaged"


def test_any_damage_gives_a_header_or_our_error(tmp_path):
    path = write_gguf(tmp_path / "m.gguf", {"a": "text", "b": ["x", "yz"], "c": [1, 2], "d": True}, {"t": (2, 2)})
    data, chance, outcomes = path.read_bytes(), random.Random(1), set()
    for _ in range(600):
        damaged = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(data))] = chance.choice([0, 1, 8, 9, 255, chance.randrange(256)])
        path.write_bytes(damaged)
        try:
            outcomes.add(type(dict(gguf.read_header(path))))
        except (InputError, LimitError) as error:
            outcomes.add(type(error))
    assert outcomes == {dict, InputError, LimitError}
