from itertools import combinations
from math import log

import numpy as np
import pytest
from contract import LABELS, TEXTS, ModelContract
from samples import TOPICS, topical_texts
from scipy.optimize import linear_sum_assignment

import termspace as ts

WORDS = np.array([f"w{number:03}" for number in range(300)])


class TestContract(ModelContract):
    model = ts.LDA
    options = {"n_topics": 4}  # noqa: RUF012
    sparse = False

    def empty_row(self, model):
        return model.alpha_ / model.alpha_.sum()


def planted(n_texts, length, alpha, n_topics=6):
    """Texts drawn from known topics, the topics, and each text's shares."""
    rng = np.random.default_rng(0)
    topics = rng.dirichlet(np.full(len(WORDS), 0.05), n_topics)
    shares = rng.dirichlet(np.full(n_topics, alpha), n_texts)
    return [" ".join(WORDS.repeat(row)) for row in rng.multinomial(length, shares @ topics)], topics, shares


def matched(model, topics):
    """The model's topic for each planted one, and the worst total variation between the two."""
    found = np.zeros((len(topics), len(WORDS)))
    found[:, np.searchsorted(WORDS, model.terms_)] = model.components_
    distances = np.abs(topics[:, None] - found).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distances)
    return columns, distances[rows, columns].max()


@pytest.fixture(scope="module")
def model():
    return ts.LDA(n_topics=4).fit(TEXTS)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_texts", "length", "alpha"), [(600, 60, 0.2), (5000, 5, 0.03)])
def test_it_recovers_planted_topics_shares_and_priors(n_texts, length, alpha, seed):
    texts, topics, shares = planted(n_texts, length, alpha)
    model = ts.LDA(n_topics=6, min_df=1, random_state=seed).fit(texts)
    order, distance = matched(model, topics)
    assert distance < 0.08
    assert np.abs(model.transform(texts)[:, order] - shares).mean() < 0.04
    assert model.alpha_ == pytest.approx([alpha] * 6, rel=0.3)
    assert 0.03 < model.eta_ < 0.12
    assert model.converged_


