from collections import Counter

import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts

PIECES = [
    *" \n\r\t\x00\xa0.,;:!?'’´\"-_@#*/=()+%<…。，·",
    *"aAzZIİıßẞΣσςéñÑйЖ019٣²½",
    *"\u0301\u0323\u0327\u0307\u0345\xad\u200c\u200d\ufe0f\u20e3\u2029\ud800\udfff",
    *"我猫がかー\u3099ｶﾞก\u0e49\u0e33\u0e38ក\u17d2कि\u094d\u093cகா\u0bc6한\u1112\u1161\u11abب\u064eﻻﷺ\ufe70",
    *"😀❤👩🔬🏽🇪🇸™ℹ\U000e0067ＷﬁǄ𝐀𝚺",
    *["http://", "HTTPS://", "www.", "a.com", "x@y.es", "3.14", "\n\n", " ", " ", "palabra"],
]
TEXT = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)
OPTIONS = [
    {},
    {"words": (1, 3)},
    {"words": (2, 2), "punctuation": "keep", "lowercase": False},
    {"words": (3, 4), "urls": "drop", "emoji": "group", "numbers": "drop", "mentions": "group"},
    {"words": None, "chars": (1, 3)},
    {"words": (1, 2), "chars": (4, 5), "min_length": 3, "urls": "group", "emoji": "drop"},
    {"min_length": 2, "numbers": "group", "mentions": "drop", "punctuation": "keep"},
]


def rows_of(matrix, terms):
    return [{terms[column]: row[column] for column in row.nonzero()[0]} for row in matrix.toarray()]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@settings(max_examples=120)
@given(texts=st.lists(TEXT, min_size=1, max_size=6))
def test_the_scanner_agrees_with_the_reference(options, texts):
    analyzer = ts.Analyzer(**options)
    expected = [Counter(reference.terms(text, **options)) for text in texts]
    assert [Counter(analyzer(text)) for text in texts] == expected
    counts = analyzer.count(texts)
    assert rows_of(counts.matrix, counts.terms) == expected
    assert counts.terms == sorted(set().union(*expected))
    if known := expected[0]:
        model = ts.BagOfWords(analyzer).fit(texts[:1])
        kept = [{term: count for term, count in row.items() if term in known} for row in expected]
        assert rows_of(model.transform(texts), model.terms_) == kept


def test_a_form_may_lie_anywhere_in_a_block_of_bytes():
    analyzer = ts.Analyzer()
    for lead in range(140):
        text = "x" * lead + ' ab,.! 1,5." http://a.b/c?!;. ' + "y" * lead + "."
        assert analyzer(text) == reference.terms(text)


def test_forgetting_forms_changes_nothing(monkeypatch, small_batches):
    texts = [f"Word{number % 50} 我喜欢 w{number}, again" for number in range(2000)]
    analyzer = ts.Analyzer(words=(1, 2), strip_accents=True)
    model = ts.TfIdf(analyzer)
    expected = model.fit_transform(texts)
    monkeypatch.setattr("termspace.text.scanner._MOST_FORM_BYTES", 2000)
    monkeypatch.setattr("termspace.counts.counting._MOST_BYTES", 5000)
    assert (ts.TfIdf(analyzer).fit_transform(texts) != expected).nnz == 0
    assert (model.transform(texts) != expected).nnz == 0


def test_a_geresh_outside_a_word_is_punctuation_and_a_mongolian_selector_is_ignored():
    text, expected = "צה\u05f4ל \u05f4 ᠠ\u180bᠨ", ["צה\u05f4ל", "\u05f4", "ᠠᠨ"]
    assert ts.Analyzer(punctuation="keep")(text) == reference.terms(text, punctuation="keep") == expected
