"""scikit-learn's text vectorizers on our engine: the same matrices, sooner.

They are subclasses, so options, checks and warnings are scikit-learn's own. Only counting is replaced.
The other names of `sklearn.feature_extraction.text` are here too, unchanged.
"""

# ruff: noqa: E402
from termspace.support.extras import require

require("sklearn", extra="sklearn", needed_for="termspace.sklearn")

import math
from collections.abc import Callable, Iterable, Mapping
from copy import copy, deepcopy
from functools import lru_cache
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn import get_config
from sklearn.base import _fit_context
from sklearn.feature_extraction.text import (
    ENGLISH_STOP_WORDS,
    TfidfTransformer,
    strip_accents_ascii,
    strip_accents_unicode,
    strip_tags,
)
from sklearn.feature_extraction.text import CountVectorizer as StockCount
from sklearn.feature_extraction.text import HashingVectorizer as StockHashing
from sklearn.feature_extraction.text import TfidfVectorizer as StockTfidf
from sklearn.utils.validation import assert_all_finite

from termspace.counts.counting import CountedBatches, count_all
from termspace.counts.hashing import HashCounter
from termspace.counts.pruning import Pruning
from termspace.engine.sparse.counting import as_csr, as_matrix, assemble
from termspace.engine.sparse.hashing import MOST_COLUMNS
from termspace.engine.sparse.row_order import first_seen
from termspace.engine.sparse.weighting import NORMS, Weighting
from termspace.support.arrays import Array, Ids, Int64s
from termspace.text.scikit.columns import ColumnCounter, Terms
from termspace.text.scikit.features import count_features
from termspace.text.scikit.rules import compiled_rules

__all__ = [
    "ENGLISH_STOP_WORDS", "CountVectorizer", "HashingVectorizer", "TfidfTransformer", "TfidfVectorizer",
    "from_sklearn", "strip_accents_ascii", "strip_accents_unicode", "strip_tags",
]  # fmt: skip

#: The types that kernels write. Any other is cast afterwards, and weighted by scikit-learn.
_FLOATS = {np.dtype(name): name for name in ("float64", "float32")}
_NUMBERS = _FLOATS | {np.dtype("int64"): "int64"}
_COUNTING = {
    (binary, dtype): Weighting("binary" if binary else "count", dtype=dtype)
    for binary in (False, True)
    for dtype in _NUMBERS.values()
}
#: A HashingVectorizer has no state, so the tables that make its small calls quick are kept here.
_hash_counter = lru_cache(4)(HashCounter)


