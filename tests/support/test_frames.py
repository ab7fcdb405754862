from itertools import repeat

import numpy as np
import pandas as pd
import pytest

import termspace as ts

TEXTS = ["red fish", "blue fish, blue sea", None]


def test_counts_become_a_table_with_the_terms_as_columns():
    frame = ts.Analyzer().count(TEXTS).to_frame(index=["a", "b", "c"])
    assert frame.to_dict("index") == {
        "a": {"blue": 0, "fish": 1, "red": 1, "sea": 0},
        "b": {"blue": 2, "fish": 1, "red": 0, "sea": 1},
        "c": {"blue": 0, "fish": 0, "red": 0, "sea": 0},
    }


def test_a_model_names_rows_by_their_first_words_and_reads_a_generator_once():
    model = ts.TfIdf().fit(TEXTS)
    texts = [*TEXTS, "fish\n" * 50, "sea \ud800"]
    frame = model.to_frame(text for text in texts)
    assert list(frame.index) == ["red fish", "blue fish, blue sea", "", "fish " * 7 + "fish…", "sea ?"]
    assert list(frame.columns) == model.terms_
    np.testing.assert_array_equal(frame, model.transform(texts).toarray())


def test_rows_keep_the_index_of_a_series_and_the_ids_of_a_corpus(tmp_path):
    model = ts.BagOfWords().fit(TEXTS)
    assert list(model.to_frame(pd.Series(TEXTS, index=[7, 8, 9])).index) == [7, 8, 9]
    (tmp_path / "t.csv").write_text("key,text\nx,red fish\ny,blue sea\n")
    assert model.to_frame(ts.read(tmp_path / "t.csv", text="text", id="key")).loc["y", "sea"] == 1


def test_a_model_takes_counts():
    counts = ts.Analyzer().count(TEXTS)
    pd.testing.assert_frame_equal(ts.BagOfWords().fit(counts).to_frame(counts), counts.to_frame())


def test_an_index_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="2 names for 3 texts"):
        ts.TfIdf().fit(TEXTS).to_frame(TEXTS, index=["a", "b"])


def test_a_huge_table_is_refused_even_from_an_endless_stream():
    counts = ts.Analyzer().count([f"word{number}" for number in range(20_000)])
    with pytest.raises(ValueError, match="limit of 100,000,000 cells"):
        counts.to_frame()
    with pytest.raises(ValueError, match="limit of 100,000,000 cells"):
        ts.TfIdf().fit(counts).to_frame(repeat("word1"))
