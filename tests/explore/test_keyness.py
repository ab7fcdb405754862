import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, false_discovery_control, fisher_exact, nchypergeom_fisher

import termspace as ts
from termspace.engine.fisher import fisher_test
from termspace.explore import keyness

WORDS = np.array([f"w{a}{b}{c}" for a in "abcdefgh" for b in "ijklmnop" for c in "qrstuv"])
ZIPF = 1 / np.arange(1, len(WORDS) + 1) / (1 / np.arange(1, len(WORDS) + 1)).sum()


def random_texts(rng, lengths):
    return [
        " ".join(words)
        for words in np.split(rng.choice(WORDS, sum(lengths), p=ZIPF), np.cumsum(lengths)[:-1])
    ]


def planted(**holders):
    """Two labels of 200 texts of one length. Each named word is in so many of the first's and the second's."""
    rng = np.random.default_rng(0)
    texts = [text.split() for text in random_texts(rng, [12] * 400)]
    for place, (word, counts) in enumerate(holders.items()):
        for start, count in zip((0, 200), counts, strict=True):
            for row in rng.choice(200, count, replace=False):
                texts[start + row][2 * place] = word
    return list(map(" ".join, texts)), ["a"] * 200 + ["b"] * 200


def scipy_p(table):
    test = chi2_contingency(table, correction=False, lambda_="log-likelihood")
    return test.pvalue if test.expected_freq.min() >= 5 else fisher_exact(table).pvalue


def test_every_figure_is_scipys():
    texts, labels = planted(cold=(60, 10), rare=(9, 0), warm=(30, 90))
    labels[-50:] = ["a"] * 50
    found = keyness(texts, labels, None, 1, words=(1, 1), function_words=True).set_index("term")
    assert list(found.columns) == ["label", "texts", "share", "other_share", "log_ratio", "p", "q"]
    tables = {}
    for word in {word for text in texts for word in text.split()}:
        a, b = (
            sum(word in text.split() for text, own in zip(texts, labels, strict=True) if own == label)
            for label in "ab"
        )
        if a + b >= 3:
            tables[word] = [[a, 250 - a], [b, 150 - b]]
    p = pd.Series({word: scipy_p(table) for word, table in tables.items()})
    q = pd.Series(false_discovery_control(p), p.index)
    assert len(found) > 150
    np.testing.assert_allclose(found["p"], p[found.index], rtol=1e-8)
    np.testing.assert_allclose(found["q"], q[found.index], rtol=1e-8)
    (a, _), (b, _) = tables["cold"]
    assert found.loc["cold"].tolist()[:5] == pytest.approx(
        ["a", a, a / 250, b / 150, np.log2(a / 250 / (b / 150))]
    )


def test_fishers_test_is_scipys_for_any_odds():
    cells = np.random.default_rng(0).integers(0, [[12], [300], [12], [3000]], (4, 60))
    expected = [fisher_exact(table.reshape(2, 2)).pvalue for table in cells.T]
    np.testing.assert_allclose(fisher_test(cells, np.ones(60)), expected, rtol=1e-8)
    chances = nchypergeom_fisher(100, 12, 30, 2.5).pmf(np.arange(13))
    assert fisher_test(np.array([[10], [20], [2], [68]]), np.array([2.5])) == pytest.approx(
        chances[chances <= chances[10]].sum()
    )
    assert fisher_test(np.array([[400], [0], [0], [10**6]]), np.ones(1)) < 1e-290


def test_what_passes_is_ranked_by_effect_and_a_short_list_prefers_sure_effects():
    texts, labels = planted(cold=(150, 50), stale=(70, 5), odd=(17, 0), weak=(20, 12), warm=(10, 60))
    found = keyness(texts, labels, words=(1, 1))
    assert found[["label", "term"]].to_numpy().tolist() == [
        ["a", "odd"],
        ["a", "stale"],
        ["a", "cold"],
        ["b", "warm"],
    ]
    assert found["log_ratio"][0] == pytest.approx(np.log2(17 / 0.5))
    assert keyness(texts, labels, 1, words=(1, 1))["term"].tolist() == ["stale", "warm"]


def test_phrases_are_found_and_their_pieces_are_not():
    texts, labels = planted(**{"se salva": (40, 0), "salva": (30, 30), "tiempo de espera": (0, 40)})
    found = keyness(texts, labels, analyzer="es")
    assert {"se salva", "tiempo de espera"} <= set(found["term"])
    assert not {"tiempo", "espera", "de espera", "se"} & set(found["term"])


def test_an_article_adds_nothing_to_its_word():
    texts, labels = planted(**{"la fila": (30, 0), "fila": (20, 0)})
    assert keyness(texts, labels, analyzer="es")["term"].tolist() == ["fila"]


