"""What a classifier says of texts that it has not seen: scores, and the labels that it doubts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from termspace.classify.calibration import sigmoid
from termspace.classify.folds import deal_folds
from termspace.classify.learned import Block, Learned
from termspace.classify.training import check_classes, has_contrast, selected
from termspace.engine.runtime.threads import background
from termspace.engine.sparse.fingerprints import first_with_same_columns
from termspace.models.classes.labels import LabelSets, as_array, as_lists, positions
from termspace.support.arrays import Array, Doubles, Int64s
from termspace.support.ranking import heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts

#: Without a number of rows to list, a suspect has at least this doubt.
_SUSPECT = 0.5
#: Texts × classes are held for so many texts at a time.
_TEXTS_AT_A_TIME = 2_000
_MOST_CHARACTERS_IN_PAIRS = 12_000_000


@dataclass(frozen=True, eq=False)
class CrossValidation:
    labels: LabelSets
    weights: Doubles
    #: Learns from some texts, with their labels and weights.
    train: Callable[[Array, LabelSets, Doubles], Learned]
    analyzer: Analyzer
    n_folds: int
    seed: int
    n_jobs: int | None
    progress: Callable[[str], object]
    #: Whether `train` may run on another thread: a user's own function or model need not be safe there.
    shares_threads: bool

    def predictions(self, texts: Texts) -> Array:
        """Each labelled text's prediction, and None for the others."""
        column, found = self._column(texts), np.full(len(self.labels), None)
        for rows, state in self._folds(column):
            found[rows] = self._predicted(state, column[rows], rows)
        return found

    def suspects(self, texts: Texts, n: int | None) -> dict[str, Any]:
        """The columns of a table of the texts whose prediction contradicts their label, most doubtful first."""
        column, labels = self._column(texts), self.labels
        predicted, doubts = np.full(len(labels), None), np.zeros(len(labels))
        for fold, state in self._folds(column):
            for rows in np.array_split(fold, -(-len(fold) // _TEXTS_AT_A_TIME)) if state else ():
                predicted[rows], doubts[rows] = self._doubts(state, column[rows], rows)  # type: ignore[arg-type]
        rows = heaviest(doubts, int((doubts >= _SUSPECT).sum()) if n is None else n)
        rows = rows[doubts[rows] > 0]
        members = labels.members[rows]
        given = (
            as_lists(members, labels.classes) if labels.several else as_array(labels.classes)[members.indices]
        )
        return {
            "row": rows,
            "label": given,
            "predicted": predicted[rows].astype(given.dtype),
            "doubt": doubts[rows],
            "text": column[rows],
        }

    def _column(self, texts: Texts) -> Array:
        check_classes(self.labels[self.weights > 0])
        return np.array(selected(texts, np.ones(len(self.labels), bool)), object)

    def _folds(self, column: Array) -> Iterator[tuple[Int64s, Learned | None]]:
        """The labelled rows of each fold, and what the other rows teach: None if they have only one class."""
        firsts = first_with_same_columns(self.analyzer.count(column, n_jobs=self.n_jobs).matrix)
        counted = replace(self.labels, labelled=self.labels.labelled & (self.weights > 0))
        dealt = deal_folds(counted, firsts, self.n_folds, self.seed)
        if dealt.max() < 1:
            raise ValueError(
                "All the texts have the same terms, so none can be held out. Give other texts too."
            )
        n_folds = int(dealt.max()) + 1

        def learn(fold: int) -> Learned | None:
            rest = (dealt != fold) & (self.weights > 0)
            known = self.labels[rest]
            return self.train(column[rest], known, self.weights[rest]) if has_contrast(known) else None

        # One fit leaves cores idle, so two run at a time if they are small enough for the memory not to matter.
        in_pairs = self.shares_threads and sum(map(len, column)) <= _MOST_CHARACTERS_IN_PAIRS
        with background(self.n_jobs if in_pairs else 1) as start:
            for fold in range(n_folds):
                self.progress(f"Fold {fold + 1} of {n_folds}")
                if fold % 2 == 0:
                    following = start(partial(learn, fold + 1)) if fold + 1 < n_folds else None
                state = following() if fold % 2 and following else learn(fold)
                yield np.flatnonzero((dealt == fold) & counted.labelled), state

    def _predicted(self, state: Learned | None, texts: Array, rows: Int64s) -> Array:
        if state:
            return np.concatenate(
                state.map(partial(Block.predictions, min_probability=None), texts, self.n_jobs)
            )
        rest = self.labels.labelled & (self.weights > 0)
        rest[rows] = False
        only = self.labels[rest].classes
        return np.fromiter((only if self.labels.several else only[0] for _ in rows), object, len(rows))

    def _doubts(self, state: Learned, texts: Array, rows: Int64s) -> tuple[Array, Doubles]:
        """The predictions, and by how much they are more probable than the labels that they contradict."""
        parts = state.map(
            lambda block: (block.predictions(None), block.chosen, block.probabilities), texts, self.n_jobs
        )
        predicted, chosen, odds = map(np.concatenate, zip(*parts, strict=True))
        members = self.labels.members[rows]
        given = members[:, positions(state.classes, self.labels.classes)].toarray() > 0
        if state.several:
            # Most labels are improbable for most texts, so a given one is judged against its own threshold.
            missing = np.where(chosen & ~given, 2 * odds - 1, 0).max(axis=1)
            unfounded = np.where(given & ~chosen, 1 - odds / sigmoid(-state.shift), 0).max(axis=1)
            return predicted, np.maximum(
                missing, unfounded * (odds * (chosen & ~given)).max(axis=1).clip(0.25)
            )
        # A class that only this fold has was never learned, so nothing speaks against it.
        return predicted, (odds.max(axis=1) - (odds * given).sum(axis=1)) * given.any(axis=1)
