"""A linear decision for each class, and for held-out texts those of machines that never saw them."""

from threading import Event
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.engine.linalg.svm import MACHINES, Machines
from termspace.engine.runtime.threads import stream_threads
from termspace.engine.sparse.groups import narrow
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Floats, Ids, Int64s
from termspace.support.progress import report_progress

#: LinearSVC's C, and the count that is added to each term's. Cross-validation is flat around both.
_COST, _SMOOTHING = 0.4, 2.0
_TOLERANCE = 0.05
_FOLDS = 4
#: Calibration wants about so many held-out texts, and gains nothing from folds larger than the second.
_ENOUGH_HELD_OUT, _LARGEST_FOLD = 2_000, 10_000
#: Each fold needs a machine for each class, so many classes get fewer folds.
_MOST_FOLD_MACHINES = 128
#: The fold of a text that is never held out.
KEPT = -1


class Linear(NamedTuple):
    """Decisions are `vectors @ weights + bias`: a column for each class, or of two classes for the second."""

    weights: Floats
    bias: Floats


def deal_folds(classes: Ids, firsts: Int64s, n_folds: int, seed: int) -> Ids:
    """Each text's fold, with each class spread evenly.

    `firsts` has the first text with the same terms as each. Copies go where it goes, or a text would be
    tested on a model that has learned its answer.
    """
    distinct = np.flatnonzero(firsts == np.arange(len(firsts)))
    shuffled = distinct[np.random.default_rng(seed).permutation(len(distinct))]
    folds = np.empty(len(classes), np.int32)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(distinct)) % n_folds
    return folds[firsts]


def calibration_folds(classes: Ids, firsts: Int64s, seed: int) -> Ids:
    """Only as many folds as give enough texts, or cost nothing. A class's only text is `KEPT`, with its copies."""
    n_folds, n_columns = max(_FOLDS, len(classes) // _LARGEST_FOLD), len(_targets(classes))
    needed = min(-(-_ENOUGH_HELD_OUT * n_folds // len(classes)), max(1, _MOST_FOLD_MACHINES // n_columns))
    affordable = -(-(1 + needed) * n_columns // MACHINES) * MACHINES // n_columns - 1
    folds = deal_folds(classes, firsts, n_folds, seed)
    sizes = np.bincount(np.unique(classes * np.int64(len(classes)) + firsts) // len(classes))
    folds[(folds >= min(affordable, _FOLDS)) | np.isin(firsts, firsts[sizes[classes] == 1])] = KEPT
    return folds


def fit_linear(
    vectors: Any, classes: Ids, folds: Ids, firsts: Int64s, own: TfIdf | None, seed: int, n_jobs: int | None
) -> tuple[Linear, Floats]:
    """Each class against the rest. Also returns the out-of-fold decisions of the texts that have a fold.

    Sparse columns count by how much their frequency differs between the two sides. `own` is the model of
    the vectors, if they are the classifier's own terms.
    """
    matrix, centre = (csr_array(vectors, dtype=np.float32), None) if issparse(vectors) else _centred(vectors)
    targets, held_out, stop = _targets(classes), np.flatnonzero(folds != KEPT), Event()
    block_weights, gain = (
        (_block_weights(own), _unknown_terms_gain(own, matrix, firsts, held_out)) if own else (1, 1)
    )
    sizes = np.bincount(classes)
    costs = _COST * len(classes) / len(sizes) / sizes[classes]
    # A problem is a column of the result, and the fold to leave out. The last fold has no texts.
    whole = folds.max() + 1
    problems = np.array([(column, fold) for column in range(len(targets)) for fold in range(whole + 1)])
    linear = Linear(np.empty((matrix.shape[1], len(targets)), np.float32), np.empty(len(targets), np.float32))
    decisions = np.empty((len(held_out), len(targets)), np.float32)

    def solve(first: int) -> None:
        columns, left_out = np.resize(problems[first : first + MACHINES], (MACHINES, 2)).T
        signs = np.where(classes[:, None] == targets[columns], 1, -1) * (folds[:, None] != left_out)
        machines = Machines(matrix, stop)
        if centre is None:
            scales = _log_count_ratios(machines.frequencies(signs > 0), machines.frequencies(signs < 0))
            scales *= block_weights
            machines.scale(scales)
        else:
            scales = np.ones(machines.weights.shape, np.float32)
        # With rows of mean squared length 1, one cost suits any vectors.
        lengths = machines.squared_lengths()
        mean = np.einsum("ij->j", lengths).clip(1e-10) / len(lengths)
        machines.scale(np.divide(scales, mean[:, None], out=scales))
        machines.solve(signs, costs, lengths / mean, _TOLERANCE, seed)
        found = machines.products(held_out) * gain + machines.bias
        for lane, (column, fold) in enumerate(problems[first : first + MACHINES]):
            if fold == whole:
                linear.weights[:, column] = machines.weights[lane]
                linear.bias[column] = machines.bias[lane]
            else:
                rows = folds[held_out] == fold
                decisions[rows, column] = found[rows, lane]

    steps = range(0, len(problems), MACHINES)
    for done, _ in enumerate(stream_threads(solve, steps, n_jobs, stop), 1):
        report_progress(f"Training: step {done} of {len(steps)}")
    if centre is not None:
        linear.bias[:] -= centre @ linear.weights
    return linear, decisions


def _targets(classes: Ids) -> Ids:
    return np.arange(1 if classes.max() == 1 else 0, classes.max() + 1, dtype=np.int32)


def _centred(vectors: Floats) -> tuple[csr_array, Floats]:
    """Dense vectors often share a large mean, which would slow the descent."""
    centre = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    height, width = vectors.shape
    entries = (
        (vectors - centre).astype(np.float32, copy=False).ravel(),
        np.tile(np.arange(width, dtype=np.int32), height),
    )
    return csr_array((*entries, narrow(np.arange(height + 1) * width)), shape=vectors.shape), centre


def _block_weights(model: TfIdf) -> Floats:
    """Lets the words together count as much as the far more numerous character n-grams."""
    totals = model.vocabulary_.totals
    of_characters = (totals.kinds < 0).view(np.uint8)
    weights = np.bincount(of_characters, totals.df * model.idf_**2)[of_characters]
    return np.asarray(weights.min() / weights, np.float32)


def _unknown_terms_gain(model: TfIdf, matrix: csr_array, firsts: Int64s, held_out: Int64s) -> Floats:
    """How much larger the rows' weights would be in new texts, whose unknown terms add nothing to the length."""
    rows, copies = matrix[held_out], matrix[np.flatnonzero(firsts != np.arange(len(firsts)))]
    rows.data **= 2
    holders = model.document_frequency_ - np.bincount(copies.indices, minlength=matrix.shape[1])
    shared = rows @ (holders > 1).astype(np.float32)
    return np.asarray(1 / np.sqrt(shared.clip(1e-6)))[:, None]


def _log_count_ratios(inside: Floats, outside: Floats) -> Floats:
    """The size of each term's naive Bayes log-count ratio. Both sides' shares get the same smoothing."""
    totals = [side.sum(axis=1, keepdims=True).clip(1) for side in (inside, outside)]
    for side, total in zip((inside, outside), totals, strict=True):
        side /= total
        side += _SMOOTHING / np.sqrt(totals[0] * totals[1])
    inside /= outside
    return np.abs(np.log(inside, out=inside), out=inside)
