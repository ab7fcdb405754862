"""Models that learn from sums over the texts.

The summaries of two parts add up exactly. Threads, `partial_fit`, files larger than memory and clusters are
all that one sum.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from tempfile import TemporaryFile
from typing import Any, Generic, Self, TypeVar

import numpy as np

from termspace.counts.counting import CountedBatches, Observer
from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon
from termspace.counts.spilling import Spill
from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import thread_count
from termspace.engine.strings.ordering import sorted_order
from termspace.engine.strings.table import StringTable
from termspace.models.base.model import Input, Model, Vectors
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.arrays import Ids
from termspace.support.checks import check_bytes
from termspace.text.analyzer import Analyzer
from termspace.text.diagnosis import Sample
from termspace.text.inputs import Batches, batches

#: Hash tables take three times the room of sorted totals, so past this size they are emptied into those.
_TABLE_BYTES = 160 << 20
#: What a thread needs whatever the vocabulary, and how much more than their size its tables take at the peak.
_THREAD_BYTES, _PEAK_RATIO = 64 << 20, 5
LEAST_MEMORY = 200 * 10**6


@dataclass(frozen=True, eq=False)
class Summary:
    """All that a model needs to know of some texts."""

    analyzer: Analyzer
    totals: Totals

    def __add__(self, other: Self) -> Self:
        return replace(self, totals=self.totals + other.totals)

    def with_terms(self, totals: Totals, places: Ids | None) -> Self:
        """Term i becomes term `places[i]` of `totals` (-1: left out; None: i)."""
        return replace(self, totals=totals)

    def add_sums(self, other: Self) -> Self:
        """Add what a subclass sums beside the totals, from a summary with the same terms."""
        return self


Sums = TypeVar("Sums", bound=Summary)


class Summarizer(Generic[Sums]):
    """Makes the summary of each stretch of one stream of texts."""

    def observer(self) -> Observer | None:
        """What watches the counts of the next stretch."""
        return None

    def summary(self, analyzer: Analyzer, counted: CountedBatches) -> Sums:
        return Summary(analyzer, counted.totals)  # type: ignore[return-value]

    def close(self, n_texts: int) -> None:
        """The stream has ended."""


class StreamingModel(Model[Vectors], Generic[Vectors, Sums]):
    """A subclass says what it sums (`_summarizer`) and what it makes of the sums (`_set_weights`)."""

    memory: int | str | None
    #: The unpruned summary of all the texts so far. A pruned model lacks it after loading, or a budget.
    _seen: Sums | None = None
    #: Whether the chosen terms' summary is enough to go on learning from.
    _whole = False

    @abstractmethod
    def _summarizer(self, texts: Input, y: Any) -> Summarizer[Sums]:
        """Check the options too, so that bad ones show before the work."""

    @abstractmethod
    def _set_weights(self, known: Sums) -> None:
        """Work out the weights from the summary of the chosen terms."""

    @abstractmethod
    def _vectors_of(self, counted: CountedBatches, columns: Ids | None) -> Vectors: ...

    def partial_fit(self, texts: Input, y: Any = None) -> Self:
        """Learn from more texts, with the result of one `fit` on all. Columns may be renumbered."""
        if self.frozen:
            return self
        if self.memory is not None:
            raise ValueError("partial_fit must remember every term, so it cannot keep to memory. Use fit.")
        if self._seen is None and self._vocabulary is not None:
            raise ValueError(
                "This model cannot learn more: it was pruned (by min_df, max_df or max_features), and no "
                "longer holds the totals of the terms that it dropped. Fit it again on all the texts."
            )
        more = self._summarize(texts, y, self._seen)
        # Terms are chosen at the first use: an early batch may be too small for min_df, and is still kept.
        self._seen, self._vocabulary = more if self._seen is None else self._seen + more, None
        return self

    @property
    def vocabulary_(self) -> Vocabulary:
        if self._vocabulary is None and self._seen is not None:
            self._learn(self._seen)
        return super().vocabulary_

    def _fit(self, texts: Input, y: Any, *, transform: bool) -> Vectors | None:
        if transform and self.memory is None:
            summarizer = self._summarizer(texts, y)
            analyzer, counted = self._count(texts, observer=summarizer.observer())
            summarizer.close(counted.totals.n_texts)
            return self._vectors_of(counted, self._learn(summarizer.summary(analyzer, counted)))
        if transform and isinstance(texts, Iterator):
            texts = list(texts)  # They are read twice, and take less room than their vectors.
        sample = Sample()
        if self.memory is None or isinstance(texts, Counts):
            self._learn(self._summarize(texts, y, sample=sample), sample)
        else:
            self._fit_within(check_bytes("memory", self.memory, LEAST_MEMORY), texts, y, sample)
        return self._transform(texts) if transform else None

    def _summarize(
        self, texts: Input, y: Any, earlier: Sums | None = None, sample: Sample | None = None
    ) -> Sums:
        """The summary of some texts, even of none, by the analyzer and the stems of `earlier` ones."""
        sums: list[Sums] = []
        for summary in self._chunks(texts, y, earlier, sample, _TABLE_BYTES, self.n_jobs):
            # Like is added to like, so that a long stream does not copy all its terms for each stretch.
            while sums and len(sums[-1].totals) < 2 * len(summary.totals):
                summary = sums.pop() + summary
            sums.append(summary)
        return reduce(add, reversed(sums))

    def _chunks(
        self,
        texts: Input,
        y: Any,
        earlier: Sums | None,
        sample: Sample | None,
        most_bytes: int,
        n_jobs: int | None,
    ) -> Iterator[Sums]:
        """Count until the tables have `most_bytes`, give their summary, and go on with new tables."""
        summarizer, n_texts, more = self._summarizer(texts, y), 0, True
        analyzer, lexicon = (earlier.analyzer, earlier.totals.lexicon) if earlier else (None, Lexicon())
        if not isinstance(texts, Counts):
            texts = Batches(sample.watch(batches(texts)) if sample else batches(texts))
        while more:
            analyzer, counted = self._count_more(
                texts,
                analyzer,
                lexicon,
                keep_rows=False,
                observer=summarizer.observer(),
                most_bytes=most_bytes,
                n_jobs=n_jobs,
            )
            n_texts, more = n_texts + counted.totals.n_texts, counted.stopped_early
            if more:
                lexicon = lexicon.merge(counted.totals.lexicon)
            else:
                summarizer.close(n_texts)
            summaries = [summarizer.summary(analyzer, counted)]
            del counted
            yield summaries.pop()  # Nothing of it stays here while the next stretch is counted.

    def _fit_within(self, budget: int, texts: Input, y: Any, sample: Sample) -> None:
        """Put each stretch on disk, choose the terms from all of them, then add up those terms alone."""
        n_jobs = min(thread_count(self.n_jobs), budget // 2 // _THREAD_BYTES)
        most_bytes = (budget - n_jobs * _THREAD_BYTES) // _PEAK_RATIO
        with TemporaryFile() as file:
            spill, places, n_texts, lexicon = Spill(file), [], 0, Lexicon()
            for summary in self._chunks(texts, y, None, sample, most_bytes, n_jobs):
                analyzer, n_texts = summary.analyzer, n_texts + summary.totals.n_texts
                lexicon = lexicon.merge(summary.totals.lexicon)
                spill.add(summary.totals)
                places.append(spill.put(replace(summary, analyzer=None)))  # type: ignore[arg-type]
                del summary
            kept, pruned = self._pruning().choose(spill.terms(), n_texts, budget // _PEAK_RATIO)
            kept, table = replace(kept, n_texts=n_texts, lexicon=lexicon), StringTable.of(kept.terms)
            parts = (part.with_terms(kept, table.find(part.totals.terms)) for part in map(spill.get, places))
            known = reduce(lambda total, part: total.add_sums(part), parts)
        self._learn(replace(known, analyzer=analyzer), sample)
        if pruned:
            self._seen, self._whole = None, False

    def _learn(self, seen: Sums, sample: Sample | None = None) -> Ids | None:
        """Become the model of this summary. Return the column of each of its terms, as `Pruning` does."""
        self._check_has_terms(seen.analyzer, seen.totals, sample)
        kept, columns = self._pruning().apply(seen.totals)
        self._set_weights(seen.with_terms(kept, columns))
        self._seen, self._vocabulary = seen, Vocabulary(seen.analyzer, kept)
        self._whole = columns is None or self.vocabulary is not None
        return columns

    def _has_state(self) -> bool:
        return self._seen is not None or self._vocabulary is not None

    def _saved_params(self) -> dict[str, Any]:
        return {name: value for name, value in super()._saved_params().items() if name != "memory"}

    def _resume(self, known: Sums, whole: bool) -> None:
        """Take back the summary of the chosen terms."""
        self._vocabulary = Vocabulary(known.analyzer, known.totals)
        if whole and self.vocabulary is not None:
            order = sorted_order(known.totals.terms)
            known = known.with_terms(known.totals.take(order), np.argsort(order).astype(np.int32))
        self._seen, self._whole = known if whole else None, whole
