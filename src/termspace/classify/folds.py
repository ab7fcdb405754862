"""Which texts are held out together."""

import numpy as np

from termspace.engine.linalg.svm import MACHINES
from termspace.models.classes.labels import LabelSets
from termspace.support.arrays import Ids, Int64s

_FOLDS = 4
#: Calibration wants about so many held-out texts, and gains nothing from folds larger than the second.
_ENOUGH_HELD_OUT, _LARGEST_FOLD = 2_000, 10_000
#: Each fold needs a machine for each class, so many classes get fewer folds, if those hold enough texts.
_MOST_FOLD_MACHINES, _FEWEST_HELD_OUT = 128, 400
#: The fold of a text that is never held out.
KEPT = -1


def deal_folds(labels: LabelSets, firsts: Int64s, n_folds: int, seed: int) -> Ids:
    """Each text's fold, with each class spread evenly. A text with several goes by its rarest.

    `firsts` has the first text with the same terms as each. Copies share a fold, labelled or not, or a text
    would be tested on a model that has learned its answer. Other unlabelled texts are `KEPT`.
    """
    labelled = np.flatnonzero(labels.labelled)
    distinct = np.sort(labelled[np.unique(firsts[labelled], return_index=True)[1]])
    shuffled = distinct[np.random.default_rng(seed).permutation(len(distinct))]
    dealt = shuffled[np.argsort(_rarest_class(labels)[shuffled], kind="stable")]
    folds = np.full(len(labels), KEPT, np.int32)
    folds[firsts[dealt]] = np.arange(len(dealt)) % n_folds
    return folds[firsts]


def calibration_folds(labels: LabelSets, firsts: Int64s, n_machines: int, seed: int) -> Ids:
    """Only as many folds as give enough texts, or cost nothing. A class's only text is `KEPT`, with its copies."""
    n_texts = int(labels.labelled.sum())
    rows, classes = labels.members.nonzero()
    sizes = np.bincount(np.unique(classes * np.int64(len(firsts)) + firsts[rows]) // len(firsts))
    # With more folds than texts a class, only a held-out text's own class would shrink, and so tend to lose.
    n_folds = max(int(np.clip(np.median(sizes), 2, _FOLDS)), n_texts // _LARGEST_FOLD)
    fewest, enough = (-(-wanted * n_folds // n_texts) for wanted in (_FEWEST_HELD_OUT, _ENOUGH_HELD_OUT))
    needed = min(enough, max(fewest, _MOST_FOLD_MACHINES // n_machines))
    affordable = -(-(1 + needed) * n_machines // MACHINES) * MACHINES // n_machines - 1
    folds = deal_folds(labels, firsts, n_folds, seed)
    alone = np.isin(firsts, firsts[rows[sizes[classes] == 1]])
    folds[(folds >= min(affordable, _FOLDS)) | alone | ~labels.labelled] = KEPT
    return folds


def _rarest_class(labels: LabelSets) -> Int64s:
    """For each text, the rank by size of its rarest class, or 0 if it has none."""
    rows, classes = labels.members.nonzero()
    ranks = 1 + np.argsort(np.argsort(-np.bincount(classes), kind="stable"))
    rarest = np.zeros(len(labels), np.int64)
    np.maximum.at(rarest, rows, ranks[classes])
    return rarest
