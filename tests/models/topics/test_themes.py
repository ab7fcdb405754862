"""What LDA and Clusters share."""

import random
import re

import numpy as np
import pytest
from contract import LABELS, TEXTS

import termspace as ts
from termspace.models.topics.naming import Naming
from termspace.models.topics.themes import stability_of


@pytest.fixture(params=["LDA", "Clusters"])
def make(request):
    return lambda n=4: ts.LDA(n_topics=n) if request.param == "LDA" else ts.Clusters(n_clusters=n)


def test_describe_agrees_with_predict_and_top_terms(make):
    model, texts = make().fit(TEXTS), [*TEXTS, "", None]
    table, labels = model.describe(iter(texts), 5, 2), model.predict(texts)
    assert labels[-2:].tolist() == [-1, -1]
    assert table["size"].tolist() == np.bincount(labels[labels >= 0]).tolist()
    assert table["share"].sum() == pytest.approx(1)
    assert table["name"].tolist() == model.names_
    assert table["terms"].tolist() == [list(dict(top)) for top in model.top_terms(5).values()]
    for row in table.itertuples():
        assert row.texts == [texts[n] for n in row.rows]
        assert labels[row.rows].tolist() == [row.topic] * 2
    assert len({LABELS[rows[0]] for rows in table["rows"]}) == 4
    assert table["stability"].min() > 0.9
    assert not table["weak"].any()


def test_themes_that_the_texts_do_not_have_are_weak(make):
    draw = random.Random(0)
    texts = [" ".join(f"w{draw.randrange(300)}x" for _ in range(8)) for _ in range(600)]
    assert make(6).fit(texts).describe(texts)["weak"].mean() > 0.8


def test_typical_texts_are_ordinary_and_varied(make):
    odd = ["tacos " * 30, "tacos", "🌮" * 20, *[TEXTS[0]] * 20, " ".join(TEXTS[::4])]
    texts = odd + TEXTS[1:]
    for row in make().fit(texts).describe(texts, n_texts=4).itertuples():
        assert len(set(row.texts)) == 4
        assert set(row.texts) <= set(TEXTS)


def test_merged_and_renamed_themes_are_saved(make, tmp_path):
    model = make().fit(TEXTS)
    before = model.predict(TEXTS)
    model.rename({3: "Last", 2: "Third"}).merge([1, "Last"]).save(tmp_path / "model")
    for each in (model, ts.load(tmp_path / "model")):
        assert each.names_[1:] == each.get_feature_names_out()[1:].tolist() == ["Last", "Third"]
        assert np.mean(each.predict(TEXTS) == np.array([0, 1, 2, 1])[before]) > 0.98
        assert each.transform(TEXTS).shape == (400, 3)
        assert each.describe(TEXTS)["stability"].min() > 0.9
    assert model.merge([0, 1], [1, 2]).names_ == ["Last"]
    assert len(model.fit(TEXTS).names_) == 4


def test_a_merged_lda_goes_on_learning_under_its_names():
    model = ts.LDA(n_topics=4).fit(TEXTS[:200]).merge([0, 1]).rename({0: "Both"}).partial_fit(TEXTS[200:])
    assert (model.n_topics_, model.names_[0]) == (3, "Both")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model.merge(1, 2), r"as in merge\(\[1, 4\]\)"),
        (lambda model: model.merge([1, 1]), "two or more"),
        (lambda model: model.merge([1, 4]), "no theme 4"),
        (lambda model: model.rename({-1: "a"}), "no theme -1"),
        (lambda model: model.rename({0: "a", 1: "a"}), "Two themes would be named 'a'"),
        (lambda model: model.rename({0: " "}), "not blank"),
        (lambda model: model.rename(["a"]), "takes a dict"),
    ],
)
def test_a_bad_change_is_named_and_not_made(make, change, message):
    model = make().fit(TEXTS)
    names = model.names_
    with pytest.raises((ValueError, TypeError), match=message):
        change(model)
    assert model.names_ == names


def test_names_are_distinct_and_repeat_no_word():
    terms = [
        ["precio", "precios", "caro", "alto"],
        ["alto", "caro", "precio", "oferta"],
        [],
        ["a"],
        ["a"],
        ["b"],
    ]
    names = Naming.untouched(6).with_names({5: "a"}).names(terms)
    assert names == ["precio, caro, alto", "alto, caro, precio, oferta", "topic 2", "a (2)", "a (3)", "a"]


def test_stability_is_the_share_of_the_largest_pieces():
    tables = np.array([[[6, 4, 0], [0, 5, 5], [0, 0, 0]], [[0, 10, 0], [1, 6, 3], [0, 0, 0]]])
    assert stability_of(tables, np.array([1, 2, 1])).tolist() == [16 / 20, 19 / 20, 0]


def test_lda_chooses_the_planted_number():
    assert ts.LDA(n_topics=None).fit(TEXTS).n_topics_ == 4


@pytest.mark.parametrize("negated", [set(LABELS), {LABELS[0]}])
def test_a_negation_neither_names_a_theme_nor_places_a_text(make, negated):
    texts = [
        f"{text}. No, no, no" if label in negated else text for text, label in zip(TEXTS, LABELS, strict=True)
    ]
    model = make().set_params(analyzer="es", min_df=1).fit(texts)
    assert all("no" not in dict(top) for top in model.top_terms().values())
    assert not any("no" in re.split("_|, ", name) for name in [*model.names_, *model.get_feature_names_out()])
    assert model.predict(["no"]).tolist() == [-1]
