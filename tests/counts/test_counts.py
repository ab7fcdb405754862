import numpy as np
import pytest

import termspace as ts

TEXTS = ["sol y mar", "mar, mar"]
CHANGES = {
    "capped": lambda matrix: matrix.data.fill(1),
    "zeroed": lambda matrix: matrix.data.put(0, 0),
    "weighted": lambda matrix: setattr(matrix, "data", np.log1p(matrix.data)),
    "resized": lambda matrix: matrix.resize(1, 3),
}


@pytest.mark.parametrize("change", CHANGES)
def test_counts_whose_matrix_was_changed_are_refused(change):
    counts = ts.Analyzer().count(TEXTS)
    CHANGES[change](counts.matrix)
    with pytest.raises(ValueError, match="was changed"):
        ts.TfIdf().fit(counts)


def test_the_matrix_cannot_be_replaced():
    counts = ts.Analyzer().count(TEXTS)
    with pytest.raises(AttributeError):
        counts.matrix = counts.matrix[:, ::-1]


def test_sorting_the_matrix_or_the_terms_changes_nothing():
    counts = ts.Analyzer().count(TEXTS)
    counts.matrix.sort_indices()
    counts.terms.sort(reverse=True)
    assert ts.BagOfWords().fit_transform(counts).toarray().tolist() == [[1, 1, 1], [2, 0, 0]]
    assert counts.to_frame()["mar"].tolist() == [1, 2]


@pytest.mark.parametrize(
    "edit",
    [
        lambda matrix: np.add(matrix.indices, 10**8, out=matrix.indices),
        lambda matrix: np.put(matrix.indices, 0, -1),
        lambda matrix: np.put(matrix.indices, 0, 2),
        lambda matrix: np.put(matrix.indptr, 1, 10**6),
        lambda matrix: np.put(matrix.data, [0, 1], [-1, 4]),
        lambda matrix: setattr(matrix, "indices", matrix.indices[:1]),
    ],
)
def test_no_edit_of_the_matrix_reaches_a_kernel(edit):
    counts, model = ts.Analyzer().count(["a a b", "b c"]), ts.TfIdf().fit(["a b c"])
    edit(counts.matrix)
    for use in (ts.TfIdf().fit_transform, model.transform, model.coverage, ts.Index().add):
        with pytest.raises(ValueError, match="was changed"):
            use(counts)
