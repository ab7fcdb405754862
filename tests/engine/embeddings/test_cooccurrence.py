import numpy as np
import pytest

from termspace.engine.embeddings.cooccurrence import ppmi
from termspace.engine.embeddings.stream import END


@pytest.mark.parametrize(("window", "contexts"), [(1, 40), (4, 40), (4, 9)])
def test_ppmi_follows_its_formula(window, contexts, monkeypatch):
    monkeypatch.setattr("termspace.engine.embeddings.cooccurrence._TOKENS_PER_BLOCK", 50)
    rng = np.random.default_rng(0)
    texts = [rng.zipf(1.3, rng.integers(12)) % 29 for _ in range(100)]  # Word 29 never occurs.
    counts = np.zeros((30, 30))
    for text in texts:
        for i, word in enumerate(text):
            for j, context in enumerate(text):
                counts[word, context] += max(0, window + 1 - abs(i - j)) * (i != j)
    shares = np.bincount(np.concatenate(texts), minlength=30) ** 0.75
    with np.errstate(all="ignore"):
        information = np.log(counts / counts.sum(axis=1, keepdims=True) / (shares / shares.sum()))
    stream = np.int32([word for text in texts for word in [*text, END]])
    matrix = ppmi(stream, 30, contexts, window, 2)
    np.testing.assert_allclose(matrix.toarray(), np.fmax(0, information)[:, :contexts], atol=1e-5)
