from collections import Counter

import pytest
from hard_texts import TEXT
from hypothesis import example, given
from hypothesis import strategies as st

import termspace as ts
from termspace.engine.scan.short import ShortScan
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable

ANALYZERS = [ts.Analyzer(), ts.Analyzer(punctuation="keep", lowercase=False), ts.Analyzer(numbers="drop")]


def short_scan(analyzer, terms, texts):
    rules = analyzer.rules
    scan = ShortScan(rules.mapper, rules.lexer, StringTable.of(Strings.of(terms)), rules.trims_forms)
    return scan(Strings.of(texts))


@given(st.lists(TEXT, max_size=3), st.sampled_from(ANALYZERS))
@example(["a " * 256], ANALYZERS[0])
@example(["(a" * 256], ANALYZERS[1])
@example(["ﷺ" * 170], ANALYZERS[0])
def test_it_finds_the_known_terms_of_the_analyzer_or_declines(texts, analyzer):
    expected = list(map(analyzer, texts))
    terms = sorted({term for row in expected for term in row})[::2]
    if rows := short_scan(analyzer, terms, texts):
        for row, start, end in zip(expected, rows.offsets[:-1], rows.offsets[1:], strict=True):
            found = Counter(terms[item] for item in rows.ids[start:end] if item >= 0)
            assert found == Counter(term for term in row if term in terms)


def test_a_tweet_takes_the_short_way():
    ANALYZERS[0]("Éé😀")  # The short way declines a character that the tables have not met.
    offsets, ids = short_scan(ANALYZERS[0], ["😀", "café", "#sol"], ["CAFÉ, y #sol😀", "", "Café!"])
    assert (offsets.tolist(), ids.tolist()) == ([0, 4, 4, 5], [1, -1, 2, 0, 1])


@pytest.mark.parametrize("texts", [["a &amp; b"], ["月亮"], ["ΟΔΟΣ"], ["a" * 513], ["a"] * 9])
def test_it_declines_what_is_long_or_needs_python(texts):
    ANALYZERS[0](texts[0])
    assert short_scan(ANALYZERS[0], ["a"], texts) is None
