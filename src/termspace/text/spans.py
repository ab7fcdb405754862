"""Where each term stands in its text: the scanner's own stages, run on every word with its position."""

import re
from itertools import pairwise

import numpy as np
import regex

from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.engine.scan.forms import may_hold_markup
from termspace.engine.scan.grams import JoinedWords, join_words
from termspace.engine.scan.memo import Memo
from termspace.engine.scan.rows import ALSO, GAP, Rows, needless_readings, renumber, without
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.characters import character_starts, lengths
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Ids, Int64s
from termspace.text.alignment import locate, origins_of_pieces, traced_back, visible_text
from termspace.text.compounds import with_readings
from termspace.text.markup import MARKUP
from termspace.text.scanner import Recipe, Scanner

_MERGED = r"\p{M}\p{NFC_QC=Maybe}\xad\u200d\u2060\uff9e\uff9f"
#: A character, and those after it that normalising may merge into it.
_UNIT = regex.compile(rf"(?s).[{_MERGED}]*")
#: What can make a form shorter: one of those, an entity or a tag.
_MERGING = regex.compile(rf"[{_MERGED}&<]")
#: A segmenter and an HTML reader add only these.
_ADDED = re.compile(r"([\s\u200b]+)")
_NO_LEXICON = StemLookup(Lexicon(), learns=False)


def find_spans(recipe: Recipe, text: str, *, is_html: bool) -> list[tuple[str, int, int]]:
    forms, origins = _forms(recipe, text, is_html)
    mapped = recipe.normalize(forms).compact()
    words, rows, spans = _words(recipe, mapped, _NO_LEXICON)
    if not len(words):
        return []
    spans = traced_back(_before_normalizing(spans, recipe, forms, mapped), origins)
    tracer = _Tracer(recipe, words, spans)
    ids = tracer.terms_of(rows if recipe.terms_stay_in_forms else Rows(rows.offsets[[0, -1]], rows.ids)).ids
    return [tracer.found[item] for item in ids.tolist() if item >= 0]


def word_spans(recipe: Recipe, forms: Strings, lexicon: Lexicon) -> tuple[Rows, Int64s]:
    """For consecutive forms: the rows that the scanner gives, with a number for each word, and their bytes."""
    mapped = recipe.normalize(forms).compact()
    _, rows, spans = _words(recipe, mapped, StemLookup(lexicon, learns=False))
    return rows, character_starts(forms)[0][_before_normalizing(spans, recipe, forms, mapped)]


def _forms(recipe: Recipe, text: str, is_html: bool) -> tuple[Strings, Int64s]:
    """The text's forms, and the origins of their characters."""
    whole = Strings.of([text])
    forms, _ = recipe.forms(recipe.prepare(whole))
    if not (recipe.rewriters or recipe.tokenizer):
        spans = _in_characters(forms, whole)
        return forms, origins_of_pieces(spans, spans[:, 1] - spans[:, 0])
    pieces = forms.to_list()
    if not recipe.tokenizer:
        pieces = [piece for form in pieces for piece in _ADDED.split(form)]
        pieces = [" " * len(piece) if _ADDED.match(piece) else piece for piece in pieces]
    source, source_origins = visible_text(text, recipe.rewriters[0]) if is_html else (text, None)
    origins = origins_of_pieces(locate(pieces, source), _sizes(pieces))
    return forms, origins if source_origins is None else traced_back(origins, source_origins)


def _before_normalizing(spans: Int64s, recipe: Recipe, forms: Strings, mapped: Strings) -> Int64s:
    """Spans of the `mapped` forms, as spans of the forms. In most, each character became one other."""
    (_, offsets), (_, mapped_offsets) = character_starts(forms), character_starts(mapped)
    is_changed = np.diff(offsets) != np.diff(mapped_offsets)
    holders = (
        np.searchsorted(offsets, [mark.start() for mark in _MERGING.finditer(_line(forms))], "right") - 1
    )
    is_changed[holders] = True
    changed = np.flatnonzero(is_changed)
    owners = np.searchsorted(mapped_offsets, spans[:, 0], "right") - 1
    found: Int64s = spans + (offsets - mapped_offsets)[owners, None]
    if len(hard := np.flatnonzero(is_changed[owners.clip(max=len(forms) - 1)])):
        few, few_mapped = forms[changed].compact(), mapped[changed].compact()
        owners, numbers = owners[hard], np.searchsorted(changed, owners[hard])
        shifted = spans[hard] + (character_starts(few_mapped)[1][numbers] - mapped_offsets[owners])[:, None]
        traced = traced_back(shifted, _origins_of_normalized(recipe, few, few_mapped))
        found[hard] = traced + (offsets[owners] - character_starts(few)[1][numbers])[:, None]
    return found


def _line(strings: Strings) -> str:
    return "".join(strings.to_list())


