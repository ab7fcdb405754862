import numpy as np
import pytest

import termspace as ts

TEXTS = ["cold soup", "cold tea", "tasty soup", "tasty tea"] * 10 + ["tasty"] * 2
LABELS = ["$bad$", "$bad$", "good", "good"] * 10 + ["$bad$", "good"]


def names(ax):
    return [name.get_text() for name in ax.get_yticklabels()]


def test_keyness_draws_both_shares_of_each_label_on_labelled_axes():
    bad, good = ts.plot.keyness(ts.explore.keyness(TEXTS, LABELS, words=(1, 1)))
    assert (bad.get_title(), names(bad), names(good)) == ("$bad$", ["cold"], ["tasty"])
    assert [bar.get_width() for bar in good.patches] == pytest.approx([1, 1 / 21])
    assert good.get_xlabel() == "Texts that hold the term"
    good.figure.canvas.draw()


def test_keyness_says_when_there_is_nothing():
    (ax,) = ts.plot.keyness(ts.explore.keyness(["soup"] * 8, [0, 1] * 4))
    assert ax.texts[0].get_text() == "Nothing sets the labels apart"


def test_a_trend_has_a_gap_where_there_are_no_texts():
    days = ["2024-01-03", "2024-01-04", "2024-01-17", "2024-01-18"]
    ax = ts.plot.trend(ts.explore.top_terms(TEXTS[:4], by=days, period="week", terms=["tasty", "soup"]))
    np.testing.assert_array_equal(
        [line.get_ydata() for line in ax.lines], [[0, np.nan, 1], [0.5, np.nan, 0.5]]
    )
    assert [name.get_text() for name in ax.get_legend().get_texts()] == ["tasty", "soup"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Week", "Texts that hold the term")


def test_a_trend_refuses_terms_that_differ_between_groups():
    with pytest.raises(ValueError, match=r"terms=\["):
        ts.plot.trend(ts.explore.top_terms(TEXTS, 1, by=LABELS))
    with pytest.raises(TypeError, match="by="):
        ts.plot.trend(ts.explore.top_terms(TEXTS))


def test_a_weak_cluster_is_marked():
    rng = np.random.default_rng(0)
    noise = [" ".join(f"w{word}x" for word in words) for words in rng.integers(300, size=(600, 8))]
    for texts, mark in (
        ([f"{a} {a}s {b}{a}x" for a in ("tea", "bus") for b in "abcdefgh"], ""),
        (noise, " (weak)"),
    ):
        panels = ts.plot.topics(ts.Clusters("en", n_clusters=2).fit(texts))
        assert [ax.get_title() for ax in panels] == [f"Topic 0{mark}", f"Topic 1{mark}"]


def test_all_topics_share_one_figure():
    model = ts.LDA(n_topics=2).fit(TEXTS)
    panels = ts.plot.topics(model, n=2)
    assert panels[0].figure.axes == panels
    assert list(map(names, panels)) == [[term for term, _ in terms] for terms in model.top_terms(2).values()]
    with pytest.raises(ValueError, match="must be 2 axes"):
        ts.plot.topics(model, ax=panels[:1])
