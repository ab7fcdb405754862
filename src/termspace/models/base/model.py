"""What every model promises, and the path from texts to its vocabulary."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, MappingView
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.counts.counting import CountedBatches, Observer, count_all
from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon
from termspace.counts.pruning import Pruning, fixed_terms
from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import thread_count
from termspace.engine.sparse.vectors import unit_rows
from termspace.models.base.estimator import Estimator
from termspace.models.base.frames import table_of_texts
from termspace.models.base.vocabulary import Vocabulary, check_same_analyzer
from termspace.support.arrays import Array, Doubles, Floats, Int64s
from termspace.support.checks import check_choice, check_whole
from termspace.support.frames import table
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.diagnosis import Sample, no_terms_error
from termspace.text.inputs import Texts, batches, is_missing

Vectors = TypeVar("Vectors", csr_array, Floats)
Input = Texts | Counts
#: `similarity` refuses more pairs than this, which take 1 GB.
MOST_PAIRS = 250_000_000
MOST_BINS = 100_000


def one_text(text: Any) -> list[Any]:
    if not isinstance(text, str) and not is_missing(text):
        raise TypeError(f"Expected one text, got {type(text).__name__}.")
    return [text]


class Model(Estimator, Generic[Vectors]):
    """Texts to vectors whose columns have names.

    A subclass counts with `_count`, chooses its terms with `_pruning`, and sets `_vocabulary` once nothing
    can fail any more, so that a failed `fit` leaves the model as it was.
    """

    #: The options of the model's own analyzer, for `analyzer=None` or a language code.
    default_options: ClassVar[dict[str, Any]] = {}
    _vocabulary: Vocabulary | None = None
    _output = "default"

    def __init__(
        self,
        analyzer: Analyzer | str | None,
        min_df: Any,
        max_df: Any,
        max_features: int | None,
        vocabulary: Iterable[str] | None,
        n_jobs: int | None,
    ) -> None:
        self.analyzer = analyzer
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.n_jobs = n_jobs

    @property
    def vocabulary(self) -> Iterable[str] | None:
        return self._fixed_terms

    @vocabulary.setter
    def vocabulary(self, terms: Iterable[str] | None) -> None:
        # Each fit reads it, and so do save, clone and pickle. A generator or a dict's keys would not last.
        self._fixed_terms = list(terms) if isinstance(terms, Iterator | MappingView) else terms

    @abstractmethod
    def _check_options(self) -> None:
        """Refuse a bad value for any of the subclass's own options."""

    @abstractmethod
    def _fit(self, texts: Input, y: Any, *, transform: bool) -> Vectors | None:
        """Learn from the texts, reading them once. Return their vectors if asked to `transform`."""

    @abstractmethod
    def _transform(self, texts: Input) -> Vectors: ...

    def fit(self, texts: Input, y: Any = None) -> Self:
        """Learn from the texts, and forget any earlier ones."""
        if not self.frozen:
            self._fit(texts, y, transform=False)
        return self

    def transform(self, texts: Input) -> Vectors:
        """One row for each text, in order."""
        return self._as_output(self._transform(texts), texts)

    def fit_transform(self, texts: Input, y: Any = None) -> Vectors:
        """`fit` and `transform`, reading the texts once."""
        vectors = self._transform(texts) if self.frozen else self._fit(texts, y, transform=True)
        assert vectors is not None
        return self._as_output(vectors, texts)

    def explain(self, text: str, n: int = 10) -> Explanation:
        """The heaviest columns of a text's vector, as (name, weight)."""
        vector: Any = self._transform(one_text(text))
        if issparse(vector):
            vector.sort_indices()
        columns = vector.indices[vector.data != 0] if issparse(vector) else np.flatnonzero(vector)
        weights = vector.data[vector.data != 0] if issparse(vector) else vector[0, columns]
        top = heaviest(weights, n)
        return list(zip(self._names(columns[top]), weights[top].tolist(), strict=True))

    def similarity(self, texts: Input, others: Input | None = None) -> Floats:
        """The cosine between each of `texts` and each of `others`, or of `texts` again. For small sets."""
        left = unit_rows(self._transform(texts))
        right = left if others is None else unit_rows(self._transform(others))
        if left.shape[0] * right.shape[0] > MOST_PAIRS:
            raise ValueError(
                f"{left.shape[0]:,} × {right.shape[0]:,} cosines are more than the limit of {MOST_PAIRS:,}. "
                "For large sets use similarity_histogram, or the neighbors and duplicates of an Index."
            )
        cosines = np.empty((left.shape[0], right.shape[0]), np.float32)
        columns, step = right.T.tocsr() if issparse(right) else right.T, 2**22 // max(right.shape[0], 1) + 1
        for first in range(0, len(cosines), step):
            block = left[first : first + step] @ columns
            np.clip(block.toarray() if issparse(block) else block, -1, 1, out=cosines[first : first + step])
        return cosines

    def to_frame(self, texts: Input, *, index: Iterable[Any] | None = None) -> Any:
        """`transform` as a small pandas table. Rows are named by `index`, their ids, or their first words."""
        if isinstance(texts, Counts):
            return table(lambda: self._transform(texts), len(texts), self.get_feature_names_out(), index)
        return table_of_texts(self._transform, texts, self.get_feature_names_out(), index)

    def similarity_histogram(self, texts: Input, bins: int = 50) -> tuple[Int64s, Doubles]:
        """The counts and edges, as from `numpy.histogram`, of the cosines of all pairs of texts.

        The bins run from 0 to 1, or from -1 if a vector has a negative value. Memory follows the number of
        texts, and time the number of pairs.
        """
        from termspace.engine.search.histogram import cosine_histogram

        if check_whole("bins", bins) > MOST_BINS:
            raise ValueError(f"bins must be at most {MOST_BINS:,}; got {bins:,}.")
        vectors: Any = self._transform(texts)
        lowest = -1 if (vectors.data if issparse(vectors) else vectors).min(initial=0) < 0 else 0
        return cosine_histogram(vectors, bins, lowest, self.n_jobs), np.linspace(lowest, 1, bins + 1)

    def coverage(self, texts: Input) -> Floats:
        """The share of each text's terms, repeats included, that the model knows; 0 for a text with none."""
        return self.vocabulary_.coverage(texts, self.n_jobs)

    @property
    def vocabulary_(self) -> Vocabulary:
        """A read-only mapping from each of `terms_` to its position."""
        if self._vocabulary is None:
            raise self._not_fitted()
        return self._vocabulary

    @property
    def analyzer_(self) -> Analyzer:
        """The analyzer that the model was fitted with."""
        return self.vocabulary_.analyzer

    @property
    def terms_(self) -> list[str]:
        """The terms that the model knows: in code point order, or in that of a fixed vocabulary."""
        return self.vocabulary_.terms

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The name of each column of `transform`."""
        return np.array(self._names(np.arange(self._width)), dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Have a dense model return a "pandas" or "polars" frame, as scikit-learn's transformers do."""
        check_choice("transform", transform, (None, "default", "pandas", "polars"))
        self._output = transform or self._output
        return self

    @property
    def _width(self) -> int:
        """The number of columns. A model whose columns are not its terms overrides this and `_names`."""
        return len(self.vocabulary_)

    def _names(self, columns: Int64s) -> list[str]:
        return self.vocabulary_.names(columns)

    def _pruning(self) -> Pruning:
        return Pruning(self.min_df, self.max_df, self.max_features, self.vocabulary)

    def _own_analyzer(self) -> Analyzer:
        if isinstance(self.analyzer, Analyzer):
            return self.analyzer
        if self.analyzer is None or isinstance(self.analyzer, str):
            return Analyzer(self.analyzer, **self.default_options)
        raise TypeError(
            f"analyzer must be an Analyzer, a language code or None; got {self.analyzer!r:.60}. "
            "Texts go to fit(), and a function to Analyzer(tokenizer=...)."
        )

    def _count(self, texts: Input, *, observer: Observer | None = None) -> tuple[Analyzer, CountedBatches]:
        """Count every term of the texts to fit on. It is an error if there is none."""
        sample = Sample()
        analyzer, counted = self._count_more(
            texts, None, Lexicon(), keep_rows=True, sample=sample, observer=observer
        )
        self._check_has_terms(analyzer, counted.totals, sample)
        return analyzer, counted

    def _check_has_terms(self, analyzer: Analyzer, totals: Totals, sample: Sample | None) -> None:
        if not totals.n_texts or (not len(totals) and self.vocabulary is None):
            raise no_terms_error(analyzer, totals.n_texts, sample.texts() if sample else None)

    def _count_more(
        self,
        texts: Input,
        analyzer: Analyzer | None,
        lexicon: Lexicon,
        *,
        keep_rows: bool,
        sample: Sample | None = None,
        observer: Observer | None = None,
        most_bytes: int | None = None,
        n_jobs: int | None = None,
    ) -> tuple[Analyzer, CountedBatches]:
        """Count a batch, which may have no terms, with the `analyzer` and `lexicon` of any earlier ones."""
        self._pruning()  # Bad options show before the work.
        thread_count(self.n_jobs)
        if isinstance(texts, Counts):
            analyzer = analyzer or (texts.analyzer if self.analyzer is None else self._own_analyzer())
            check_same_analyzer(analyzer, texts)
            counted = texts.batches()
            if observer:
                for block in counted.blocks:
                    observer(block.height)(None, block)
            return analyzer, counted
        analyzer = analyzer or self._own_analyzer()
        prepared = map(analyzer.rules.prepare, sample.watch(batches(texts)) if sample else batches(texts))
        return analyzer, count_all(
            analyzer.rules,
            prepared,
            n_jobs or self.n_jobs,
            keep_rows=keep_rows,
            lexicon=lexicon,
            observer=observer,
            most_bytes=most_bytes,
        )

    def _as_output(self, vectors: Vectors, texts: Any) -> Vectors:
        if self._output == "default":
            return vectors
        if issparse(vectors):
            raise ValueError(
                f"{type(self).__name__} gives a sparse matrix, which a {self._output} frame cannot hold. "
                'Use set_output(transform="default").'
            )
        library, names = __import__(self._output), self.get_feature_names_out().tolist()
        if self._output == "polars":
            return library.DataFrame(vectors, schema=names, orient="row")  # type: ignore[no-any-return]
        index = texts.index if isinstance(texts, library.Series | library.DataFrame) else None
        return library.DataFrame(vectors, columns=names, index=index)  # type: ignore[no-any-return]

    def _set_nested(self, name: str, options: dict[str, Any]) -> None:
        if name != "analyzer":
            raise ValueError(f"{name} has no options of its own, such as {', '.join(options)}.")
        self.analyzer = self._own_analyzer().replace(**options)

    def _saved_params(self) -> dict[str, Any]:
        fixed = None if self.vocabulary is None else fixed_terms(self.vocabulary)
        return super()._saved_params() | {"vocabulary": fixed}

    def _has_state(self) -> bool:
        return self._vocabulary is not None

    def __sklearn_is_fitted__(self) -> bool:
        return self._has_state()

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__().set_output(transform=self._output)
