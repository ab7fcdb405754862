"""From the function that a scikit-learn vectorizer would call on each document, to a recipe for the scanner.

It is the function that is examined, not the options, so whatever a subclass has put into it is honoured.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction import text as stock
from sklearn.feature_extraction.text import CountVectorizer as StockCount

from termspace.engine.scan.forms import Batch
from termspace.engine.scan.grams import Spans, characters, gram_ids, join_words
from termspace.engine.scan.rows import Rows, side_by_side
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.characters import CharMapper
from termspace.engine.strings.squeezing import squeeze
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Ids, Int64s, Offsets
from termspace.text import inputs
from termspace.text.scanner import WORD, Recipe, Scanner
from termspace.text.scikit.token_patterns import ignores_closing_marks, lexer_of

#: What `build_analyzer` returns: from a document to its features.
Analyze = Callable[[Any], Iterable[Any]]
_STRIPPERS = (None, stock.strip_accents_ascii, stock.strip_accents_unicode)
_NOT_SPACES = r"\S+"
_FEATURES_AT_A_TIME = 1 << 14


@dataclass(frozen=True, eq=False)
class _Recipe(Recipe):
    stop_words: StringTable | None = None


class _Scanner(Scanner):
    recipe: _Recipe

    def windows(self, runs: Spans, sizes: range, *, keep_short: bool = False) -> list[Rows]:
        """A layer for each size that fits some run. A run too short for the first size may count whole."""
        longest, ids = int(np.diff(runs.offsets).max(initial=0)), partial(self.ids, b"", WORD)
        fitting = sizes[: max(1, longest - sizes.start + 1)]
        return [gram_ids(runs, n, ids, keep_short=keep_short and n == sizes.start) for n in fitting]


class _Words(_Scanner):
    """A stop word leaves no mark, so n-grams jump over it."""

    def terms_in(self, forms: Strings) -> Rows:
        return self.numbered(*self.tokens_of(forms), partial(self.ids, b"", WORD))

    def words_of(self, strings: Strings) -> Rows:
        return self.numbered(*self.tokens_of(strings), self.intern_words)

    def tokens_of(self, forms: Strings) -> tuple[Strings, Int64s]:
        tokens, _, rows = self.recipe.lexer(self.recipe.mapper(forms))
        return tokens, rows.offsets

    def numbered(self, tokens: Strings, offsets: Offsets, number: Callable[[Strings], Ids]) -> Rows:
        """The rows of tokens, less the stop words."""
        if self.recipe.stop_words:
            kept = self.recipe.stop_words.find(tokens) < 0
            tokens, offsets = tokens[kept], offsets_of(kept)[offsets]
        return Rows(offsets, number(tokens))

    def terms_of(self, words: Rows) -> Rows:
        sizes = self.recipe.words
        longer = range(max(2, sizes.start), sizes.stop)
        layers = self.windows(join_words(words, self.table.strings(), " ").phrases, longer) if longer else []
        return side_by_side([self.word_ids(words), *layers] if WORD in sizes else layers)


class _Tokens(_Words):
    """The tokens come from a Python function, and stay as they are."""

    def scan(self, batch: Batch) -> Rows:
        assert batch.offsets is not None
        return self.terms_of(self.numbered(batch.strings, batch.offsets, self.intern_words))


class _Characters(_Scanner):
    def scan(self, batch: Batch) -> Rows:
        lines = squeeze(self.recipe.mapper(batch.strings))
        return side_by_side(self.windows(characters(lines), self.recipe.chars))


class _CharactersInWords(_Scanner):
    def terms_in(self, forms: Strings) -> Rows:
        words, _, rows = self.recipe.lexer(self.recipe.mapper(forms))
        one_to_a_row = Rows(np.arange(len(words) + 1), rows.ids)
        padded = join_words(one_to_a_row, words, " ", padded=True).lines
        terms = side_by_side(self.windows(characters(padded), self.recipe.chars, keep_short=True))
        return Rows(terms.offsets[rows.offsets], terms.ids)


_SCANNERS: dict[Any, Any] = {
    StockCount._word_ngrams: _Words,
    StockCount._char_ngrams: _Characters,
    StockCount._char_wb_ngrams: _CharactersInWords,
}


class Rules(NamedTuple):
    """A recipe, and the steps before it that stay in Python, on the caller's thread."""

    recipe: Recipe
    steps: list[Callable[[Any], Any]]
    analyze: Callable[[Any], Any]
    decode: Callable[[Any], Any]

    def batches(self, documents: Iterable[Any]) -> Iterator[Batch]:
        for step in self.steps:
            documents = each(step, documents)
        if self.recipe.scanner is _Tokens:
            return (Batch(Strings.of(tokens), offsets) for tokens, offsets in feature_batches(documents))
        if is_column_of_texts(documents):
            return map(Batch, inputs.batches(documents))
        return map(Batch, inputs.from_python(documents, as_text=self._text))

    def _text(self, document: Any, row: int) -> str:
        text = document if self.steps else self.decode(document)
        if not isinstance(text, str):
            self.analyze(text)  # Raises what scikit-learn would.
            raise TypeError(f"Document {row} is not a text but {type(text).__name__}: {text!r:.60}.")
        return text