def test_given_terms_are_the_only_tests():
    texts, labels = planted(cold=(24, 10), warm=(10, 90))
    assert keyness(texts, labels)["term"].tolist() == ["warm"]
    found = keyness(texts, labels, terms=["cold"])
    assert (found["term"].tolist(), found["q"].tolist()) == (["cold"], found["p"].tolist())


def null_case(kind, rng):
    labels = rng.integers(0, 6 if kind == "many labels" else 2, 300)
    lengths = rng.integers(2, 25, 300)
    if kind == "uneven":
        labels = (rng.random(300) < 0.07).astype(int)
    if kind in ("longer", "far longer"):
        lengths = np.where(labels, lengths * 2 if kind == "longer" else lengths + 80, lengths)
    texts, weights = np.array(random_texts(rng, lengths)), None
    if kind.startswith("copied"):
        times = np.where(rng.random(300) < 0.1, 20, 1) if kind != "copied whole" else 5
        texts, labels = texts.repeat(times), labels.repeat(times)
    if kind == "copied, then labelled":
        labels = (rng.random(len(texts)) < 0.15).astype(int)
    if kind == "weighted":
        weights = rng.lognormal(0, 1.5, 300) * 1000
    return {"texts": texts, "labels": labels, "weights": weights}


@pytest.mark.parametrize(
    "kind",
    [
        "plain",
        "many labels",
        "uneven",
        "longer",
        "far longer",
        "copied",
        "copied whole",
        "copied, then labelled",
        "weighted",
    ],
)
def test_random_labels_give_nothing_nine_times_in_ten(kind):
    rng = np.random.default_rng(0)
    assert sum(not keyness(**null_case(kind, rng)).empty for _ in range(20)) <= 2


def test_a_true_difference_is_found_between_texts_of_unlike_length():
    rng = np.random.default_rng(0)
    long, short = random_texts(rng, [60] * 100), random_texts(rng, [10] * 100)
    texts = [text + ", cold" * (row < 70) for row, text in enumerate(long)] + [
        text + ", warm" * (row < 30) for row, text in enumerate(short)
    ]
    assert keyness(texts, ["long"] * 100 + ["short"] * 100, alpha=0.01)["term"].tolist() == ["cold", "warm"]


def test_short_answers_that_many_give_are_evidence():
    found = keyness(["excelente"] * 30 + ["muy caro"] * 30, [5] * 30 + [1] * 30, analyzer="es")
    assert found[["label", "term", "texts"]].to_numpy().tolist() == [
        [1, "muy caro", 30],
        [5, "excelente", 30],
    ]


def test_weights_change_shares_and_never_lower_p():
    texts, labels = planted(cold=(120, 20))
    weights = np.random.default_rng(0).uniform(0.3, 3, 400)
    plain, weighted = (
        keyness(texts, labels, None, 1, w, words=(1, 1)).set_index(["label", "term"]) for w in (None, weights)
    )
    both = weighted.index.intersection(plain.index)
    assert len(both) > 50
    assert (weighted["p"][both] >= plain["p"][both]).all()
    holds = np.array(["cold" in text for text in texts])
    assert weighted["share"]["a", "cold"] == pytest.approx(np.average(holds[:200], weights=weights[:200]))
    pd.testing.assert_frame_equal(
        keyness(texts, labels, weights=weights * 1e4), keyness(texts, labels, weights=weights)
    )
    pd.testing.assert_frame_equal(keyness(texts, labels, weights=[50] * 400), keyness(texts, labels))


def test_blank_and_unlabelled_texts_are_on_neither_side():
    texts, labels = planted(cold=(60, 10))
    more = keyness(
        [*texts, *[""] * 300, "cold", "cold"], [*labels, *["b"] * 300, None, float("nan")], words=(1, 1)
    )
    pd.testing.assert_frame_equal(more, keyness(texts, labels, words=(1, 1)))


def test_a_corpus_brings_its_labels_and_counts_will_do(tmp_path):
    texts, labels = planted(cold=(60, 10))
    pd.DataFrame({"text": texts, "shop": labels}).to_csv(tmp_path / "answers.csv", index=False)
    assert keyness(ts.read(tmp_path / "answers.csv", label="shop"))["term"].tolist() == ["cold"]
    assert keyness(ts.Analyzer().count(texts), labels)["term"].tolist() == ["cold"]


@pytest.mark.parametrize(
    ("labels", "message"), [(None, "no labels"), (["a", "a"], "fewer than two"), (["a"], "2 texts")]
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        keyness(["soup", "tea"], labels)


def test_texts_without_terms_give_an_empty_table():
    assert keyness(["!", "?"], ["a", "b"]).shape == (0, 8)
