import random
import struct
import unicodedata

import pytest

from promptglass.go import fmt, strings
from promptglass.go.floats import shortest
from promptglass.go.json import OrderedKey, marshal


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([1e21, 1e20, 1e-7, 1e-6, -0.0, 2.0, 0.25], "[1e+21,100000000000000000000,1e-7,0.000001,-0,2,0.25]"),
        ({"b": None, "a": True}, '{"b":null,"a":true}'),
        ("<é>&\u2028\b\x01\udcff", '"\\u003cé\\u003e\\u0026\\u2028\\b\\u0001\\ufffd"'),
        ({OrderedKey("\b"): "\b"}, '{"\\u0008":"\\b"}'),
    ],
)
def test_marshal(value, expected):
    assert marshal(value) == expected


def test_marshal_can_leave_html_alone():
    assert marshal("<&\u2029", escape_html=False) == '"<&\\u2029"'


def test_sprint_of_plain_data():
    assert fmt.sprint({"b": [1e7, None], "a": True}, 1.0, "x", 2) == "map[a:true b:[1e+07 <nil>]] 1x2"


def test_shortest_digits_read_back():
    rng = random.Random(0)
    for _ in range(2000):
        (number,) = struct.unpack("d", struct.pack("Q", rng.randrange(0x7FF << 52)))
        assert float(shortest(number, -4, 6)) == float(shortest(number, -400, 400)) == number


def test_lower_case_goes_a_character_at_a_time():
    assert strings.to_lower("İΟΣ") == "iοσ"


def test_printable_characters_are_those_of_unicode_15():
    assert strings.quote("\U0001fa77\U0001fae9\xa0\udcff") == '"\U0001fa77\\U0001fae9\\u00a0\\xff"'
    old = [char for char in map(chr, range(0x20000)) if unicodedata.ucd_3_2_0.category(char) != "Cn"]
    assert [char for char in old if strings.is_print(char) != char.isprintable()] == []