def compiled_rules(analyze: Analyze) -> Rules | None:
    """The quickest way to the same features, or None if all of `analyze` has to run in Python."""
    parts = _keywords(analyze, stock._analyze)
    ngrams, decode, preprocess = parts.get("ngrams"), parts.get("decoder"), parts.get("preprocessor")
    scanner = _SCANNERS.get(getattr(ngrams, "__func__", None))
    if not (ngrams and decode and preprocess and scanner):
        return None
    vectorizer, stop_words = ngrams.__self__, parts.get("stop_words")
    least, most = vectorizer.ngram_range
    if not (isinstance(least, Integral) and isinstance(most, Integral) and 1 <= int(least) <= int(most)):
        return None
    if vectorizer._white_spaces is not StockCount._white_spaces or not _are_words(stop_words):
        return None

    folding, steps = _keywords(preprocess, stock._preprocess), [decode, preprocess]
    pattern = _simple_pattern(parts.get("tokenizer")) if scanner is _Words else _NOT_SPACES
    if pattern is None:
        if most == 1 or not parts.get("tokenizer"):
            return None  # Nothing would be left to compile, and such tokens need not be strings.
        scanner, folding, steps = _Tokens, {}, [*steps, parts["tokenizer"]]
    elif not folding or folding.get("accent_function") not in _STRIPPERS:
        folding = {}
    elif vectorizer.input == "content" and getattr(decode, "__func__", None) is StockCount.decode:
        steps = []
    else:
        steps = [decode]

    mapper = _folder(bool(folding.get("lower")), folding.get("accent_function"))
    sizes = range(int(least), int(most) + 1)
    recipe = _recipe(scanner, mapper, pattern or _NOT_SPACES, sizes, frozenset(stop_words or ()))
    after_steps = {"decoder": None} | ({} if folding else {"preprocessor": None})
    return Rules(recipe, steps, partial(analyze, **after_steps), decode)


def recipe_of_features() -> Recipe:
    """For finished features, which are only counted."""
    return _recipe(_Tokens, _folder(False, None), _NOT_SPACES, range(1, 2), frozenset())


def each(function: Callable[[Any], Any], documents: Iterable[Any]) -> Iterator[Any]:
    """Not `map`, which would take a StopIteration from a user's function for the end of the documents."""
    return (function(document) for document in documents)


def feature_batches(documents: Iterable[Any], analyze: Analyze = iter) -> Iterator[tuple[list[Any], Int64s]]:
    """The features of several documents in one list, and where each document's start."""
    features: list[Any] = []
    offsets = [0]
    for document in documents:
        features.extend(analyze(document))
        offsets.append(len(features))
        if len(features) > _FEATURES_AT_A_TIME:
            yield features, np.array(offsets, np.int64)
            features, offsets = [], [0]
    if len(offsets) > 1:
        yield features, np.array(offsets, np.int64)


def _keywords(function: Any, wrapped: Any) -> dict[str, Any]:
    is_plain = type(function) is partial and function.func is wrapped and not function.args
    return function.keywords if is_plain else {}


def _are_words(stop_words: Any) -> bool:
    is_collection = type(stop_words) in (frozenset, set, list, tuple)
    return stop_words is None or (
        is_collection and all(issubclass(k, str) for k in set(map(type, stop_words)))
    )


def _simple_pattern(tokenizer: Any) -> str | None:
    pattern = getattr(tokenizer, "__self__", None)
    if isinstance(pattern, re.Pattern) and tokenizer == pattern.findall and pattern.flags == re.UNICODE:
        return pattern.pattern if lexer_of(pattern.pattern) else None
    return None


def is_column_of_texts(documents: Any) -> bool:
    """Whether its bytes can be read in place. A missing value must be met, as it is an error."""
    is_series = getattr(getattr(documents, "dtype", None), "storage", None) == "pyarrow"
    if is_series and documents.dtype.type is str:
        return not getattr(documents, "hasnans", True) and hasattr(documents, "iloc")
    return isinstance(documents, inputs.ArrowSource)


@cache
def _folder(lower: bool, strip: Callable[[str], str] | None) -> CharMapper:
    """Capital sigma alone has a lower case that depends on its neighbours."""
    return CharMapper(
        partial(stock._preprocess, accent_function=strip, lower=lower), lambda c: lower and c == "Σ"
    )


@lru_cache(64)
def _recipe(
    scanner: type[_Scanner], mapper: CharMapper, pattern: str, sizes: range, stop_words: frozenset[str]
) -> Recipe:
    of_words, lexer = issubclass(scanner, _Words), lexer_of(pattern)
    assert lexer
    return _Recipe(
        mapper,
        lexer,
        words=sizes if of_words else range(0),
        chars=range(0) if of_words else sizes,
        trims_forms=ignores_closing_marks(pattern),
        terms_stay_in_forms=not of_words or sizes.stop == 2,
        scanner=scanner,
        stop_words=StringTable.of(Strings.of(list(stop_words))),
    )
