"""From positions among the ids of Tokens back to what was written there."""

from functools import cache

import numpy as np
import regex

from termspace.counts.lexicon import StemLookup
from termspace.engine.runtime.threads import map_threads
from termspace.engine.scan import excerpts
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Bytes, Int64s
from termspace.text.languages.scripts import UNSPACED_LETTER
from termspace.text.languages.segmenter import BOUNDARY
from termspace.text.spans import word_spans
from termspace.text.token_lists import TOKEN_END, TOKEN_START
from termspace.text.tokens import Tokens

_WORDS_AT_A_TIME = 1 << 16


def locate(tokens: Tokens, firsts: Int64s, lasts: Int64s, n_jobs: int | None) -> Strings:
    """The stretch of the original texts from each first word to its last, which are positions in `tokens.ids`."""
    originals = tokens.require_originals()
    texts = tokens.texts_at(firsts)
    shifts = originals.id_offsets[originals.firsts[texts]] - tokens.offsets[texts]
    places, inverse = np.unique(np.concatenate([firsts + shifts, lasts + shifts]), return_inverse=True)
    spans = byte_spans(tokens, places, n_jobs)
    first, last = spans[inverse[: len(firsts)]], spans[inverse[len(firsts) :]]
    return Strings(originals.data, np.minimum(first[:, 0], last[:, 0]), np.maximum(first[:, 1], last[:, 1]))


def byte_spans(tokens: Tokens, places: Int64s, n_jobs: int | None) -> Int64s:
    """Where some words stand in the originals' data. `places` ascend, among the ids that the scanner gave."""
    blocks = np.array_split(places, 1 + len(places) // _WORDS_AT_A_TIME)
    return np.concatenate(map_threads(lambda block: _byte_spans(tokens, block), blocks, n_jobs))


def on_one_line(stretches: Strings) -> Strings:
    """With one space for any white space, and without the marks that a segmenter or a list of tokens added."""
    return excerpts.on_one_line(stretches, _classes())


def surroundings(stretches: Strings, texts: Strings, words: int) -> tuple[Strings, Strings]:
    """So many words before and after each stretch, within its text."""
    data, starts, ends = stretches.data, stretches.starts, stretches.ends
    return (
        Strings(data, excerpts.reach(data, starts, texts.starts, words, _classes()), starts),
        Strings(data, ends, excerpts.reach(data, ends, texts.ends, words, _classes())),
    )


def _byte_spans(tokens: Tokens, places: Int64s) -> Int64s:
    """Scan again only the pieces that hold these words, to find each one's form; then find it in that form."""
    if not len(places):
        return np.zeros((0, 2), np.int64)
    originals, recipe = tokens.require_originals(), tokens.analyzer.rules_in_order
    pieces = np.searchsorted(originals.id_offsets, places, "right") - 1
    needed, piece_numbers = np.unique(pieces, return_inverse=True)
    forms, first_forms = recipe.forms(originals.pieces(needed))
    table = StringTable()
    numbers, distinct = table.intern(forms), table.strings()
    scanner = recipe.new_scanner(None, StemLookup(tokens.lexicon, learns=False))
    id_offsets = offsets_of(np.diff(scanner.words_of(distinct).offsets)[numbers])
    places = places - originals.id_offsets[pieces] + id_offsets[first_forms[piece_numbers]]
    holders = np.searchsorted(id_offsets, places, "right") - 1
    wanted, form_numbers = np.unique(numbers[holders], return_inverse=True)
    rows, spans = word_spans(recipe, few := distinct[wanted].compact(), tokens.lexicon)
    words = rows.ids[rows.offsets[form_numbers] + places - id_offsets[holders]]
    shifts: Int64s = forms.starts[holders] - few.starts[form_numbers]
    located: Int64s = spans[words] + shifts[:, None]
    return located


@cache
def _classes() -> Bytes:
    classes = np.full(0x110000, excerpts.OTHER, np.uint8)
    basic = np.arange(0x10000, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    patterns = {
        f"(?:{UNSPACED_LETTER.pattern})+": excerpts.UNSPACED,
        r"\p{M}+": excerpts.MARK,
        r"[\s\0]+": excerpts.SPACE,
        f"[{BOUNDARY}{TOKEN_START}{TOKEN_END}]+": excerpts.HIDDEN,
    }
    for pattern, kind in patterns.items():
        for run in regex.finditer(pattern, basic):
            classes[run.start() : run.end()] = kind
    classes[0x20000:0x40000] = excerpts.UNSPACED  # The planes of rare Chinese characters.
    return classes
