"""The texts that a report is about, read once and in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import regex

from termspace.files.texts import text_batches
from termspace.support.arrays import Doubles, Ids, Int64s
from termspace.support.columns import one_for_each
from termspace.support.label_cells import as_text

#: Past either of these, the report is about a random sample.
MOST_TEXTS, MOST_CHARACTERS = 1_000_000, 150_000_000
#: Only the beginning of a longer text is read.
LONGEST_TEXT = 2_000_000
_FEWEST_SAMPLED = 20  # A sample has this many texts, even if they exceed its characters.
_NUMBER = regex.compile(r"-?[0-9]+(?:\.[0-9]+)?")


@dataclass(frozen=True)
class ReportTexts:
    """The texts that are not blank, or a sample of them. Everywhere else, a row is a position in `texts`."""

    texts: list[str]
    lengths: Int64s
    #: Where each text stood among all that were read, and a random key. A sample is the texts with the lowest keys.
    places: Int64s
    sort_keys: Doubles
    n_read: int
    n_blank: int
    n_cut: int

    def __len__(self) -> int:
        return len(self.texts)

    def sample(self, most_texts: int, most_characters: int) -> Int64s:
        """All the rows, or as many at random as fit both limits, in order."""
        return _sample_rows(self.sort_keys, self.lengths, most_texts, most_characters)

    def take(self, rows: Int64s) -> list[str]:
        return [self.texts[row] for row in rows.tolist()]

    def distinct(self, rows: Int64s) -> Int64s:
        """The first of these rows with each text."""
        firsts = dict(zip(self.take(rows[::-1]), rows[::-1].tolist(), strict=True))
        return np.sort(np.fromiter(firsts.values(), np.int64, len(firsts)))


@dataclass(frozen=True)
class LabelGroups:
    """The labels: in numeric order if all are numbers, and otherwise from the commonest."""

    names: list[str]
    #: The number of each row's label, or -1.
    numbers: Ids
    #: How many rows have each label.
    sizes: Int64s


def read_source(texts: Iterable[Any], html: bool | str, rng: np.random.Generator) -> ReportTexts:
    kept: list[str] = []
    places, sort_keys = [np.zeros(0, np.int64)], [np.zeros(0)]
    n_read = n_blank = n_cut = size = 0
    cutoff = 1.0  # A text whose key is above this can no longer get into the sample.

    def thin() -> Int64s:
        nonlocal kept, places, sort_keys, size, cutoff
        lengths, drawn = np.fromiter(map(len, kept), np.int64, len(kept)), np.concatenate(sort_keys)
        rows = _sample_rows(drawn, lengths, MOST_TEXTS, MOST_CHARACTERS)
        cutoff = np.delete(drawn, rows).min(initial=cutoff)
        kept, places, sort_keys = (
            [kept[row] for row in rows.tolist()],
            [np.concatenate(places)[rows]],
            [drawn[rows]],
        )
        size = int(lengths[rows].sum())
        return lengths[rows]

    for batch in text_batches(texts, html):
        listed = list(map(str.strip, batch))
        lengths, drawn = np.fromiter(map(len, listed), np.int64, len(listed)), rng.random(len(listed))
        chosen = (lengths > 0) & (drawn < cutoff)
        kept += [text[:LONGEST_TEXT] for text in compress(listed, chosen.tolist())]
        places.append(n_read + np.flatnonzero(chosen))
        sort_keys.append(drawn[chosen])
        size += int(lengths[chosen].sum())
        n_read += len(listed)
        n_blank += int((lengths == 0).sum())
        n_cut += int((lengths > LONGEST_TEXT).sum())
        if len(kept) > 1.5 * MOST_TEXTS or size > 1.5 * MOST_CHARACTERS:
            thin()
    lengths = thin()
    if not kept:
        cause = f"all {n_read:,} texts are blank" if n_read else "there are no texts"
        raise ValueError(f"There is nothing to report: {cause}. Check the file, and the column of texts.")
    return ReportTexts(kept, lengths, places[0], sort_keys[0], n_read, n_blank, n_cut)


def values_for(source: ReportTexts, name: str, column: Iterable[Any]) -> list[str | None]:
    """The label or id of each row, as text."""
    values = one_for_each(column, name, source.n_read)
    return [_name(values[place]) for place in source.places.tolist()]


def number_labels(labels: list[str | None]) -> LabelGroups:
    sizes = Counter(labels)
    names = sorted(filter(None, sizes), key=lambda name: (-sizes[name], name))
    if all(map(_NUMBER.fullmatch, names)):
        names.sort(key=float)
    numbers: dict[str | None, int] = {None: -1, **{name: number for number, name in enumerate(names)}}
    return LabelGroups(
        names,
        np.fromiter(map(numbers.__getitem__, labels), np.int32, len(labels)),
        np.array([sizes[name] for name in names], np.int64),
    )


def _name(value: Any) -> str | None:
    if type(value) is not str:
        value = "" if pd.isna(value) is True else as_text(value)
    return value.strip() or None


def _sample_rows(sort_keys: Doubles, lengths: Int64s, most_texts: int, most_characters: int) -> Int64s:
    if len(sort_keys) <= most_texts and lengths.sum() <= most_characters:
        return np.arange(len(sort_keys))
    order = np.argsort(sort_keys)[:most_texts]
    return np.sort(
        order[: max(_FEWEST_SAMPLED, int(np.searchsorted(lengths[order].cumsum(), most_characters, "right")))]
    )