def test_topics_and_shares_are_distributions(model):
    assert model.components_.shape == (4, len(model.terms_))
    assert model.components_.min() > 0
    np.testing.assert_allclose(model.components_.sum(axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(model.transform(TEXTS).sum(axis=1), 1, atol=1e-6)
    assert model.topic_sizes_ == pytest.approx([0.25] * 4, abs=0.03)


def test_top_terms_are_the_themes_and_name_the_columns(model):
    tops = model.top_terms(12)
    assert {frozenset(dict(top)) for top in tops.values()} == {frozenset(t.split()) for t in TOPICS.values()}
    assert [weight for _, weight in tops[1]] == sorted(model.components_[1].tolist(), reverse=True)[:12]
    assert model.get_feature_names_out()[1] == "1_" + "_".join(term for term, _ in tops[1][:3])


def test_typical_texts_have_large_shares_and_no_repeats_or_blanks(model):
    shares = model.transform(TEXTS)
    for topic, typical in model.typical_texts(TEXTS * 2, n=3).items():
        assert len({LABELS[row] for row, _ in typical}) == 1
        assert all(share == shares[row, topic] for row, share in typical)
        assert typical[-1][1] >= np.median(shares[shares.argmax(axis=1) == topic, topic])
    assert [row for rows in model.typical_texts(["", "moon", None]).values() for row, _ in rows] == [1]
    assert model.typical_texts([])[0] == []


def test_coherence_is_the_mean_npmi_of_the_top_terms(model):
    sets = [set(model.analyzer_(text)) for text in TEXTS[:30]]

    def npmi(a, b):
        both, first, second = (sum(terms <= text for text in sets) / 30 for terms in ({a, b}, {a}, {b}))
        return log(both / first / second) / -log(both) if both else -1

    pairs = (combinations(dict(top), 2) for top in model.top_terms(10).values())
    assert model.coherence(TEXTS[:30]) == pytest.approx([np.mean([npmi(*p) for p in each]) for each in pairs])


def test_perplexity_does_not_depend_on_how_many_texts_are_scored(model, small_batches):
    held_out = topical_texts(40, seed=3)[0]
    assert model.perplexity(held_out * 7 + [""]) == pytest.approx(model.perplexity(held_out[::-1]))
    assert model.score(held_out) == pytest.approx(-log(model.perplexity(held_out)))


def test_perplexity_is_near_that_of_the_true_model_and_lowest_at_the_true_number_of_topics():
    texts, topics, shares = planted(900, 60, 0.1)
    chances = shares[600:] @ topics
    ideal = np.exp(-(chances * np.log(chances + 1e-300)).sum(axis=1).mean())
    scores = {n: ts.LDA(n_topics=n, min_df=1).fit(texts[:600]).perplexity(texts[600:]) for n in (1, 3, 6)}
    assert 0.97 * ideal < scores[6] < 1.1 * ideal < scores[3] < scores[1]


@pytest.mark.parametrize("measure", ["perplexity", "coherence"])
@pytest.mark.parametrize("texts", [[], ["", "submarine"]])
def test_texts_with_no_known_term_have_no_score(model, measure, texts):
    with pytest.raises(ValueError, match="of the model's terms"):
        getattr(model, measure)(texts)


def test_given_priors_are_kept_and_max_iter_ends_the_fit():
    model = ts.LDA(n_topics=4, alpha=0.3, eta=0.02, max_iter=37, tol=0).fit(TEXTS)
    assert (model.alpha_.tolist(), model.eta_, model.n_iter_, model.converged_) == (
        [0.3] * 4,
        0.02,
        37,
        False,
    )


def test_a_stream_finds_the_planted_topics_and_they_keep_their_numbers():
    texts, topics, _ = planted(1500, 40, 0.1)
    model = ts.LDA(n_topics=6).partial_fit([None]).partial_fit(texts[:250])
    first_order, first_distance = matched(model, topics)
    for start in range(250, 1500, 250):
        model.partial_fit(texts[start : start + 250]).partial_fit([])
    order, distance = matched(model, topics)
    assert order.tolist() == first_order.tolist()
    assert distance < min(0.07, first_distance)


def test_a_stream_takes_in_new_terms():
    model = ts.LDA(n_topics=4).fit(TEXTS).partial_fit(["comet orbit rocket moon"] * 20)
    assert model.transform(["comet"]).argmax() == model.transform(["rocket"]).argmax()
    with pytest.raises(ValueError, match="has 4 topics"):
        model.set_params(n_topics=5).partial_fit(TEXTS)


def test_a_loaded_model_learns_more_unless_it_was_pruned(model, tmp_path):
    whole = ts.LDA(n_topics=4, min_df=1, max_df=1.0).fit(TEXTS[:200])
    whole.save(tmp_path / "whole")
    loaded = ts.load(tmp_path / "whole").partial_fit(TEXTS[200:])
    np.testing.assert_array_equal(loaded.components_, whole.partial_fit(TEXTS[200:]).components_)
    model.save(tmp_path / "pruned")
    pruned = ts.load(tmp_path / "pruned")
    with pytest.raises(ValueError, match="it was pruned"):
        pruned.partial_fit(TEXTS)
    pruned.set_params(vocabulary=pruned.terms_).partial_fit(["moon"] * 500)
    assert pruned.terms_ == model.terms_
    assert pruned.top_terms(1)[pruned.topic_sizes_.argmax()][0][0] == "moon"


def test_the_sweeps_show_only_when_asked(capsys, monkeypatch):
    monkeypatch.setattr("termspace.support.progress.LOG_SECONDS", 0)
    ts.LDA(n_topics=4).fit(TEXTS)
    assert not capsys.readouterr().err
    model = ts.LDA(n_topics=4, progress=True).fit(TEXTS)
    assert f"LDA: sweep {model.n_iter_} of" in capsys.readouterr().err.splitlines()[-1]


def test_the_arguments_for_pyldavis_fit_together(model):
    given = model.to_pyldavis(["moon moon tacos", ""])
    assert given["doc_lengths"].tolist() == [3, 0]
    assert given["term_frequency"][given["vocab"].index("moon")] == 2
    assert (given["doc_topic_dists"] @ given["topic_term_dists"]).sum(axis=1) == pytest.approx([1, 1])


def test_more_topics_than_the_data_has_is_an_error_unless_they_are_the_default():
    texts = ["red fox", "blue owl", ""]
    with pytest.raises(ValueError, match=r"n_topics=4 is more .* at most 3"):
        ts.LDA(n_topics=4).fit(texts)
    np.testing.assert_allclose(ts.LDA().fit_transform(texts).sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [{"n_topics": 0}, {"n_topics": 5000}, {"alpha": 0}, {"eta": "auto"}, {"tol": -1}, {"max_iter": 0}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        ts.LDA(**options).fit(TEXTS)