def _origins_of_normalized(recipe: Recipe, forms: Strings, mapped: Strings) -> Int64s:
    """Normalise each unit of the forms alone, to see how many characters it became."""
    sizes, mapped_sizes = lengths(forms), lengths(mapped)
    marked = set(may_hold_markup(forms).tolist() if recipe.reads_markup else ())
    units = [
        _marked_units(form) if number in marked else [form] if form.isascii() else _UNIT.findall(form)
        for number, form in enumerate(forms.to_list())
    ]
    flat = [unit for some in units for unit in some]
    spans, became = _consecutive(_sizes(flat)), lengths(recipe.normalize(Strings.of(flat)))
    firsts = offsets_of(_sizes(units))
    for form in np.flatnonzero(np.diff(offsets_of(became)[firsts]) != mapped_sizes):  # Its units interact.
        became[firsts[form] : firsts[form + 1]] = 0
        became[firsts[form]], spans[firsts[form], 1] = (
            mapped_sizes[form],
            spans[firsts[form], 0] + sizes[form],
        )
    return origins_of_pieces(spans, became)


def _marked_units(form: str) -> list[str]:
    units, at = [], 0
    for match in MARKUP.finditer(form):
        units += [*_UNIT.findall(form[at : match.start()]), match[0]]
        at = match.end()
    return units + _UNIT.findall(form[at:])


def _words(recipe: Recipe, mapped: Strings, lookup: StemLookup) -> tuple[Strings, Rows, Int64s]:
    """Every word after its rules, a row of their positions for each form, and their spans in `mapped`."""
    lexed = recipe.lexer(mapped)
    spans, rules = _in_characters(lexed.strings, mapped), recipe.word_rules
    if not len(spans):
        return lexed.strings, lexed.rows, spans
    line = _line(mapped)
    if recipe.readings:
        readings = recipe.readings(lexed)
        wholes = np.column_stack([spans[readings.firsts, 0], spans[readings.lasts, 1]]).tolist()
        found = [
            _within(line, start, end, word)
            for (start, end), word in zip(wholes, readings.strings.to_list(), strict=True)
        ]
        lexed, spans = with_readings(lexed, readings), np.array(spans.tolist() + found, np.int64)
    words, kinds, rows = lexed
    if rules:
        terms, (offsets, ids) = rules(words, kinds, lookup)
        spans = spans.repeat(np.diff(offsets), axis=0)
        if rules.split and len(ids) > len(words):
            pieces = rules.split(words, kinds)[0].to_list()
            for first, last in pairwise(offsets.tolist()):
                if last - first > 1:
                    start, end = spans[first]
                    spans[first:last] = start + locate(pieces[first:last], line[start:end])
        memo = Memo()
        memo.learn(Rows(offsets, ids))
        words, rows, spans = terms, memo.expand(rows), spans[ids != GAP]
    if recipe.readings:
        same_words = renumber(Rows(rows.offsets, rows.ids.copy()), StringTable().intern(words))
        rows = without(rows, needless_readings(same_words.ids))
    return words, rows, spans


def _within(line: str, start: int, end: int, word: str) -> list[int]:
    """A reading that is a part of its token has a place of its own."""
    whole = line[start:end]
    match = re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", whole) if whole.count(word) > 1 else None
    at = match.start() if match else whole.find(word)
    return [start, end] if at < 0 else [start + at, start + at + len(word)]


class _Tracer(Scanner):
    """A scanner to which each occurrence of a term is a new one: a position in `found`."""

    def __init__(self, recipe: Recipe, words: Strings, spans: Int64s) -> None:
        self.recipe, self._words, self._spans = recipe, words, spans
        self.found = list(zip(words.to_list(), *spans.T.tolist(), strict=True))

    def word_ids(self, words: Rows) -> Rows:
        return words

    def join(self, words: Rows, joiner: str, *, padded: bool = False) -> JoinedWords:
        joined = join_words(words, self._words, joiner, padded=padded)
        is_joined = (words.ids >= 0) & (np.append(0, words.ids[:-1]) != ALSO)
        self._units, self._unit_spans = joined.phrases.units, self._spans[words.ids[is_joined]]
        return joined

    def ids(self, prefix: bytes, kind: int, terms: Strings) -> Ids:
        firsts = np.searchsorted(self._units.ends, terms.starts, "right")
        lasts = np.searchsorted(self._units.starts, terms.ends, "left")
        spans = traced_back(np.column_stack([firsts, lasts]), self._unit_spans)
        names = [prefix.decode() + term for term in terms.to_list()]
        self.found += zip(names, *spans.T.tolist(), strict=True)
        return np.arange(len(self.found) - len(terms), len(self.found), dtype=np.int32)


def _in_characters(parts: Strings, whole: Strings) -> Int64s:
    """The spans of strings that lie in the buffer of some consecutive ones."""
    return np.searchsorted(character_starts(whole)[0], np.column_stack([parts.starts, parts.ends]))


def _sizes(items: list[str] | list[list[str]]) -> Int64s:
    return np.fromiter(map(len, items), np.int64, len(items))


def _consecutive(sizes: Int64s) -> Int64s:
    offsets = offsets_of(sizes)
    return np.column_stack([offsets[:-1], offsets[1:]])
