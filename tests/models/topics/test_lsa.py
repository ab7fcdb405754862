import numpy as np
import pytest
from contract import TEXTS, ModelContract
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

import termspace as ts


class TestContract(ModelContract):
    model = ts.LSA
    options = {"n_components": 4}  # noqa: RUF012
    sparse = False
    tolerance = 1e-5


@pytest.fixture(scope="module")
def model():
    return ts.LSA(n_components=4).fit(TEXTS)


def test_it_equals_scikit_learns_exact_solver(model):
    matrix = TfidfVectorizer(analyzer=model.analyzer_, vocabulary=model.terms_, sublinear_tf=True)
    matrix = matrix.fit_transform(TEXTS)
    peer = TruncatedSVD(4, algorithm="arpack", random_state=0).fit(matrix)
    for name in ("singular_values_", "explained_variance_", "explained_variance_ratio_", "components_"):
        np.testing.assert_allclose(getattr(model, name), getattr(peer, name), atol=1e-4, err_msg=name)
    np.testing.assert_allclose(model.transform(TEXTS), peer.transform(matrix), atol=1e-4)


def test_top_terms_come_from_both_ends_or_from_one():
    model = ts.LSA(n_components=2).fit(["pet cat purr"] * 3 + ["pet dog bark"] * 3)

    def terms(axis, **options):
        return {term for term, _ in model.top_terms(**options)[axis]}

    ends = {frozenset(terms(1, n=2, end=end)) for end in ("positive", "negative")}
    assert ends == {frozenset({"cat", "purr"}), frozenset({"dog", "bark"})}
    assert sorted(np.sign([weight for _, weight in model.top_terms(2)[1]])) == [-1, 1]
    assert (len(terms(0, n=4)), terms(0, end="negative")) == (4, set())
    with pytest.raises(ValueError, match="Did you mean 'negative'"):
        model.top_terms(end="negativ")


def test_similar_terms_are_cosines_between_scaled_term_vectors(model):
    vectors = model.components_.T * model.singular_values_
    vectors = dict(zip(model.terms_, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
    cosines = {term: vector @ vectors["rocket"] for term, vector in vectors.items() if term != "rocket"}
    similar = model.similar_terms("Rocket", n=5)
    assert [cosine for _, cosine in similar] == pytest.approx(sorted(cosines.values())[:-6:-1], abs=1e-5)
    assert all(cosine == pytest.approx(cosines[term], abs=1e-5) for term, cosine in similar)


@pytest.mark.parametrize("term", ["submarine", "the"])
def test_an_unknown_term_has_no_similar_terms(model, term):
    with pytest.raises(ValueError, match="not among the model's terms"):
        model.similar_terms(term)


@pytest.mark.parametrize(
    ("word", "message"), [("rocket tacos", "several terms"), ("", "no word"), (5, "one word")]
)
def test_similar_terms_takes_one_word(model, word, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.similar_terms(word)


def test_explain_ranks_axes_by_size_whatever_their_sign(model):
    for text in TEXTS[:4]:
        expected = sorted(model.transform([text])[0].tolist(), key=abs, reverse=True)
        assert [weight for _, weight in model.explain(text)] == expected
    assert model.explain("") == []


def test_by_default_it_has_100_axes_or_as_many_as_the_data():
    assert ts.LSA(min_df=1).fit_transform(TEXTS).shape == (400, 100)
    assert ts.LSA().fit_transform(["red fox", "red fox", "blue owl", ""]).shape == (4, 2)


@pytest.mark.parametrize(("asked", "most"), [(5, 4), (3, 2)])
def test_asking_for_more_axes_than_the_data_has_is_an_error(asked, most):
    with pytest.raises(ValueError, match=f"n_components={asked} is more .* at most {most}. Lower"):
        ts.LSA(n_components=asked).fit(["red fox", "red fox", "blue owl", ""])


def test_one_text_repeated_has_no_variance_to_explain():
    assert ts.LSA().fit(["red fox"] * 3).explained_variance_ratio_.tolist() == [0]


def test_texts_with_no_weight_are_an_error():
    with pytest.raises(ValueError, match="No term has any weight"):
        ts.LSA(vocabulary=["unseen"]).fit(TEXTS)


@pytest.mark.parametrize(
    "options", [{"n_components": 0}, {"tf": "sqrt"}, {"random_state": "a"}, {"min_df": "x"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        ts.LSA(**options).fit(TEXTS)


def test_in_an_index_it_finds_texts_that_lack_the_querys_word():
    index = ts.Index(ts.LSA(n_components=4))
    index.add([*TEXTS, "moon telescope"])
    assert 400 in [hit.id for hit in index.search("rocket", k=101)]


@pytest.mark.parametrize("count", [100, 1500])
def test_texts_that_lie_outside_all_the_axes_resemble_nothing(count):
    chance = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in chance.zipf(1.2, 12) % 900) for _ in range(count)]
    index = ts.Index(ts.LSA(n_components=2)).add([*texts, "zither lute", "zither lute harp"])
    assert "zither" in index.model_.terms_
    assert index.search("zither") == []
    assert (index.neighbors(1)[0][-2:] == -1).all()
    np.testing.assert_allclose(index.model_.components_ @ index.model_.components_.T, np.eye(2), atol=1e-4)
