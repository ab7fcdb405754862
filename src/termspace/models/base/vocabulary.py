"""The terms that a fitted model knows, and counting new texts with them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches, VocabularyCounter
from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon, Rewrites
from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import stream_threads
from termspace.engine.scan.forms import split_forms
from termspace.engine.sparse.counting import Block, assemble
from termspace.engine.sparse.weighting import Weighting
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.models.base.reading import Input, TermCounter
from termspace.support.arrays import Floats, Ids
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer

Result = TypeVar("Result")


class Vocabulary(Mapping[str, int]):
    """A read-only mapping from each of a model's terms to its position. It also counts them in new texts.

    Attributes
    ----------
    analyzer : Analyzer
    terms : list of str

    Examples
    --------
    >>> import termspace as ts
    >>> vocabulary = ts.TfIdf().fit(["a cat"]).vocabulary_
    >>> vocabulary["cat"], vocabulary.matrix(["cat, cat and dog"]).toarray().tolist()
    (1, [[0, 2]])
    """

    def __init__(self, analyzer: Analyzer, totals: Totals, *, pruned: bool = False) -> None:
        if not isinstance(analyzer, Analyzer):  # Every loaded model passes here.
            raise ValueError("it has no analyzer")
        self.analyzer = analyzer
        self.totals = totals
        #: Whether the table of stems may hold words whose terms were dropped.
        self.pruned = pruned

    def __len__(self) -> int:
        return len(self.totals)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __getitem__(self, term: str) -> int:
        return self._columns[term]

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} terms by {self.analyzer!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.analyzer, self.saved_totals())

    @cached_property
    def terms(self) -> list[str]:
        return self.totals.terms.to_list()

    def names(self, columns: np.ndarray) -> list[str]:
        """Some terms, without making strings of all the others."""
        return self.totals.terms[columns].to_list()

    def find(self, terms: Strings) -> Ids:
        """The column of each term, or -1."""
        return self._counter.table.find(terms)

    def matrix(
        self, texts: Input, weighting: Weighting | None = None, n_jobs: int | None = None
    ) -> csr_array:
        """The counts of the known terms, or their weights."""
        self.check_weighting(weighting)
        if not isinstance(texts, Counts):
            return self._counter.matrix(self.analyzer.batches(texts), weighting, n_jobs)
        counted = self._count_all(texts, n_jobs)
        return counted.matrix(self.find(counted.totals.terms), len(self), weighting, n_jobs)

    def map(
        self,
        then: Callable[[csr_array], Result],
        texts: Input,
        weighting: Weighting | None = None,
        n_jobs: int | None = None,
    ) -> Iterator[Result]:
        """Yield `then` of each part of `matrix`, in order. It runs on the threads, in bounded memory."""
        self.check_weighting(weighting)

        def finish(block: Block) -> Result:
            return then(assemble([block], len(self), weighting, lossless=block.columns is None))

        if not isinstance(texts, Counts):
            return self._counter.map(finish, self.analyzer.batches(texts), n_jobs)
        counted = self._count_all(texts, n_jobs)
        columns = self.find(counted.totals.terms)
        return stream_threads(finish, (block._replace(columns=columns) for block in counted.blocks), n_jobs)

    def coverage(self, texts: Input, n_jobs: int | None = None) -> Floats:
        """The share of each text's terms, repeats included, that are known; 0 for a text with none."""
        counted = self._count_all(texts, n_jobs)
        counts = counted.matrix(None, len(counted.totals), None, n_jobs)
        known = counts @ (self.find(counted.totals.terms) >= 0).astype(np.int64)
        return np.asarray(known / np.maximum(counts.sum(axis=1), 1), np.float32)

    def check_weighting(self, weighting: Weighting | None) -> None:
        idf = weighting.idf if weighting else None
        if idf is not None and (idf.shape != (len(self),) or idf.dtype != np.float64):
            raise ValueError("its terms and their weights differ in number")

    def saved_totals(self) -> Totals:
        """The totals, less each word in the table of stems that gave none of these terms."""
        lexicon, terms = self.totals.lexicon, self.totals.terms
        if not (self.pruned and lexicon.steps):
            return self.totals
        held = StringTable.of(terms)
        held.intern(split_forms(terms[self.totals.kinds > 1].compact())[0])
        one_word = self.analyzer.replace(
            words=(1, 1), chars=None, html=False, segment=False, tokenizer=lambda word: [word]
        )
        counter, steps = VocabularyCounter(one_word.rules, held, lexicon), {}
        for step, rewrites in lexicon.steps.items():
            words, results = rewrites.items()
            kept = np.diff(counter.matrix(one_word.batches(words.to_list()), None, 1).indptr) > 0
            steps[step] = Rewrites(words[kept], results[kept])
        return replace(self.totals, lexicon=Lexicon(steps))

    def to_state(self) -> dict[str, Any]:
        return {"analyzer": self.analyzer, "totals": self.saved_totals().to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(state["analyzer"], Totals.from_state(state["totals"]))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.totals.terms.to_list())}

    @cached_property
    def _counter(self) -> VocabularyCounter:
        counter = VocabularyCounter(self.analyzer.rules, self.totals.terms, self.totals.lexicon)
        if len(counter.table) != len(self):
            raise ValueError("The vocabulary holds a term twice.")
        return counter

    def _count_all(self, texts: Input, n_jobs: int | None) -> CountedBatches:
        return TermCounter(self.analyzer, n_jobs, self.totals.lexicon).count(texts)
