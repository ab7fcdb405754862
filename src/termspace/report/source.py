"""The texts that a report is about, read once and in bounded memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from termspace.files.texts import text_batches
from termspace.support.arrays import Doubles, Int64s

#: Past either of these, the report is about a random sample.
MOST_TEXTS, MOST_CHARACTERS = 1_000_000, 150_000_000
#: Only the beginning of a longer text is read.
LONGEST_TEXT = 2_000_000
_FEWEST_SAMPLED = 20  # A sample has this many texts, even if they exceed its characters.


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
    #: How many characters of each text were not read.
    unread: Int64s

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def is_sample(self) -> bool:
        return len(self) < self.n_read - self.n_blank

    def sample(self, most_texts: int, most_characters: int) -> Int64s:
        """All the rows, or as many at random as fit both limits, in order."""
        return _sample_rows(self.sort_keys, self.lengths, most_texts, most_characters)

    def take(self, rows: Int64s) -> list[str]:
        return [self.texts[row] for row in rows.tolist()]


def read_source(texts: Iterable[Any], html: bool | str, rng: np.random.Generator) -> ReportTexts:
    kept: list[str] = []
    places, sort_keys = [np.zeros(0, np.int64)], [np.zeros(0)]
    n_read = n_blank = size = 0
    excess: dict[int, int] = {}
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
        excess |= {
            n_read + at: lengths[at] - LONGEST_TEXT for at in np.flatnonzero(lengths > LONGEST_TEXT).tolist()
        }
        n_read += len(listed)
        n_blank += int((lengths == 0).sum())
        if len(kept) > 1.5 * MOST_TEXTS or size > 1.5 * MOST_CHARACTERS:
            thin()
    lengths = thin()
    if not kept:
        cause = f"all {n_read:,} texts are blank" if n_read else "there are no texts"
        raise ValueError(f"There is nothing to report: {cause}. Check the file, and the column of texts.")
    unread = np.array([excess.get(place, 0) for place in places[0].tolist()], np.int64)
    return ReportTexts(kept, lengths, places[0], sort_keys[0], n_read, n_blank, unread)


def _sample_rows(sort_keys: Doubles, lengths: Int64s, most_texts: int, most_characters: int) -> Int64s:
    if len(sort_keys) <= most_texts and lengths.sum() <= most_characters:
        return np.arange(len(sort_keys))
    order = np.argsort(sort_keys)[:most_texts]
    return np.sort(
        order[: max(_FEWEST_SAMPLED, int(np.searchsorted(lengths[order].cumsum(), most_characters, "right")))]
    )
