"""A linear decision for each class, and for held-out texts those of machines that never saw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array, issparse

from termspace.classify.folds import KEPT
from termspace.classify.weights import Column, heaviest_weights, matrix_of, most_weights
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.linalg.svm import MACHINES, Machines
from termspace.engine.runtime.threads import stream_threads
from termspace.engine.sparse.groups import narrow
from termspace.support.arrays import Array, Doubles, Floats, Ids
from termspace.support.progress import report_progress

#: The count that is added to each term's, in its log-count ratio.
_SMOOTHING = 2.0
_TOLERANCE = 0.05
#: With several labels a text, a label's texts weigh (the others' weight / theirs) to this power.
_BALANCE = 0.5


class View(NamedTuple):
    """One way for a machine to weigh the columns. Calibration finds the best mix of several."""

    #: LinearSVC's C.
    cost: float = 0.4
    #: The power of a sparse column's naive Bayes log-count ratio that scales its square.
    ratio_power: float = 1.0
    #: A further factor for each column's square.
    scales: Floats | float = 1.0


@dataclass(frozen=True, eq=False)
class Examples:
    """What one set of machines learns from."""

    #: Texts × classes, with 1 for each label of a text.
    members: csc_array
    #: A weight of 0 leaves a text out.
    weights: Doubles
    several: bool

    @property
    def columns(self) -> range:
        """The classes that need a decision: of two that exclude each other, the second alone."""
        n_classes = self.members.shape[1]
        return range(int(n_classes == 2 and not self.several), n_classes)

    def without(self, rows: Array) -> "Examples":
        return Examples(self.members, np.where(rows, 0, self.weights), self.several)

    def signed_weights(self, column: int) -> Doubles:
        """Each text's weight: positive inside the class, and negative outside."""
        signed, inside = -self.weights, self.members.indices[slice(*self.members.indptr[column : column + 2])]
        signed[inside] *= -1
        return signed

    def costs(self, signed: Doubles) -> Doubles:
        """Weights that keep small classes from being ignored, with the same sum as before."""
        if self.several:
            ratio = signed.clip(max=0).sum() / -max(signed.clip(0).sum(), 1e-10)
            costs = self.weights * np.where(signed > 0, max(ratio, 1) ** _BALANCE, 1)
        else:
            costs = self.weights * (self.members @ (1 / (self.weights @ self.members).clip(1e-10)))
        return np.asarray(costs * (self.weights.sum() / max(costs.sum(), 1e-10)))


class Linear(NamedTuple):
    """Decisions are `vectors @ weights + bias`. The weights of sparse vectors are sparse."""

    weights: Any
    bias: Floats
    #: The decisions of the texts that have a fold, by machines that never saw that fold.
    held_out: Floats
    #: For each of the examples, the decisions of some other texts.
    of_others: Floats


