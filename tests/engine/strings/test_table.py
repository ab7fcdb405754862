import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from termspace.engine.strings import Strings, table
from termspace.engine.strings.table import StringTable


@given(st.lists(st.text("ab\0é", max_size=40), max_size=300))
def test_strings_are_numbered_in_the_order_first_seen(strings):
    numbers, ours = {}, StringTable(capacity=1)
    assert ours.intern(Strings.of(strings)).tolist() == [numbers.setdefault(s, len(numbers)) for s in strings]
    assert ours.strings().to_list() == list(numbers)
    probes = [string + "a" for string in strings]
    assert ours.find(Strings.of(probes)).tolist() == [numbers.get(probe, -1) for probe in probes]


def test_it_grows_to_any_size():
    strings = [
        f"{number:x}" * (number % 9 + 1) + "." for number in random.Random(0).sample(range(10**9), 300_000)
    ]
    ours = StringTable.of(Strings.of(strings))
    assert ours.strings().to_list() == list(dict.fromkeys(strings))


def test_a_prefix_counts_as_part_of_the_string():
    words = ["", "ab", "x" * 13, "x" * 14, "y" * 40]
    ours = StringTable()
    numbers = ours.intern(Strings.of(["margin", *words])[1:], b"q:")
    assert ours.strings().to_list() == ["q:" + word for word in words]
    assert ours.find(Strings.of(["q:" + word for word in words])).tolist() == numbers.tolist()


def test_long_strings_with_the_same_hash_stay_apart():
    def after_second_word(word):
        digest = (24 ^ word) * int(table._MIX) % 2**64
        return digest ^ digest >> 29

    # The third word cancels the difference that the second made.
    words = np.array([[7, 1, after_second_word(1)], [7, 2, after_second_word(2)]], np.uint64)
    strings = Strings.from_bytes(words.view(np.uint8).ravel(), np.array([0, 24, 48]))
    ours = StringTable()
    assert ours.intern(strings).tolist() == ours.find(strings).tolist() == [0, 1]
    assert ours._keys[:2].tolist() == ours._keys[2:4].tolist()
