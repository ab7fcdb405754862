import numpy as np
import pytest

import termspace as ts

TEXTS = {
    "a cats": "fur paws milk",
    "b cars": "wheel road fuel",
    "c dogs": "fur paws bone",
    "d vans": "wheel road box",
}


@pytest.fixture(scope="module")
def model():
    return ts.ClassTfIdf().fit(list(TEXTS.values()), list(TEXTS))


def test_the_heat_map_has_each_cosine_under_its_names_with_like_classes_together(model):
    ax = ts.plot.class_heatmap(model)
    names = [label.get_text() for label in ax.get_yticklabels()]
    order = [list(model.classes_).index(name) for name in names]
    assert names == [label.get_text() for label in ax.get_xticklabels()]
    assert set(names[:2]) in ({"a cats", "c dogs"}, {"b cars", "d vans"})
    np.testing.assert_allclose(
        ax.images[0].get_array().filled(1), model.similarity()[np.ix_(order, order)], 1e-5
    )


def test_the_tree_joins_two_classes_at_their_cosine(model):
    ax = ts.plot.class_tree(model)
    places = {label.get_text(): y for label, y in zip(ax.get_yticklabels(), ax.get_yticks(), strict=True)}
    joins = {frozenset(branch[:, 1]): branch[1, 0] for branch in ax.collections[0].get_segments()}
    assert joins[frozenset({places["a cats"], places["c dogs"]})] == pytest.approx(model.similarity()[0, 2])


@pytest.mark.parametrize("plot", ["class_heatmap", "class_tree"])
def test_two_classes_are_enough_and_one_is_not(plot):
    draw = getattr(ts.plot, plot)
    assert len(draw(ts.ClassTfIdf().fit(["a b", "b c"], [1, 2])).get_yticks()) == 2
    with pytest.raises(ValueError, match="only one class"):
        draw(ts.ClassTfIdf().fit(["a"], [1]))
    with pytest.raises(TypeError, match="Expected a fitted ClassTfIdf"):
        draw(ts.TfIdf().fit(["a"]))