class CountVectorizer(StockCount):  # type: ignore[misc]
    """A drop-in for `sklearn.feature_extraction.text.CountVectorizer`, whose documentation applies."""

    _column_tables: ColumnCounter | None = None
    # Named here so that `super(TfidfVectorizer, ...)` reaches counts, as in scikit-learn.
    fit, transform = StockCount.fit, StockCount.transform

    @property
    def vocabulary_(self) -> Mapping[Any, int]:
        """From each term to its column: an ordinary dict, made when it is first read."""
        vocabulary = self._stored_vocabulary
        if isinstance(vocabulary, Terms):
            vocabulary = self.vocabulary_ = vocabulary.to_dict()
        return vocabulary

    @vocabulary_.setter
    def vocabulary_(self, vocabulary: Mapping[Any, int] | Terms) -> None:
        self.__dict__.update(vocabulary_=vocabulary, _column_tables=None)

    @vocabulary_.deleter
    def vocabulary_(self) -> None:
        self.vocabulary_ = self._stored_vocabulary
        del self.__dict__["vocabulary_"]

    @property
    def _stored_vocabulary(self) -> Mapping[Any, int] | Terms:
        if "vocabulary_" not in self.__dict__:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute 'vocabulary_'")
        return self.__dict__["vocabulary_"]  # type: ignore[no-any-return]

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Any:
        """Learn the vocabulary, and return each document's counts."""
        if not self._learns(raw_documents):
            return StockCount.fit_transform(self, raw_documents)
        return self._learn(raw_documents, lambda *_: self._counting())

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The term of each column."""
        if isinstance(terms := self.__dict__.get("vocabulary_"), Terms):
            return np.array(terms.strings.to_list(), object)
        return super().get_feature_names_out(input_features)  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_column_tables"}

    def _check_vocabulary(self) -> None:
        if not isinstance(self.__dict__.get("vocabulary_"), Terms):
            super()._check_vocabulary()

    def _count_vocab(self, raw_documents: Iterable[Any], fixed_vocab: bool) -> Any:
        """Where scikit-learn's `transform` counts, and its `fit` with a given vocabulary."""
        if not fixed_vocab:
            return super()._count_vocab(raw_documents, fixed_vocab)
        counts = self._count_known(raw_documents, self._counting())
        return self._stored_vocabulary, counts if _name_in(_NUMBERS, self.dtype) else self._cast(counts)

    def _count_known(self, documents: Iterable[Any], weighting: Weighting) -> Any:
        """The rows, in the sparse class that scikit-learn is set to return."""
        vocabulary, columns = self._stored_vocabulary, self._column_tables
        if columns is None or columns.vocabulary is not vocabulary:
            columns = self._column_tables = ColumnCounter(vocabulary)
        blocks = columns.count(self.build_analyzer(), documents, are_texts=self.input == "content")
        if len(blocks) == 1:
            return as_matrix(blocks[0], len(vocabulary), weighting, _configured_class())
        return _in_configured_class(assemble(blocks, len(vocabulary), weighting, None))

    def _learns(self, documents: Iterable[Any]) -> bool:
        """Whether there is a vocabulary to learn, and no subclass has changed the way to learn it."""
        steps = ("_count_vocab", "_limit_features", "_sort_features")
        return self.vocabulary is None and not isinstance(documents, str) and not self._overrides(*steps)

    def _overrides(self, *names: str) -> bool:
        found = [getattr(getattr(self, name), "__func__", None) for name in names]
        return found != [getattr(CountVectorizer, name) for name in names]

    @_fit_context(prefer_skip_nested_validation=True)  # type: ignore[untyped-decorator]
    def _learn(self, documents: Iterable[Any], weigh: Callable[[Int64s, int], Weighting | None]) -> Any:
        """Count, prune, ask how to `weigh` by df and number of documents, and only then write the matrix."""
        self._validate_ngram_range()
        self._warn_for_unused_params()
        self._validate_vocabulary()
        analyze = self.build_analyzer()
        if rules := compiled_rules(analyze):
            counted, features = count_all(rules.recipe, rules.batches(documents), None), None
        else:
            counted, features = count_features(documents, analyze)
        totals = counted.totals
        kept = self._kept(counted, features)
        columns: Ids = np.full(len(totals.df), -1, np.int32)
        columns[kept] = np.arange(len(kept))
        is_whole = features is None and len(kept) == len(columns)

        weighting = weigh(totals.df if is_whole else totals.df[kept], totals.n_texts)
        matrix = counted.matrix(None if is_whole else columns, len(kept), weighting, last_use=True)
        order = first_seen(matrix.indices, len(kept))
        if features is None:
            self.vocabulary_ = Terms(totals.terms if is_whole else totals.terms[kept].compact(), order)
        else:
            keys = map(features.__getitem__, kept[order].tolist())
            self.vocabulary_ = dict(zip(keys, order.tolist(), strict=True))
        return self._cast(matrix)

    def _kept(self, counted: CountedBatches, features: list[Any] | None) -> Int64s:
        """The terms that become columns, in order. The messages are scikit-learn's: code matches them."""
        df, (least, most) = (
            counted.totals.df,
            Pruning(self.min_df, self.max_df).bounds(counted.totals.n_texts),
        )
        if not len(df):
            raise ValueError("empty vocabulary; perhaps the documents only contain stop words")
        if most < least:
            raise ValueError("max_df corresponds to < documents than min_df")
        kept = np.flatnonzero((df >= least) & (df <= most))
        if not len(kept):
            raise ValueError("After pruning, no terms remain. Try a lower min_df or a higher max_df.")
        if features is not None:
            kept = np.array(sorted(kept.tolist(), key=features.__getitem__))
        if self.max_features is None or len(kept) <= self.max_features:
            return kept
        sums = df if self.binary else counted.totals.counts
        if _name_in(_NUMBERS, self.dtype):
            sums = sums.astype(self.dtype)
        else:  # Counts overflow in a narrow type, and scikit-learn adds up what is left of them.
            counts = self._cast(counted.matrix(None, len(df), self._counting()))
            sums = np.asarray(counts.sum(axis=0)).ravel()
        # The sort that scikit-learn uses, so that on one machine even ties fall the same way.
        return kept[np.sort(np.argsort(-sums[kept])[: self.max_features])]

    def _counting(self) -> Weighting:
        dtype = _name_in(_NUMBERS, self.dtype) or "int64"
        return _COUNTING[bool(self.binary), dtype]

    def _cast(self, matrix: csr_array) -> Any:
        """To this vectorizer's dtype, and the sparse class that scikit-learn is set to return."""
        dtype = np.intc if self.dtype is None else self.dtype
        if matrix.dtype != dtype:
            matrix = csr_array((matrix.data, matrix.indices, matrix.indptr), matrix.shape, dtype)
        return _in_configured_class(matrix)


