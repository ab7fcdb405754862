"""Which runs of words are phrases, in the scripts that have spaces."""

import numpy as np

from termspace.explore.grams import Grams
from termspace.explore.words import Words
from termspace.support.arrays import Int64s

#: A run is only a part of a longer phrase if that has this share of its occurrences.
PART = 0.75
#: A function word belongs to the next word if it comes before this share of its occurrences: "se salva".
_BOUND = 0.25


def spaced_phrases(
    words: Words, grams: Grams, longest: int, *, function_words: bool, bound_words: bool
) -> Int64s:
    """Function words may stand inside, as in "tiempo de espera", but at an end only with `function_words`.

    A negation or a word of degree may come first, and with `bound_words` so may a function word that is bound.
    """
    is_weak = words.is_removed if function_words else words.is_removed | words.is_function | words.is_modifier
    opens = ~is_weak | words.is_modifier & ~words.is_removed
    starts_well = opens[grams.firsts]
    if bound_words:
        is_bound = (grams.sizes == 2) & (grams.counts >= _BOUND * grams.counts[grams.suffixes])
        starts_well |= is_bound & ~words.is_removed[grams.firsts]
    found = np.flatnonzero(
        (grams.sizes > 1)
        & (grams.sizes <= longest)
        & starts_well
        & ~(is_weak | words.is_character)[grams.lasts]
        & (grams.counts >= grams.least)
        & (grams.prefixes != grams.suffixes)  # One word said again and again.
    )
    return found[grams.largest_share_in(found, found[opens[grams.firsts[found]]]) < PART]
