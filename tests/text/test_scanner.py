from collections import Counter

import pytest
import reference
from hard_texts import OPTIONS, TEXT
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts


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
    monkeypatch.setattr("termspace.counts.counting.MOST_SCANNER_BYTES", 5000)
    assert (ts.TfIdf(analyzer).fit_transform(texts) != expected).nnz == 0
    assert (model.transform(texts) != expected).nnz == 0


def test_a_geresh_outside_a_word_is_punctuation_and_a_mongolian_selector_is_ignored():
    text, expected = "צה\u05f4ל \u05f4 ᠠ\u180bᠨ", ["צה\u05f4ל", "\u05f4", "ᠠᠨ"]
    assert ts.Analyzer(punctuation="keep")(text) == reference.terms(text, punctuation="keep") == expected
