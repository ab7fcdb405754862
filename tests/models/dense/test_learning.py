import numpy as np
import pytest
from contract import TEXTS

import termspace as ts


def reference(model, axes):
    """The rows by their definition, for a model whose dimensions are all the words that it could choose."""
    x = model.tfidf_.transform(TEXTS).toarray().astype(float)
    own = [model.terms_.index(name) for name in model.get_feature_names_out()]
    mean = x.mean(axis=0)
    profiles = np.array([(x[x[:, term] > 0].mean(axis=0) - mean) / np.sqrt(mean) for term in own])
    profiles[range(len(own)), own] = 0
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    left, values, right = np.linalg.svd(profiles, full_matrices=False)
    rows = (left * values**0.4)[:, :axes] @ right[:axes]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    rows[range(len(own)), own] = 0
    return rows


def test_rows_are_the_flattened_profiles():
    model = ts.DenseBagOfWords().fit(TEXTS)
    np.testing.assert_allclose(model.weights_, reference(model, 128), atol=1e-4)


def test_with_fewer_axes_than_keywords_the_leading_ones_are_found(monkeypatch):
    monkeypatch.setattr("termspace.models.dense.learning.AXES", 3)
    model = ts.DenseBagOfWords().fit(TEXTS)
    errors = np.linalg.norm(model.weights_ - reference(model, 3), axis=1)
    assert np.median(errors) < 0.1


def test_a_sample_of_a_keywords_texts_gives_nearly_its_row(monkeypatch):
    whole = ts.DenseBagOfWords().fit(TEXTS * 20).weights_
    monkeypatch.setattr("termspace.models.dense.learning._MOST_TEXTS", 500)
    sampled = ts.DenseBagOfWords().fit(TEXTS * 20).weights_
    assert np.median(np.linalg.norm(sampled - whole, axis=1)) == pytest.approx(0.2, abs=0.19)
