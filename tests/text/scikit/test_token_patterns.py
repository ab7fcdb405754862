import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termspace.engine.strings import Strings
from termspace.text.scikit.token_patterns import lexer_of

COMMON = [
    r"(?u)\b\w\w+\b", r"(?u)\b\w+\b", r"\w+", r"\w\w+", r"\w{1,}", r"(\w+)", r"\b(\w{3,})\b", r"\S+",
    r"[a-zA-Z]+", r"\b[a-zA-Z]{3,}\b", r"(?u)\b[^\W\d_]{2,15}\b", r"[\w'-]+", r"[a-z]\w*", r"\d+",
    r"[#@]\w+", r"[^\s]+",
]  # fmt: skip
characters = st.sampled_from([r"\w", r"\d", r"\S", "[a-b]", r"[^\W\d]", r"[\w-]", r"[\]é]"])
patterns = st.builds(
    lambda edge, parts, count: edge + "".join(parts) + count + edge,
    st.sampled_from(["", r"\b"]),
    st.lists(characters, min_size=1, max_size=3),
    st.sampled_from(["+", "*", "{0,2}", "{0,0}", "{2,}", "{2,2}", "{1,3}", "{29,}"]),
)
pieces = st.sampled_from([*"abcZé1٣²_-]'#猫\u0301\xa0\x1c\ud800", "𝐀" * 28, "a" * 140])
forms = st.lists(pieces, max_size=12).map("".join)


@pytest.mark.parametrize("pattern", COMMON)
def test_common_patterns_are_compiled(pattern):
    assert lexer_of(pattern)


@pytest.mark.parametrize(
    "pattern", [r"\w*", "[^,]+", r"\w+?", r"\b\S+\b", r"\b\w+", r"\w+|\S", r"(?i)[a-z]+", "[^][a]+"]
)
def test_patterns_that_a_lexer_would_get_wrong_are_left_to_re(pattern):
    assert lexer_of(pattern) is None


@settings(max_examples=150)
@given(st.sampled_from(COMMON) | patterns, st.lists(forms, min_size=4, max_size=8))
def test_a_lexer_finds_what_re_finds(pattern, forms):
    if lexer := lexer_of(pattern):
        found = lexer(Strings.of(forms)).strings.to_list()
        assert found == [token for form in forms for token in re.findall(pattern, form)]
