import io
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import termspace as ts

TEXTS = ["goal match goal team", "team match referee", "vote law senate", "law vote vote party"] * 3
LABELS = ["sport", "sport", "politics", "politics"] * 3


def words(ax):
    return [patch.get_label() for patch in ax.patches]


def ticks(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_a_cloud_draws_every_word_inside_the_axes_and_none_over_another():
    weights = {f"word{'n' * (rank % 7)}{rank}": 1 / rank for rank in range(1, 81)}
    ax = ts.plot.cloud(weights)
    boxes = [patch.get_path().get_extents() for patch in ax.patches]
    assert words(ax) == list(weights)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.viewLim.contains(*box.p0) and ax.viewLim.contains(*box.p1) for box in boxes)
    assert boxes[0].height > 3 * boxes[-1].height


def test_a_cloud_of_a_text_has_its_commonest_words_less_stop_words():
    assert words(ts.plot.cloud("la caja de la fila, la fila", lang="es")) == ["fila", "caja"]


def test_a_cloud_shows_a_class_a_topic_or_the_vector_of_a_text():
    classes, topics = ts.ClassTfIdf().fit(TEXTS, LABELS), ts.LDA(n_topics=2).fit(TEXTS)
    assert set(words(ts.plot.cloud(classes, label="sport"))) == {"goal", "match", "team", "referee"}
    assert words(ts.plot.cloud(topics, topic=0, n=3)) == [term for term, _ in topics.top_terms(3)[0]]
    assert words(ts.plot.cloud(ts.TfIdf().fit(TEXTS), text="law goal goal unknown")) == ["goal", "law"]


def test_a_cloud_of_nothing_says_so():
    assert [text.get_text() for text in ts.plot.cloud({"zero": 0}).texts] == ["No terms"]


def test_signed_clouds_split_a_dense_vector_by_sign():
    model = ts.LSA(n_components=4).fit(TEXTS)
    vector = pd.Series(model.transform(["referee senate"])[0], model.get_feature_names_out())
    positive, negative = ts.plot.signed_clouds(model, "referee senate")
    assert words(positive) == list(vector[vector > 0].sort_values(ascending=False, kind="stable").index)
    assert words(negative) == list(vector[vector < 0].sort_values(kind="stable").index) != []


@pytest.mark.parametrize("source", [ts.Analyzer().count, ts.TfIdf().fit])
def test_bars_of_counts_or_a_model_are_the_commonest_terms(source):
    ax = ts.plot.bars(source(TEXTS), n=2)
    assert (ticks(ax), [bar.get_width() for bar in ax.patches]) == (["vote", "goal"], [9, 6])


def test_bars_keep_the_largest_weights_of_either_sign_on_the_given_axes():
    ax = pyplot.subplots()[1]
    assert ts.plot.bars(pd.Series({"bad": -3, "meh": 0.1, "good": 2}), n=2, ax=ax) is ax
    assert ticks(ax) == ["good", "bad"]


def test_dollars_and_backslashes_are_not_read_as_tex():
    weights = [(r"$\nonsense$", 2), ("a$b$c", 1)]
    for ax in (ts.plot.bars(weights), ts.plot.cloud(weights)):
        ax.figure.savefig(io.BytesIO(), format="png")
    assert words(ax) == [name for name, _ in weights]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: ts.plot.cloud(model), "a label=, a topic= or a text="),
        (lambda model: ts.plot.cloud(model, label="art"), "no label 'art'. It has: 'politics', 'sport'"),
        (lambda model: ts.plot.cloud(model, label="sport", text="a"), "one of text, label and topic"),
        (lambda model: ts.plot.cloud(TEXTS), r"For many texts, pass Analyzer\(\).count"),
        (lambda model: ts.plot.bars({"a": np.nan}), "weight of 'a' is nan"),
        (lambda model: ts.plot.bars({"a": 1}, n=10**6), "limit is 1,000"),
        (lambda model: ts.plot.bars(ts.TfIdf().fit(TEXTS), topic=0), "TfIdf has no topics"),
        (lambda model: ts.plot.signed_clouds(ts.TfIdf().fit(TEXTS), "law"), "no negative weights"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(ts.ClassTfIdf().fit(TEXTS, LABELS))