def fit_linear(
    vectors: Any,
    examples: Sequence[Examples],
    folds: Ids,
    views: Sequence[View],
    seed: int,
    n_jobs: int | None,
    *,
    gains: Floats | float = 1.0,
    others: csr_array | None = None,
) -> list[Linear]:
    """Each class against the rest, under each view.

    There are `examples` for each fold, which leave it out, and last those of the result. `gains` multiplies
    the vectors of held-out texts. `others` are sparse vectors of texts that are not learned from.
    """
    matrix, centre = (csr_array(vectors, dtype=np.float32), None) if issparse(vectors) else _centred(vectors)
    classes, whole, held_out, stop = (
        examples[0].columns,
        len(examples) - 1,
        np.flatnonzero(folds != KEPT),
        Event(),
    )
    problems = list(product(range(len(views)), range(len(classes)), range(whole + 1)))
    weights: dict[tuple[int, int], Column] = {}
    bias = np.empty((len(views), len(classes)), np.float32)
    decisions = np.empty((len(views), len(held_out), len(classes)), np.float32)
    of_others = np.empty(
        (len(views), len(classes), whole + 1, 0 if others is None else others.shape[0]), np.float32
    )
    most = most_weights(len(classes)) if centre is None else matrix.shape[1]
    means = column_means(matrix) if matrix.shape[1] > most else None

    def solve(first: int) -> None:
        lanes = problems[first : first + MACHINES]
        signed, costs = np.zeros((2, matrix.shape[0], MACHINES), np.float32)
        for lane, (view, column, fold) in enumerate(lanes):
            signed[:, lane] = own = examples[fold].signed_weights(classes[column])
            costs[:, lane] = views[view].cost * examples[fold].costs(own)
        machines = Machines(matrix, stop)
        scales = np.ones(machines.weights.shape, np.float32)
        if centre is None:
            _weigh_columns(scales, machines, signed, [views[view] for view, _, _ in lanes])
        # With rows of mean squared length 1, one cost suits any vectors.
        lengths = machines.squared_lengths()
        mean = np.einsum("ij->j", lengths).clip(1e-10) / len(lengths)
        machines.scale(np.divide(scales, mean[:, None], out=scales))
        machines.solve(np.sign(signed), costs, lengths / mean, _TOLERANCE, seed)
        found = machines.products(held_out) * gains + machines.bias
        if others is not None:
            places = tuple(np.transpose(lanes))
            of_others[places] = (sparse_times_dense(others, machines.weights.T, 1) + machines.bias).T[
                : len(lanes)
            ]
        for lane, (view, column, fold) in enumerate(lanes):
            if fold == whole:
                weights[view, column], lost = heaviest_weights(machines.weights[lane], means, most)
                bias[view, column] = machines.bias[lane] + lost
            else:
                rows = folds[held_out] == fold
                decisions[view, rows, column] = found[rows, lane]

    steps = range(0, len(problems), MACHINES)
    for done, _ in enumerate(stream_threads(solve, steps, n_jobs, stop), 1):
        report_progress(f"Training: step {done} of {len(steps)}")
    fits = []
    for view in range(len(views)):
        found = matrix_of([weights.pop((view, column)) for column in range(len(classes))], matrix.shape[1])
        if centre is not None:
            found = found.toarray(order="C")
            bias[view] -= centre @ found
        fits.append(Linear(found, bias[view], decisions[view], of_others[view].transpose(1, 2, 0)))
    return fits


def column_means(matrix: csr_array) -> Floats:
    return np.asarray(np.full(matrix.shape[0], 1 / matrix.shape[0], np.float32) @ matrix)


def _centred(vectors: Floats) -> tuple[csr_array, Floats]:
    """Dense vectors often share a large mean, which would slow the descent."""
    centre = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    height, width = vectors.shape
    entries = (
        (vectors - centre).astype(np.float32, copy=False).ravel(),
        np.tile(np.arange(width, dtype=np.int32), height),
    )
    return csr_array((*entries, narrow(np.arange(height + 1) * width)), shape=vectors.shape), centre


def _weigh_columns(scales: Floats, machines: Machines, signed: Floats, views: list[View]) -> None:
    if any(view.ratio_power for view in views):
        ratios = _log_count_ratios(
            machines.frequencies(signed.clip(0)), machines.frequencies(-signed.clip(max=0))
        )
    for lane, view in enumerate(views):
        scales[lane] = view.scales * (ratios[lane] ** view.ratio_power if view.ratio_power else 1)
    machines.scale(scales)


def _log_count_ratios(inside: Floats, outside: Floats) -> Floats:
    """The size of each term's naive Bayes log-count ratio. Both sides' shares get the same smoothing."""
    totals = [side.sum(axis=1, keepdims=True).clip(1) for side in (inside, outside)]
    for side, total in zip((inside, outside), totals, strict=True):
        side /= total
        side += _SMOOTHING / np.sqrt(totals[0] * totals[1])
    inside /= outside
    return np.abs(np.log(inside, out=inside), out=inside)
