"""Whatever holds the labels, as the numbers of their classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from numbers import Real
from operator import length_hint
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.support.arrays import Array, Doubles, Flags, Ids, Int64s
from termspace.support.columns import column_values
from termspace.support.errors import Option, OptionError
from termspace.support.weights import read_weights
from termspace.text.inputs import is_missing

Label = str | int
#: A list, generator, array, column or one-column frame of strings or integers.
Labels = Iterable[Any]
_LISTS = (list, tuple, set, frozenset, np.ndarray)


class _Numbering(dict[Label, int]):
    """Only a label that is new runs any Python."""

    def __missing__(self, label: Any) -> int:
        return self.setdefault(_plain(label), len(self))


class LabelReader:
    """Reads labels in step with their texts, and numbers the classes as they first appear."""

    def __init__(self, labels: Labels | None, texts: Any = None) -> None:
        self._items = iter(label_column(getattr(texts, "labels", None) if labels is None else labels))
        self._numbers = _Numbering()
        self._n_read = 0

    @property
    def classes(self) -> list[Label]:
        return list(self._numbers)

    def take(self, n_texts: int | None = None) -> Ids:
        """The classes of the next texts, or of all. There are fewer if the labels end early."""
        items = list(islice(self._items, n_texts))
        unread = iter(items)
        try:
            numbers = np.fromiter(map(self._numbers.__getitem__, unread), np.int32, len(items))
        except TypeError:
            row = len(items) - length_hint(unread) - 1
            raise _refusal(items[row], self._n_read + row) from None
        self._n_read += len(items)
        return numbers

    def check_count(self, n_texts: int) -> None:
        check_lengths(n_texts, self._n_read + sum(1 for _ in self._items))


def read_labels(labels: Labels | None, texts: Any = None) -> tuple[list[Label], Ids]:
    """The classes in order, and the number of each label's. None takes the labels of a Corpus."""
    reader = LabelReader(labels, texts)
    numbers = reader.take()
    classes = in_order(reader.classes)
    return classes, positions(reader.classes, classes)[numbers]


@dataclass(frozen=True, eq=False)
class LabelSets:
    """The labels of texts that may have several, or be unlabelled."""

    classes: list[Label]
    #: Texts × classes, with 1 for each label of a text.
    members: csr_array
    #: False for an unlabelled text. One whose list is empty is labelled: no class applies to it.
    labelled: Flags
    #: Whether the labels came as lists.
    several: bool

    @classmethod
    def read(cls, labels: "Labels | LabelSets | None", texts: Any = None) -> "LabelSets":
        """None takes the labels of a Corpus."""
        if isinstance(labels, LabelSets):
            return labels
        cells = list(label_column(getattr(texts, "labels", None) if labels is None else labels))
        kinds = set(map(type, cells))
        labelled = np.ones(len(cells), bool)
        if not kinds <= {str, int, bool}:
            labelled = ~np.fromiter(map(is_missing, cells), bool, len(cells))
        items, sizes = [cells[row] for row in np.flatnonzero(labelled).tolist()], labelled.astype(np.int64)
        if several := any(issubclass(kind, _LISTS) for kind in kinds):
            lists = [cell if isinstance(cell, _LISTS) else [cell] for cell in items]
            items, sizes[labelled] = list(chain.from_iterable(lists)), list(map(len, lists))
        rows, numbering, unread = np.arange(len(cells)).repeat(sizes), _Numbering(), iter(items)
        try:
            numbers = np.fromiter(map(numbering.__getitem__, unread), np.int32, len(items))
        except TypeError:
            at = len(items) - length_hint(unread) - 1
            raise _refusal(items[at], rows[at]) from None
        classes = in_order(numbering)
        entries = np.ones(len(rows), bool), (rows, positions(numbering, classes)[numbers])
        members = csr_array(entries, shape=(len(cells), len(classes)))
        return cls(classes, members.astype(np.float32), labelled, several)

    def weights(self, sample_weight: Any) -> Doubles:
        """A weight for each text. One with no label needs none."""
        blank = np.zeros(len(self), np.bool_)
        return read_weights(
            sample_weight, blank, relative=False, may_lack=~self.labelled, option="sample_weight"
        )

    def __len__(self) -> int:
        return len(self.labelled)

    def __getitem__(self, rows: Flags | Int64s) -> "LabelSets":
        """Those of some texts, with only the classes that they have."""
        members = self.members[rows]
        used = np.unique(members.indices)
        return LabelSets(
            [self.classes[at] for at in used], members[:, used], self.labelled[rows], self.several
        )

    def over(self, classes: Sequence[Label]) -> csr_array:
        """`members` with a column for each of these classes, which include its own."""
        columns = positions(self.classes, classes)[self.members.indices]
        return csr_array((self.members.data, columns, self.members.indptr), shape=(len(self), len(classes)))


def as_lists(chosen: Any, classes: Sequence[Label]) -> Array:
    """An array with a list of labels for each row of texts × classes."""
    chosen = csr_array(chosen)
    labels = [classes[at] for at in chosen.indices.tolist()]
    lists = (labels[start:end] for start, end in pairwise(chosen.indptr.tolist()))
    return np.fromiter(lists, object, chosen.shape[0])


def check_lengths(n_texts: int, n_labels: int) -> None:
    if n_texts != n_labels:
        raise ValueError(
            f"There are {n_texts:,} texts but {n_labels:,} labels. Give one label for each text."
        )


def in_order(classes: Iterable[Label]) -> list[Label]:
    """Without repeats: the numbers, then the strings."""
    return sorted(set(classes), key=lambda label: (isinstance(label, str), label))


def positions(labels: Iterable[Label], classes: Sequence[Label]) -> Ids:
    numbers = {label: number for number, label in enumerate(classes)}
    return np.array([numbers[label] for label in labels], np.int32)


def as_array(classes: Sequence[Label]) -> Array:
    """Integers or booleans as such, as scikit-learn's metrics need; anything else as objects."""
    plain = len(set(map(type, classes))) == 1 and all(
        not isinstance(c, str) and abs(c) < 2**63 for c in classes
    )
    return np.array(classes, dtype=None if plain else object)


def label_column(labels: Any) -> Iterable[Any]:
    if labels is None:
        raise OptionError(
            "There are no labels. Give one for each text, or name their column with ",
            Option("label"),
            " when reading a file.",
        )
    if isinstance(labels, set | frozenset):
        raise TypeError(f"Expected a list or a column of labels, got {type(labels).__name__}.")
    return column_values(labels, "labels")


def _plain(label: Any) -> Label:
    if isinstance(label, str):
        return str.__str__(label)
    if isinstance(label, bool | np.bool_):
        return bool(label)
    if isinstance(label, Real) and label % 1 == 0:  # A column of integers that once had a gap is floats.
        return int(label)  # type: ignore[call-overload, no-any-return]
    raise TypeError


def _refusal(label: Any, row: int) -> Exception:
    if is_missing(label):
        return ValueError(f"The label of row {row} is missing. Give that text a label, or leave it out.")
    return TypeError(
        f"The label of row {row} is {label!r:.60}, but a label is one string or whole number. Convert it with str()."
    )