class TfidfVectorizer(CountVectorizer, StockTfidf):  # type: ignore[misc]
    """A drop-in for `sklearn.feature_extraction.text.TfidfVectorizer`, whose documentation applies."""

    @_fit_context(prefer_skip_nested_validation=True)  # type: ignore[untyped-decorator]
    def fit(self, raw_documents: Iterable[Any], y: Any = None) -> Self:
        """Learn the vocabulary and the idf."""
        if not self._learns(raw_documents):
            return StockTfidf.fit(self, raw_documents)  # type: ignore[no-any-return]
        self._check_params()
        self._warn_for_unused_params()
        self._learn_weights(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: Any = None) -> Any:
        """Learn the vocabulary and the idf, and return each document's weights."""
        if not self._learns(raw_documents):
            return StockTfidf.fit_transform(self, raw_documents)
        self._check_params()
        return self._learn_weights(raw_documents)

    def transform(self, raw_documents: Iterable[Any]) -> Any:
        """Each document's weights."""
        weighting = self._weighting()
        if weighting is None or isinstance(raw_documents, str) or self._overrides("_count_vocab"):
            return StockTfidf.transform(self, raw_documents)
        matrix = self._count_known(raw_documents, weighting)
        if not matrix.shape[0]:
            return self._tfidf.transform(matrix)  # Which refuses it.
        if weighting.norm and weighting.idf is not None and not math.isfinite(np.add.reduce(matrix.data)):
            assert_all_finite(weighting.idf[matrix.indices])
        return matrix

    def _learn_weights(self, documents: Iterable[Any]) -> Any:
        self._tfidf = TfidfTransformer(
            norm=self.norm, use_idf=self.use_idf, smooth_idf=self.smooth_idf, sublinear_tf=self.sublinear_tf
        )
        if _name_in(_FLOATS, self.dtype):
            return self._learn(documents, self._learn_idf)
        counts = CountVectorizer.fit_transform(self, documents)
        return self._tfidf.fit(counts).transform(counts, copy=False)

    def _learn_idf(self, df: Int64s, n_documents: int) -> Weighting | None:
        self._tfidf.n_features_in_ = len(df)
        if self.use_idf:
            smooth = int(self.smooth_idf)
            self._tfidf.idf_ = np.log((n_documents + smooth) / (df + smooth).astype(self.dtype)) + 1
        return self._weighting(len(df))

    def _weighting(self, width: int | None = None) -> Weighting | None:
        """What `_tfidf` would do to counts. None leaves an unfitted or odd state to scikit-learn."""
        tfidf: Any = getattr(self, "_tfidf", None)
        width = width or len(self.__dict__.get("vocabulary_", ()))
        dtype = width and _name_in(_FLOATS, self.dtype)
        if not dtype or type(tfidf) is not TfidfTransformer or tfidf.norm not in NORMS:
            return None
        idf = getattr(tfidf, "idf_", None)
        idf_fits = idf is None or (type(idf) is np.ndarray and idf.shape == (width,) and idf.dtype in _FLOATS)
        if not idf_fits or getattr(tfidf, "n_features_in_", 0 if idf is None else width) != width:
            return None
        tf = "binary" if self.binary else "log" if tfidf.sublinear_tf else "count"
        return Weighting(tf, idf, tfidf.norm, dtype=dtype)


