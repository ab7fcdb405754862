import sys

import numpy as np
import pandas as pd
import pytest
from samples import topical_texts
from scipy.spatial.distance import cdist

import termspace as ts

TEXTS, LABELS = topical_texts(240)


@pytest.fixture
def few_anchors(monkeypatch):
    monkeypatch.setattr(sys.modules[ts.explore.text_map.__module__], "MOST_POINTS", 80)


@pytest.mark.parametrize("model", [None, ts.TfIdf().fit(TEXTS)])
def test_texts_lie_beside_their_kind_also_when_placed_later(few_anchors, model):
    places = ts.explore.text_map(TEXTS, model=model)
    points, labels = places[["x", "y"]].to_numpy(), np.array(LABELS)[places.id]
    assert (len(places), points.min() >= 0, points.max() <= 1) == (240, True, True)
    assert (labels[(cdist(points, points) + np.eye(240)).argmin(axis=1)] == labels).mean() > 0.9


def test_a_sample_keeps_its_places(few_anchors):
    whole, sample = ts.explore.text_map(TEXTS), ts.explore.text_map(TEXTS, max_texts=100)
    assert (len(sample), sample.attrs["n_texts"]) == (100, 240)
    np.testing.assert_allclose(sample, whole.loc[sample.id], atol=1e-5)


def test_blank_texts_change_nothing_and_ids_follow_the_index():
    places = ts.explore.text_map(pd.Series([None, " ", *TEXTS], index=range(-2, 240)))
    pd.testing.assert_frame_equal(places, ts.explore.text_map(TEXTS))


@pytest.mark.parametrize("stage", ["tokens", "count"])
def test_tokens_and_counts_give_the_map_of_their_texts(stage):
    analyzer = ts.Analyzer()
    places = ts.explore.text_map(getattr(analyzer, stage)(TEXTS))
    pd.testing.assert_frame_equal(places, ts.explore.text_map(TEXTS, analyzer=analyzer))


def test_copies_share_a_point_and_a_text_with_no_term_has_none():
    places = ts.explore.text_map([*TEXTS, "!!!", TEXTS[7]]).set_index("id")
    assert 240 not in places.index
    assert places.loc[241].tolist() == places.loc[7].tolist()


def test_an_analyzer_beside_a_model_is_refused():
    with pytest.raises(ts.OptionError, match="would be ignored"):
        ts.explore.text_map(TEXTS, analyzer="es", model=ts.TfIdf().fit(TEXTS))


@pytest.mark.parametrize("texts", [[], ["", None, " "]])
def test_blank_texts_give_an_empty_map(texts):
    places = ts.explore.text_map(texts)
    assert (places.shape, places.attrs["n_texts"]) == ((0, 3), 0)
