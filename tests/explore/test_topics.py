import pandas as pd
import pytest
from contract import LABELS, TEXTS

import termspace as ts


def test_short_texts_are_clustered_and_long_ones_go_to_lda():
    by_label = [
        [text for text, own in zip(TEXTS, LABELS, strict=True) if own == label]
        for label in sorted(set(LABELS))
    ]
    long = [" ".join(texts[first : first + 60]) for texts in by_label for first in range(0, 40, 5)]
    assert type(ts.explore.topics(iter(TEXTS))) is ts.Clusters
    assert type(ts.explore.topics(long, 4)) is ts.LDA
    assert type(ts.explore.topics(long, 4, method="clusters")) is ts.Clusters


@pytest.mark.parametrize("method", ["clusters", "lda"])
@pytest.mark.parametrize("stage", ["count", "tokens"])
def test_it_takes_counts_and_tokens(method, stage):
    given = getattr(ts.Analyzer("es"), stage)(TEXTS)
    table = ts.explore.topics(given, 4, method=method).describe(given)
    assert len({LABELS[rows[0]] for rows in table["rows"]}) == 4


def test_the_stems_of_lda_are_shown_as_real_words_everywhere(tmp_path):
    ts.explore.topics(TEXTS, 4, analyzer="es", method="lda").save(tmp_path / "model")
    model = ts.load(tmp_path / "model")
    table = model.describe(TEXTS)
    assert table["name"].tolist() == model.names_
    assert table["terms"].tolist() == [list(dict(top)) for top in model.top_terms().values()]
    assert model.rename({table["name"][1]: "Second"}).names_[1] == "Second"
    assert {term for terms in table["terms"] for term in terms} <= set(ts.Analyzer().count(TEXTS).terms)


def test_an_error_names_this_function_s_option():
    with pytest.raises(ts.OptionError, match="n_topics=9 is more than the data has"):
        ts.explore.topics(TEXTS[:3], 9)


def test_shares_follow_weights_and_periods():
    days = ["2024-01-05", "2024-01-20", "2024-02-03", "2024-02-04", None]
    table = ts.explore.topic_shares([0, 2, 2, -1, 0], days, [3, 1, 1, 1, 1], period="month")
    assert table["group"].tolist() == [pd.Timestamp("2024-01-01")] * 2 + [pd.Timestamp("2024-02-01")] * 2
    assert table[["topic", "texts", "share"]].to_numpy().tolist() == [
        [0, 1, 0.75],
        [2, 1, 0.25],
        [0, 0, 0],
        [2, 1, 1],
    ]
    assert ts.explore.topic_shares([0, 1, 1, 1, -1])["share"].tolist() == [0.25, 0.75]
    with pytest.raises(TypeError, match="as predict gives"):
        ts.explore.topic_shares(["a text"])
