"""Models that learn from sums over the texts.

The sums of two parts add up exactly. Threads, `partial_fit`, files larger than memory and clusters are all that
one addition.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from tempfile import TemporaryFile
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches, Observer
from termspace.counts.lexicon import Lexicon
from termspace.counts.spilling import Spill
from termspace.engine.runtime.threads import thread_count
from termspace.engine.sparse.weighting import Weighting
from termspace.engine.strings.table import StringTable
from termspace.models.base.estimator import takes_x_and_y
from termspace.models.base.model import Model, Vectors
from termspace.models.base.reading import Input, TermCounter, is_analyzed
from termspace.models.base.state import State, Sums
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.arrays import Doubles, Ids, Int64s, unwritable
from termspace.support.checks import check_bytes
from termspace.support.errors import NotFittedError, Option, OptionError
from termspace.support.parts import Parts
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Batches, batches

#: Hash tables take three times the room of sorted totals, so past this size they are emptied into those.
_TABLE_BYTES = 160 << 20
#: What a thread needs whatever the vocabulary, and how much more than their size its tables take at the peak.
_THREAD_BYTES, _PEAK_RATIO = 64 << 20, 5
LEAST_MEMORY = 200 * 10**6


@dataclass(frozen=True, eq=False, repr=False)
class TermWeights(State):
    """How to weigh the counts of a text. None leaves them as they are."""

    weighting: Weighting | None

    @property
    def idf(self) -> Doubles:
        assert self.weighting is not None
        return unwritable(self.weighting.idf)  # type: ignore[no-any-return]

    def vectors(self, weights: csr_array) -> Any:
        """From the weights of some texts' terms to the texts' vectors."""
        return weights

    def to_tree(self) -> dict[str, Any]:
        weights = self.weighting and vars(self.weighting)
        return {"vocabulary": self.vocabulary.to_state(), "weighting": weights, "whole": self.complete}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        vocabulary = Vocabulary.from_state(tree["vocabulary"])
        weighting = None if tree["weighting"] is None else Weighting(**tree["weighting"])
        vocabulary.check_weighting(weighting)
        return cls(vocabulary, weighting, complete=tree["whole"])


Weights = TypeVar("Weights", bound=TermWeights)


class _Waiting(NamedTuple):
    """Batches that leave no term yet, as when they are too few for `min_df`. More may come."""

    seen: Sums
    reason: str

    def earlier(self, fixed: object) -> Sums:
        return self.seen


class Summer:
    """Makes the sums of each chunk of one stream of texts."""

    def observer(self) -> Observer | None:
        """What watches the counts of the next chunk."""
        return None

    def sums(self, analyzer: Analyzer, counted: CountedBatches) -> Sums:
        return Sums(analyzer, counted.totals)

    def close(self, n_texts: int) -> None:
        """The stream has ended."""


class StreamingModel(Model[Vectors, Weights], Generic[Vectors, Weights]):
    """A model whose state follows from sums, and so can learn in steps, within a budget, or on a cluster.

    It takes the parameters of `Model`: analyzer, min_df, max_df, max_features, vocabulary and n_jobs. A subclass
    writes `weigh`.

    Examples
    --------
    >>> import termspace as ts
    >>> model = ts.TfIdf()
    >>> model.fit_sums(model.summarize(["a cat"]) + model.summarize(["a dog"])).n_texts_
    2
    """

    state_class: ClassVar[type[State]] = TermWeights
    takes_counts = True
    memory: int | str | None = None

    @abstractmethod
    def weigh(self, vocabulary: Vocabulary, sums: Any) -> Weights:
        """The state for the chosen terms and their sums."""

    def summarize(self, texts: Input, labels: Any = None) -> Sums:
        """The sums of some texts, even of none. They add up with `+`, and `fit_sums` takes their total."""
        self.check_options()
        return self._summarize(self._counter(texts), texts, labels)

    def fit_sums(self, sums: Sums) -> Self:
        """Become the model of the texts that have these sums."""
        if not self.frozen:
            self.check_options()
            self._state = self._state_of(sums)[0]
        return self

    @takes_x_and_y
    def partial_fit(self, texts: Input, labels: Any = None) -> Self:
        """Learn from more texts, with the result of one `fit` on all. Columns may be renumbered."""
        if self.frozen:
            return self
        self.check_options()
        if self.memory is not None:
            raise OptionError(
                "partial_fit must remember every term, so it cannot keep to ", Option("memory"), "."
            )
        more = self._summarize(self._counter_after(self._state, texts), texts, labels)

        def plus_more(state: Any) -> Any:
            before = state and state.earlier(self.vocabulary)
            seen = before + more if before else more
            try:
                return self._state_of(seen)[0]
            except ValueError as error:
                return _Waiting(seen, str(error))

        return self._update(plus_more)

    def learn(self, texts: Input, labels: Any) -> Weights:
        counter = self._counter(texts)
        if self.memory is None or is_analyzed(texts):
            return self._state_of(self._summarize(counter, texts, labels), counter)[0]
        return self._learn_within(check_bytes("memory", self.memory, LEAST_MEMORY), counter, texts, labels)

    def learn_parts(self, texts: Parts[Input], labels: Parts[Any] | None) -> Weights:
        if self.memory is not None:
            raise OptionError(
                "A cluster's workers hold every term, so they cannot keep to ", Option("memory"), "."
            )
        model = self.snapshot()
        model.n_jobs = texts.n_jobs
        if labels is None:
            return self._state_of(texts.total(model.summarize))[0]
        return self._state_of(texts.zip(labels).total(lambda pair: model.summarize(*pair)))[0]

    def learn_transform(self, texts: Input, labels: Any) -> tuple[Weights, Vectors]:
        if self.memory is not None:
            return super().learn_transform(texts, labels)
        counter, summer = self._counter(texts), self._summer(texts, labels)
        counted = counter.count_to_fit(texts, observer=summer.observer())
        summer.close(counted.totals.n_texts)
        state, columns = self._state_of(summer.sums(counter.analyzer, counted))
        weights = counted.matrix(columns, len(state.vocabulary), state.weighting, self.n_jobs, last_use=True)
        return state, state.vectors(weights)

    def vectorize(self, state: Weights, texts: Input) -> Vectors:
        return state.vocabulary.matrix(texts, state.weighting, self.n_jobs)  # type: ignore[no-any-return]

    def transform_blocks(self, texts: Input, then: Callable[[Vectors], Any] | None = None) -> Iterator[Any]:
        if not self.takes_counts:
            return super().transform_blocks(texts, then)
        state = self._fitted()
        finish = state.vectors if then is None else lambda weights: then(state.vectors(weights))
        return state.vocabulary.map(finish, texts, state.weighting, self.n_jobs)

    @property
    def is_fitted(self) -> bool:
        return isinstance(self._state, State)

    @property
    def n_texts_(self) -> int:
        """The number of texts that the model has learned from."""
        return self.vocabulary_.totals.n_texts

    @property
    def document_frequency_(self) -> Int64s:
        """For each of `terms_`, the number of those texts that hold it."""
        return unwritable(self.vocabulary_.totals.df)  # type: ignore[no-any-return]

    def _fitted(self) -> Weights:
        if isinstance(state := super()._fitted(), _Waiting):
            raise NotFittedError(state.reason)
        return state

    def _summer(self, texts: Input, labels: Any) -> Summer:
        return Summer()

    def _state_of(self, seen: Sums, counter: TermCounter | None = None) -> tuple[Weights, Ids | None]:
        """The state for these sums, and the column of each of their terms."""
        fixed = self.vocabulary is not None
        (counter or TermCounter(seen.analyzer, 1, may_be_empty=fixed)).check_has_terms(seen.totals)
        vocabulary, columns = self._choose(seen.analyzer, seen.totals)
        state = self.weigh(vocabulary, seen.with_terms(vocabulary.totals, columns))
        return replace(state, seen=seen, complete=columns is None), columns

    def _summarize(self, counter: TermCounter, texts: Input, labels: Any) -> Sums:
        parts: list[Sums] = []
        for sums in self._chunks(counter, texts, labels, _TABLE_BYTES):
            # Merge sums of similar size, so that each term is copied O(log n) times.
            while parts and len(parts[-1].totals) < 2 * len(sums.totals):
                sums = parts.pop() + sums
            parts.append(sums)
        return reduce(add, reversed(parts))

    def _chunks(self, counter: TermCounter, texts: Input, labels: Any, most_bytes: int) -> Iterator[Sums]:
        """Count until the tables have `most_bytes`, give their sums, and go on with new tables."""
        summer, n_texts, more = self._summer(texts, labels), 0, True
        if not is_analyzed(texts):
            texts = Batches(batches(texts))  # type: ignore[arg-type]
        while more:
            counted = counter.count(texts, keep_rows=False, observer=summer.observer(), most_bytes=most_bytes)
            n_texts, more = n_texts + counted.totals.n_texts, counted.stopped_early
            if more:
                counter = replace(counter, lexicon=counter.lexicon.merge(counted.totals.lexicon))
            else:
                summer.close(n_texts)
            sums = [summer.sums(counter.analyzer, counted)]
            del counted
            yield sums.pop()  # Nothing of it stays here while the next chunk is counted.

    def _learn_within(self, budget: int, counter: TermCounter, texts: Input, labels: Any) -> Weights:
        """Put each chunk on disk, choose the terms from all of them, then add up those terms alone."""
        n_jobs = min(thread_count(self.n_jobs), budget // 2 // _THREAD_BYTES)
        most_bytes = (budget - n_jobs * _THREAD_BYTES) // _PEAK_RATIO
        with TemporaryFile() as file:
            spill, places, n_texts, lexicon = Spill(file), [], 0, Lexicon()
            for sums in self._chunks(replace(counter, n_jobs=n_jobs), texts, labels, most_bytes):
                n_texts, lexicon = n_texts + sums.totals.n_texts, lexicon.merge(sums.totals.lexicon)
                spill.add(sums.totals)
                places.append(spill.put(replace(sums, analyzer=None)))  # type: ignore[arg-type]
                del sums
            kept, pruned = self._pruning().choose(spill.terms(), n_texts, budget // _PEAK_RATIO)
            kept, table = replace(kept, n_texts=n_texts, lexicon=lexicon), StringTable.of(kept.terms)
            parts = (part.with_terms(kept, table.find(part.totals.terms)) for part in map(spill.get, places))
            known = reduce(lambda total, part: total.add_beside_totals(part), parts)
        state = self._state_of(replace(known, analyzer=counter.analyzer), counter)[0]
        if not pruned:
            return state
        vocabulary = Vocabulary(counter.analyzer, state.vocabulary.totals, pruned=True)
        return replace(state, vocabulary=vocabulary, seen=None, complete=False)
