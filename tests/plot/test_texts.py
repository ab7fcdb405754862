import random

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import termspace as ts

LABELS = ["_sea", "sky", "land"] * 60
RANDOM = random.Random(0)
TEXTS = [" ".join(f"{label}{RANDOM.randrange(20)}" for _ in range(6)) for label in LABELS]


def test_the_histogram_counts_every_pair_once():
    model = ts.TfIdf().fit(TEXTS)
    cosines = model.similarity(TEXTS)[np.triu_indices(len(TEXTS), 1)]
    heights = [bar.get_height() for bar in ts.plot.similarity_histogram(model, TEXTS, bins=7).patches]
    assert heights == np.histogram(cosines, 7, (0, 1))[0].tolist()


def test_on_the_map_a_text_lies_next_to_one_of_its_kind():
    ax = ts.plot.text_map([*TEXTS, None], [*LABELS, "sky"])
    groups = [dots.get_offsets() for dots in ax.collections if len(dots.get_offsets())]
    points, kinds = np.vstack(groups), np.repeat(range(3), 60)
    nearest = (cdist(points, points) + np.eye(len(points))).argmin(axis=1)
    assert (kinds[nearest] == kinds).mean() > 0.97
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_sea", "sky", "land"]


def test_the_dots_are_where_explore_puts_them():
    dots = ts.plot.text_map(TEXTS).collections[0].get_offsets()
    assert dots.tolist() == ts.explore.text_map(TEXTS)[["x", "y"]].to_numpy().tolist()


def test_a_map_of_many_texts_says_that_it_is_a_sample(monkeypatch):
    monkeypatch.setattr("termspace.plot.texts._MOST_DOTS", 50)
    ax = ts.plot.text_map(TEXTS, model=ts.TfIdf().fit(TEXTS))
    assert len(ax.collections[0].get_offsets()) == 50
    assert ax.texts[0].get_text() == "A random 50 of 180 texts"


@pytest.mark.parametrize("texts", [["red"], ["red", "blue"], ["red"] * 5, ["red", "blue", "green"]])
def test_a_map_of_few_or_equal_texts_has_a_dot_for_each(texts):
    points = ts.plot.text_map(texts).collections[0].get_offsets()
    assert np.isfinite(np.asarray(points)).sum() == 2 * len(texts)


def test_a_map_refuses_the_wrong_number_of_labels():
    with pytest.raises(ValueError, match="180 texts but 2 labels"):
        ts.plot.text_map(TEXTS, ["a", "b"])
