import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termspace.engine.strings import Strings
from termspace.engine.strings.ordering import sorted_order, union

WORDS = st.sets(st.text("a\0\uffff😀", max_size=18), max_size=80).map(sorted)


@pytest.mark.parametrize("alphabet", ["ab", "\0a", "абвгд\uffff😀 z"])
@pytest.mark.parametrize("count", [0, 1, 40, 41, 20_000])
def test_the_order_is_pythons(alphabet, count):
    chance = random.Random(count)
    prefixes = ["", "https://example.com/"]
    strings = [
        chance.choice(prefixes) + "".join(chance.choices(alphabet, k=chance.randrange(20)))
        for _ in range(count)
    ]
    assert [strings[at] for at in sorted_order(Strings.of(strings))] == sorted(strings)


@given(WORDS, WORDS)
def test_a_union_is_sorted_and_says_where_each_string_went(left, right):
    merged, left_places, right_places = union(Strings.of(left), Strings.of(right))
    assert merged.to_list() == sorted({*left, *right})
    assert (merged[left_places].to_list(), merged[right_places].to_list()) == (left, right)


def test_many_strings_with_long_ties_are_sorted():
    strings = [f"{number * 7919 % 1009:09} {number * 104729 % 150_001}" for number in range(150_000)]
    ours = Strings.of(strings)
    assert ours[sorted_order(ours)].to_list() == sorted(strings)
