"""Every word, and every run of words that repeats, with how strongly its parts attract each other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from termspace.engine.phrases.growing import extend, single_words
from termspace.engine.strings import offsets_of
from termspace.explore.copies import copy_numbers
from termspace.explore.significance import g_squared
from termspace.explore.words import Words
from termspace.support.arrays import Doubles, Flags, Ids, Int64s, Offsets

#: The characters of a long Thai or Japanese word, and one to see what follows it.
MOST_CHARACTERS = 11
#: Among fewer words than this few repeat, so a run of characters that occurs once may be one too.
_TINY = 150


@dataclass(frozen=True)
class Grams:
    """The n-grams, from the shortest to the longest. The first are the words, under their own numbers."""

    sizes: Ids
    #: The n-gram without its last word, and without its first. They mean nothing for a single word.
    prefixes: Ids
    suffixes: Ids
    firsts: Ids
    lasts: Ids
    #: N-gram i starts at each of `positions[offsets[i]:offsets[i + 1]]`.
    offsets: Offsets
    positions: Ids
    #: How often each occurs, leaving out the texts that are copies.
    counts: Int64s
    #: An n-gram that is rarer than this is no evidence of a phrase.
    least: int
    #: And a run of characters that is rarer than this, of a word.
    least_for_word: int

    def __len__(self) -> int:
        return len(self.sizes)

    def places(self, gram: int) -> Ids:
        return self.positions[self.offsets[gram] : self.offsets[gram + 1]]

    def occurrences(self, grams: Int64s) -> tuple[Ids, Ids]:
        """All those of some n-grams: which of them each is, and where it starts."""
        starts, sizes = self.offsets[grams], self.offsets[grams + 1] - self.offsets[grams]
        owners = np.arange(len(grams), dtype=np.int32).repeat(sizes)
        return owners, self.positions[(starts - offsets_of(sizes)[:-1])[owners] + np.arange(len(owners))]

    def cuts(self, grams: Int64s) -> Iterator[tuple[Int64s, Int64s, Int64s]]:
        """Each way to cut some n-grams in two: which of them are meant, their left parts, and their right parts."""
        sizes = self.sizes[grams]
        for size in range(2, sizes.max(initial=0) + 1):
            which = np.flatnonzero(sizes == size)
            lefts, rights = [grams[which]], [grams[which]]
            for _ in range(size - 1):
                lefts.append(self.prefixes[lefts[-1]].astype(np.int64))
                rights.append(self.suffixes[rights[-1]].astype(np.int64))
            for left, right in zip(lefts[:0:-1], rights[1:], strict=True):
                yield which, left, right

    def attraction(self, grams: Int64s) -> tuple[Doubles, Doubles]:
        """At each one's weakest cut: how many times commoner it is than chance would make it, and the G² of that."""
        ratios, scores = np.full((2, len(grams)), np.inf)
        total = float(self.counts[self.sizes == 1].sum())
        for which, left, right in self.cuts(grams):
            both, lefts, rights = (
                self.counts[part].astype(np.float64) for part in (grams[which], left, right)
            )
            expected = lefts * rights / total
            cells = np.array([both, lefts - both, rights - both, (total - lefts - rights + both).clip(0)])
            ratios[which] = np.minimum(ratios[which], both / expected)
            scores[which] = np.minimum(scores[which], g_squared(cells, expected) * np.sign(both - expected))
        return ratios, scores

    def largest_share_in(self, grams: Int64s, longer: Int64s) -> Doubles:
        """For each of some n-grams, the largest share of its occurrences that begin or end one of the `longer`."""
        most = np.zeros(len(self), np.int64)
        for which, left, right in self.cuts(longer):
            for part in (left, right):
                np.maximum.at(most, part, self.counts[longer[which]])
        return np.asarray(most[grams] / self.counts[grams].clip(1))


def find_grams(words: Words, longest: int, least: int | None, n_jobs: int | None) -> Grams:
    """Those of up to `longest` words, or of more characters. None crosses a mark or a removed token."""
    least = least or int(np.clip(words.counts.sum() // 500_000, 2, 5))
    is_copy = _later_copies(words)
    is_tiny = words.is_character.any() and words.lengths[~is_copy].sum() < _TINY
    fewest = 1 if is_tiny else least
    joins = words.plain((words.counts >= fewest) & (words.is_character | (longest > 1)))
    levels = [single_words(words.stream, words.counts)]
    firsts, suffixes, starts = [levels[0].words], [levels[0].prefixes], [0, 0]
    while True:
        size, shorter = len(levels), levels[-1]
        may_grow = words.is_character & (size < MOST_CHARACTERS) | ~words.is_character & (size < longest)
        if not (chosen := (joins & may_grow)[firsts[-1]]).any():
            break
        level = extend(words.stream, shorter, size, chosen, joins, fewest, n_jobs)
        if size == 1:
            suffixes.append(level.words)
        else:  # It is the suffix of the prefix, followed by the same word.
            keys = shorter.prefixes.astype(np.int64) << 32 | shorter.words
            order = np.argsort(keys)
            wanted = suffixes[-1][level.prefixes].astype(np.int64) << 32 | level.words
            suffixes.append(order[np.searchsorted(keys[order], wanted)].astype(np.int32))
        firsts.append(firsts[-1][level.prefixes])
        starts.append(starts[-1] + len(shorter.words))
        levels.append(level)
    counts = np.concatenate([np.diff(level.offsets) for level in levels])
    offsets, positions = offsets_of(counts), np.concatenate([level.positions for level in levels])
    if len(levels) > 1 and is_copy.any():
        copied = np.flatnonzero(is_copy.repeat(np.diff(words.offsets)).take(positions))
        counts = counts - np.diff(np.searchsorted(copied, offsets))
    return Grams(
        np.arange(1, len(levels) + 1, dtype=np.int32).repeat([len(level.words) for level in levels]),
        np.concatenate([level.prefixes + start for level, start in zip(levels, starts, strict=False)]),
        np.concatenate([part + start for part, start in zip(suffixes, starts, strict=False)]),
        np.concatenate(firsts),
        np.concatenate([level.words for level in levels]),
        offsets,
        positions,
        counts,
        least,
        fewest,
    )


def _later_copies(words: Words) -> Flags:
    numbers = copy_numbers(words.keys, words.lengths)
    return np.asarray(numbers != np.arange(len(numbers)))
