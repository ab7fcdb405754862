"""What every model promises, and what a new one must write."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, MappingView, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

import numpy as np
from scipy.sparse import issparse

from termspace.counts.counting import CountedBatches
from termspace.counts.counts import Counts
from termspace.counts.pruning import Pruning, fixed_terms
from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import thread_count
from termspace.engine.sparse.vectors import unit_rows
from termspace.engine.strings import Strings
from termspace.models.base.estimator import Estimator, takes_x_and_y
from termspace.models.base.frames import as_frame, table_of_texts
from termspace.models.base.reading import Input, TermCounter, one_text, rereadable
from termspace.models.base.rounds import CountedParts, in_parts
from termspace.models.base.state import State
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.arrays import Array, Doubles, Floats, Ids, Int64s
from termspace.support.checks import check_choice, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.frames import table
from termspace.support.parts import Parts
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.entries import check_entries
from termspace.text.inputs import batches
from termspace.text.tokens import Tokens

Vectors = TypeVar("Vectors")
Learned = TypeVar("Learned", bound=State)

#: `similarity` refuses more pairs than this, which take 1 GB.
MOST_PAIRS = 250_000_000
MOST_BINS = 100_000
_READING_METHODS = {"learn", "learn_transform", "vectorize", "fit", "transform", "fit_transform"}


class Model(Estimator[Learned], Generic[Vectors, Learned]):
    """Texts to vectors whose columns have names: the base of every model, and of your own.

    A subclass writes `learn`, which returns a `State`, and `vectorize`. It then works in `Index`,
    `Classifier`, `termspace.dask` and scikit-learn, which use only the public methods of this class.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code or None stands for `default_analyzer`; given `Counts` or `Tokens`,
        None takes theirs.
    min_df, max_df : int or float
        Keep the terms that are in at least, and at most, so many texts. A float is a share of the texts.
    max_features : int or None
        Keep this many terms: those in most texts for their kind (words, pairs, characters).
    vocabulary : iterable of str or None
        A fixed list of terms, kept in its order and never pruned.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Examples
    --------
    >>> import termspace as ts
    >>> class Squares(ts.Model):
    ...     def learn(self, texts, labels):
    ...         return ts.State(self.learn_vocabulary(texts))
    ...
    ...     def vectorize(self, state, texts):
    ...         return state.vocabulary.matrix(texts).power(2).astype("float32")
    >>> Squares().fit(["a cat"]).explain("cat a cat")
    [('cat', 4.0), ('a', 1.0)]
    """

    #: The class of what `learn` returns.
    state_class: ClassVar[type[State]] = State
    #: Whether the `Counts` of some texts serve as well as the texts. A subclass that reads texts in its own
    #: way is taken to need them, unless it sets this.
    takes_counts: ClassVar[bool] = False
    #: Whether it learns from labels.
    needs_labels: ClassVar[bool] = False

    #: False where a subclass has changed a step that `learn_transform` would bypass.
    _reads_once: ClassVar[bool] = True
    #: Whether `learn_parts` gives what `fit` would.
    _learns_in_parts: ClassVar[bool] = False
    _output = "default"

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        min_df: Any = 1,
        max_df: Any = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.analyzer = analyzer
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.n_jobs = n_jobs

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "takes_counts" not in vars(cls) and _READING_METHODS & vars(cls).keys():
            cls.takes_counts = False
            cls._reads_once = "learn_transform" in vars(cls)
        if {"fit", "transform"} & vars(cls).keys():
            cls._reads_once = False
        if {"fit", "learn", "learn_parts"} & vars(cls).keys():
            cls._learns_in_parts = "learn_parts" in vars(cls)

    @property
    def vocabulary(self) -> Iterable[str] | None:
        return vars(self)["vocabulary"]  # type: ignore[no-any-return]

    @vocabulary.setter
    def vocabulary(self, terms: Iterable[str] | None) -> None:
        # Each fit reads it, and so do save, clone and pickle. A generator or a dict's keys would not last.
        vars(self)["vocabulary"] = list(terms) if isinstance(terms, Iterator | MappingView) else terms

    # What a subclass writes.

    @abstractmethod
    def learn(self, texts: Input, labels: Any) -> Learned:
        """Return what the texts teach, and change nothing. A generator can be read only once."""

    @abstractmethod
    def vectorize(self, state: Learned, texts: Input) -> Vectors:
        """A row for each text, as a CSR array or a NumPy array. No row may depend on the other texts."""

    def learn_transform(self, texts: Input, labels: Any) -> tuple[Learned, Vectors]:
        """`learn`, and the vectors of the same texts. Override it to read them only once."""
        state = self.learn(texts := rereadable(texts), labels)
        return state, self.vectorize(state, texts)

    def learn_parts(self, texts: Parts[Input], labels: Parts[Any] | None) -> Learned:
        """`learn`, as rounds of map and merge. Write it for `termspace.dask.fit`. One round can read the texts."""
        raise NotImplementedError

    def check_options(self) -> None:
        """Refuse a bad option before any work is done. An override calls this one too."""
        if self._pruning().vocabulary is not None:
            fixed_terms(self.vocabulary)
        thread_count(self.n_jobs)

    # What a subclass may call.

    def analyzer_for(self, texts: Input) -> Analyzer:
        """The analyzer that fitting on these texts would use."""
        if self.analyzer is None and isinstance(texts, Counts | Tokens):
            return texts.analyzer  # type: ignore[no-any-return]
        return self._as_analyzer("analyzer", self.analyzer)

    def in_parts(self, texts: Input) -> Parts[Input]:
        """The texts as `learn_parts` takes them, each part small enough for memory."""
        return in_parts(texts, self.n_jobs)

    def learn_vocabulary(self, texts: Input) -> Vocabulary:
        """The terms of these texts that the options keep."""
        counter = self._counter(texts)
        counted = counter.count_to_fit(texts, keep_rows=False)
        return self._choose(counter.analyzer, counted.totals)[0]

    # What users call.

    @takes_x_and_y
    def fit(self, texts: Input, labels: Any = None) -> Self:
        """Learn from the texts, and forget any earlier ones. If it fails, the model is as it was."""
        if not self.frozen:
            self.check_options()
            self._state = self.learn(texts, labels)
        return self

    def fit_parts(self, texts: Parts[Input], labels: Parts[Any] | None = None) -> Self:
        """`fit`, on parts of the texts and of their labels, wherever those are."""
        if self.frozen:
            return self
        if not self._learns_in_parts:
            raise TypeError(
                f"{type(self).__name__} cannot learn from texts in parts, since it has no learn_parts of its own. "
                "Fit it on one machine, perhaps on a sample. Any fitted model transforms on a cluster."
            )
        self.check_options()
        # A round may take the model along, and what it learned before need not travel.
        self._state = self.with_state(None).learn_parts(texts, labels)
        return self

    @takes_x_and_y
    def transform(self, texts: Input) -> Vectors:
        """One row for each text, in order."""
        state = self._fitted()
        return self._as_output(self.vectorize(state, texts), state, texts)

    @takes_x_and_y
    def fit_transform(self, texts: Input, labels: Any = None) -> Vectors:
        """`fit` and `transform`, reading the texts once where the model can."""
        if self.frozen or not self._reads_once:
            return self.fit(texts := rereadable(texts), labels).transform(texts)
        self.check_options()
        state, vectors = self.learn_transform(texts, labels)
        output = self._as_output(vectors, state, texts)
        self._state = state
        return output

    def transform_blocks(self, texts: Input, then: Callable[[Vectors], Any] | None = None) -> Iterator[Any]:
        """`transform` in bounded memory: yield the vectors a block of rows at a time, or `then` of each."""
        model = self.snapshot()
        parts = [texts] if isinstance(texts, Counts | Tokens) else map(Strings.to_list, batches(texts))
        return map(then or (lambda block: block), map(model.transform, parts))

    def snapshot(self) -> Self:
        """A copy that returns plain arrays, and that no later change to this model reaches. It costs nothing."""
        model = copy.copy(self)
        model._output = "default"
        return model

    def explain(self, text: str, n: int = 10) -> Explanation:
        """The heaviest columns of a text's vector, as (name, weight)."""
        model = self.snapshot()
        vector: Any = model.transform(one_text(text))
        if issparse(vector):
            vector.sort_indices()
        columns = vector.indices[vector.data != 0] if issparse(vector) else np.flatnonzero(vector)
        weights = vector.data[vector.data != 0] if issparse(vector) else vector[0, columns]
        top = heaviest(weights, n)
        return list(zip(model.state_.names(columns[top]), weights[top].tolist(), strict=True))

    def similarity(self, texts: Input, others: Input | None = None) -> Floats:
        """The cosine between each of `texts` and each of `others`, or of `texts` again. For small sets."""
        model = self.snapshot()
        left = unit_rows(model.transform(texts))
        right = left if others is None else unit_rows(model.transform(others))
        if left.shape[0] * right.shape[0] > MOST_PAIRS:
            raise ValueError(
                f"{left.shape[0]:,} × {right.shape[0]:,} cosines are more than the limit of {MOST_PAIRS:,}. "
                "For large sets use similarity_histogram, or the neighbors of an Index."
            )
        cosines = np.empty((left.shape[0], right.shape[0]), np.float32)
        columns, step = right.T.tocsr() if issparse(right) else right.T, 2**22 // max(right.shape[0], 1) + 1
        for first in range(0, len(cosines), step):
            block = left[first : first + step] @ columns
            np.clip(block.toarray() if issparse(block) else block, -1, 1, out=cosines[first : first + step])
        return cosines

    def similarity_histogram(self, texts: Input, bins: int = 50) -> tuple[Int64s, Doubles]:
        """The counts and edges, as from `numpy.histogram`, of the cosines of all pairs of texts.

        The bins run from 0 to 1, or from -1 if a vector has a negative value. Memory follows the number of
        texts, and time the number of pairs.
        """
        from termspace.engine.search.histogram import cosine_histogram

        if check_whole("bins", bins) > MOST_BINS:
            raise OptionError(Option("bins"), f" must be at most {MOST_BINS:,}; got {bins:,}.")
        vectors: Any = self.snapshot().transform(texts)
        lowest = -1 if (vectors.data if issparse(vectors) else vectors).min(initial=0) < 0 else 0
        return cosine_histogram(vectors, bins, lowest, self.n_jobs), np.linspace(lowest, 1, bins + 1)

    def to_frame(self, texts: Input, *, index: Iterable[Any] | None = None) -> Any:
        """`transform` as a small pandas table. Rows are named by `index`, their ids, or their first words."""
        model = self.snapshot()
        if isinstance(texts, Counts | Tokens):
            return table(lambda: model.transform(texts), len(texts), model.get_feature_names_out(), index)
        return table_of_texts(model.transform, texts, model.get_feature_names_out(), index)

    def coverage(self, texts: Input) -> Floats:
        """The share of each text's terms, repeats included, that the model knows; 0 for a text with none."""
        return self.vocabulary_.coverage(texts, self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The name of each column of `transform`."""
        state = self._fitted()
        return np.array(state.names(np.arange(state.width)), dtype=object)

    def set_output(self, *, transform: Literal["default", "pandas", "polars"] | None = None) -> Self:
        """Have a dense model return a pandas or Polars frame, as scikit-learn's transformers do."""
        check_choice("transform", transform, (None, "default", "pandas", "polars"))
        self._output = transform or self._output
        return self

    @property
    def state_(self) -> Learned:
        """All that the model has learned."""
        return self._fitted()

    @property
    def frozen(self) -> bool:
        """Whether its weights came ready-made. Then `fit` leaves them as they are."""
        return getattr(self._state, "frozen", False)

    @property
    def vocabulary_(self) -> Vocabulary:
        """A read-only mapping from each of `terms_` to its position."""
        return self._fitted().vocabulary

    @property
    def analyzer_(self) -> Analyzer:
        """The analyzer that the model was fitted with."""
        return self.vocabulary_.analyzer

    @property
    def terms_(self) -> list[str]:
        """The terms that the model knows: in code point order, or in that of a fixed vocabulary."""
        return self.vocabulary_.terms

    def with_state(self, state: Learned | None) -> Self:
        """A copy of this model that has learned `state`, or nothing."""
        model = copy.copy(self)
        model._state = state
        return model

    def __sklearn_clone__(self) -> Self:
        clone = copy.copy(self) if self.frozen else super().__sklearn_clone__()
        clone._output = self._output
        return clone

    def _counter(self, texts: Input) -> TermCounter:
        return TermCounter(self.analyzer_for(texts), self.n_jobs, may_be_empty=self.vocabulary is not None)

    def _counter_after(self, state: Any, texts: Input) -> TermCounter:
        """For `partial_fit`: one with the analyzer and the stems of the earlier texts."""
        if state is None:
            return self._counter(texts)
        earlier = state.earlier(self.vocabulary)
        return TermCounter(earlier.analyzer, self.n_jobs, earlier.totals.lexicon)

    def _count(self, texts: Input) -> tuple[Analyzer, CountedBatches]:
        counter = self._counter(texts)
        return counter.analyzer, counter.count_to_fit(texts)

    def _count_parts(self, texts: Parts[Input]) -> CountedParts:
        return CountedParts.of(texts, self._counter)

    def _pruning(self) -> Pruning:
        return Pruning(self.min_df, self.max_df, self.max_features, self.vocabulary)

    def _choose(self, analyzer: Analyzer, totals: Totals) -> tuple[Vocabulary, Ids | None]:
        """The terms that the options keep, and the column of each counted one, as `Pruning.apply` gives it."""
        kept, columns = self._pruning().apply(totals)
        if self.vocabulary is not None:
            check_entries(analyzer, kept.terms[kept.df == 0].to_list(), len(kept))
        return Vocabulary(analyzer, kept, pruned=columns is not None), columns

    def _as_output(self, vectors: Vectors, state: Learned, texts: Any) -> Vectors:
        if self._output == "default":
            return vectors
        names = state.names(np.arange(state.width))
        return as_frame(self._output, vectors, names, texts, type(self).__name__)  # type: ignore[no-any-return]

    def _overview(self) -> Sequence[tuple[str, str]]:
        from termspace.text.function_words import function_word_terms

        state = self._fitted()
        totals = state.vocabulary.totals
        telling = (totals.kinds >= 0) & ~function_word_terms(state.vocabulary.analyzer, totals)
        rows = [
            ("size", f"{totals.n_texts:,} texts, {len(totals):,} terms, {state.width:,} columns"),
            ("top terms", ", ".join(state.vocabulary.names(heaviest(totals.df * telling, 12)))),
        ]
        tops = list(self.top_terms(8).items())[:20] if hasattr(self, "top_terms") else []
        return rows + [(str(name), ", ".join(term for term, _ in top)) for name, top in tops]

    def _saved(self) -> dict[str, Any]:
        params = self._saved_params()
        if params.get("vocabulary") is not None:
            params["vocabulary"] = fixed_terms(params["vocabulary"])
        state = self._state and self._fitted()
        return {"params": params, "state": state and state.to_tree(), "frozen": bool(state and state.frozen)}

    def _restore(self, tree: Any, frozen: bool) -> None:
        self._state = replace(self.state_class.from_tree(tree), frozen=frozen)  # type: ignore[assignment]