class HashingVectorizer(StockHashing):  # type: ignore[misc]
    """A drop-in for `sklearn.feature_extraction.text.HashingVectorizer`, whose documentation applies."""

    def transform(self, X: Iterable[Any]) -> Any:
        """Each document's counts, in the columns that its terms hash to."""
        self._validate_ngram_range()
        dtype, width = _name_in(_FLOATS, self.dtype), self.n_features
        is_plain = (
            isinstance(width, Integral)
            and 0 < int(width) <= MOST_COLUMNS
            and self.norm in NORMS
            and type(self)._get_hasher is StockHashing._get_hasher
            and not isinstance(X, str)
        )
        if not (dtype and is_plain and (rules := compiled_rules(self.build_analyzer()))):
            return super().transform(X)
        counter = _hash_counter(rules.recipe, int(width))
        blocks = counter.blocks(rules.batches(X), signed=bool(self.alternate_sign))
        weighting = Weighting("binary" if self.binary else "count", norm=self.norm, dtype=dtype)
        matrix = assemble(blocks, int(width), weighting, None)
        return _in_configured_class(matrix) if matrix.shape[0] else super().transform([])  # Which refuses it.


def from_sklearn(vectorizer: Any) -> Any:
    """A copy of one of scikit-learn's three text vectorizers, fitted, as the class of that name here."""
    if type(vectorizer) in (StockHashing, HashingVectorizer):
        return HashingVectorizer(**vectorizer.get_params())
    ours = {StockCount: CountVectorizer, StockTfidf: TfidfVectorizer}
    kind = type(vectorizer) if isinstance(vectorizer, CountVectorizer) else ours.get(type(vectorizer))
    if kind is None:
        advice = (
            "Its own methods would be lost. Make it a subclass of termspace.sklearn's class instead: "
            "its pickles then load as they are."
            if isinstance(vectorizer, StockCount | StockHashing)
            else "From a Pipeline, pass the step that is one."
        )
        raise TypeError(
            f"Expected one of scikit-learn's text vectorizers, got {type(vectorizer).__name__}. {advice}"
        )
    converted = kind.__new__(kind)
    converted.__dict__.update(vars(vectorizer), _column_tables=None)
    if hasattr(vectorizer, "_tfidf"):
        converted._tfidf = deepcopy(vectorizer._tfidf)
    converted._check_vocabulary()
    if not isinstance(vocabulary := converted._stored_vocabulary, Terms):
        converted.vocabulary_ = Terms.of(vocabulary) or copy(vocabulary)
    return converted


def _name_in(names: dict[Any, str], dtype: Any) -> str | None:
    return None if dtype is None else names.get(np.dtype(dtype))


def _configured_class() -> Any:
    return csr_array if get_config().get("sparse_interface") == "sparray" else csr_matrix  # Set since 1.9.


def _in_configured_class(matrix: csr_array) -> Any:
    return as_csr(matrix.data, matrix.indices, matrix.indptr, matrix.shape, _configured_class())
