import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termspace.engine.strings import Strings

ALPHABETS = [
    st.characters(max_codepoint=limit, exclude_categories=()) for limit in (127, 255, 0xFFFF, 0x10FFFF)
]


@given(st.lists(st.one_of([st.text(alphabet, max_size=40) for alphabet in ALPHABETS])))
def test_strings_are_pythons_utf8_and_come_back_whole(strings):
    ours = Strings.of(strings)
    assert ours.to_bytes()[0].tobytes() == "".join(strings).encode("utf-8", "surrogatepass")
    assert ours.to_list() == pickle.loads(pickle.dumps(ours)).to_list() == strings


def test_every_code_point_is_encoded():
    text = "".join(map(chr, range(0x110000)))
    assert Strings.of([text]).to_bytes()[0].tobytes() == text.encode("utf-8", "surrogatepass")


def test_a_subclass_of_str_is_a_string_and_bytes_are_not():
    class Label(str):
        pass

    assert Strings.of([Label("año")]).to_list() == ["año"]
    with pytest.raises(TypeError, match="bytes"):
        Strings.of(["a", b"b"])


@pytest.mark.parametrize("other", ["é", "\x80", "Ā", "ж", "\u8000", "\ud800", "😀", "\U00010000"])
def test_any_mix_of_ascii_and_other_characters_is_encoded_as_python_does(other):
    texts = [("a" * plain + other * run) * 3 for plain in range(19) for run in (1, 3, 4, 9, 70)]
    assert Strings.of(texts).to_bytes()[0].tobytes() == "".join(texts).encode("utf-8", "surrogatepass")


@pytest.mark.parametrize("rare", ["", "\x7f\x80\u07ff", "\u0800—\uffff", "😀\U00010041"])
def test_long_runs_of_two_byte_letters_are_encoded_as_python_does(rare):
    chance = random.Random(0)
    texts = ["".join(chance.choices("жизнь и судьба, " * 3 + rare, k=length)) for length in range(600)]
    assert Strings.of(texts).to_bytes()[0].tobytes() == "".join(texts).encode()
