import pickle

import numpy as np
import pytest
import reference
from hard_texts import OPTIONS, TEXT
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts

GAP, END, PAUSE, GLUE = ts.Tokens.GAP, ts.Tokens.END, ts.Tokens.PAUSE, ts.Tokens.GLUE
MANY = [f"Word{number % 50} the 我喜欢 w{number * 7 % 900}, running. Again" for number in range(2000)]


def written(tokens):
    return [tokens.terms[item] if item >= 0 else item for item in tokens.ids.tolist()]


def assert_same_counts(ours, theirs):
    assert ours.terms == theirs.terms
    assert ours.matrix.shape == theirs.matrix.shape
    assert (ours.matrix != theirs.matrix).nnz == 0
    for name in ("df", "counts", "kinds"):
        assert getattr(ours.totals, name).tolist() == getattr(theirs.totals, name).tolist()


def test_marks_tell_removed_words_sentence_ends_and_other_punctuation_apart():
    analyzer = ts.Analyzer(stop_words=["of", "the"], numbers="drop")
    tokens = analyzer.tokens(["Top of the well-known hill, 12 km. 我猫 - a\n\nb"])
    assert written(tokens) == [
        *["top", GAP, GAP, "well", "known", "hill", PAUSE, GAP, "km", END],
        *["我", GLUE, "猫", PAUSE, "a", END, "b"],
    ]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@settings(max_examples=40)
@given(texts=st.lists(TEXT, max_size=6))
def test_tokens_are_the_references_words_and_count_as_their_texts_do(options, texts):
    analyzer = ts.Analyzer(**options)
    tokens = analyzer.replace(words=(1, 1), chars=None).tokens(texts)
    words = [[word for phrase in reference.phrases(text, options) for word, _ in phrase] for text in texts]
    assert list(tokens) == [tokens[row] for row in range(len(tokens))] == words
    assert tokens.terms == sorted(set().union(*words))
    assert_same_counts(analyzer.count(tokens), analyzer.count(texts))


def test_threads_change_nothing_and_stems_are_remembered(small_batches):
    analyzer = ts.Analyzer("en", words=(1, 2), chars=(3, 3), stop_words=True, reduce="stem")
    one, three = analyzer.tokens(MANY, n_jobs=1), analyzer.tokens(MANY, n_jobs=3)
    assert (one.terms, one.ids.tolist(), one.offsets.tolist()) == (
        three.terms, three.ids.tolist(), three.offsets.tolist()
    )  # fmt: skip
    counts = analyzer.count(three, n_jobs=3)
    assert_same_counts(counts, analyzer.count(MANY))
    assert "running" in counts.totals.lexicon.steps["reductions"].items()[0].to_list()


def test_a_growing_table_numbers_words_as_they_first_occur(small_batches):
    analyzer = ts.Analyzer()
    whole, parts = analyzer.tokens(MANY), list(analyzer.token_batches(iter(MANY), n_jobs=3))
    assert len(parts) > 3
    assert [item for part in parts for item in written(part)] == written(whole)
    assert parts[-1].terms == list(dict.fromkeys(word for words in whole for word in words))


@pytest.mark.parametrize("from_tokens", [False, True])
def test_a_word_outside_a_fixed_table_leaves_a_gap(small_batches, from_tokens):
    analyzer, table = ts.Analyzer(), ["w7", "again", "unseen"]
    whole = analyzer.tokens(MANY)
    parts = analyzer.token_batches(whole if from_tokens else MANY, table, n_jobs=2)
    expected = [GAP if isinstance(item, str) and item not in table else item for item in written(whole)]
    assert [item for part in parts for item in written(part)] == expected
    with pytest.raises(ts.OptionError, match="twice"):
        analyzer.token_batches(MANY, ["a", "a"])


def test_some_rows_are_tokens_too():
    analyzer = ts.Analyzer(words=(1, 2))
    texts = np.array(["a b", None, "c, d e", "f"], object)
    tokens = analyzer.tokens(texts)
    for which in (slice(1, 3), slice(None, None, -1), [3, 0, 0], np.array([True, False, True, False]), []):
        assert_same_counts(analyzer.count(tokens[which]), analyzer.count(texts[which]))
    assert tokens[-1] == ["f"]
    with pytest.raises(IndexError, match="no text 4"):
        tokens[4]


def test_the_arrays_cannot_be_edited():
    made = ts.Analyzer().tokens(["a b", "c"])
    for tokens in (made, pickle.loads(pickle.dumps(made))):
        assert list(tokens) == [["a", "b"], ["c"]]
        for name in ("ids", "offsets"):
            with pytest.raises(ValueError, match="read-only"):
                getattr(tokens, name)[0] = 99
            with pytest.raises(ValueError, match="WRITEABLE"):
                getattr(tokens, name).flags.writeable = True
            with pytest.raises(AttributeError):
                setattr(tokens, name, np.array([99]))


def test_tokens_of_other_rules_are_refused():
    tokens = ts.Analyzer().tokens(["Café"])
    with pytest.raises(ValueError, match="differs from it in strip_accents"):
        ts.Analyzer(strip_accents=True).count(tokens)
    with pytest.raises(ValueError, match="recipe"):
        ts.Analyzer.evomsa("es").count(tokens)
    with pytest.raises(ts.OptionError, match="no Tokens"):
        ts.Analyzer.evomsa("es").tokens(["Café"])
