"""Whatever a model is given, as counts: texts, `Tokens` or `Counts`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from termspace.counts.counting import CountedBatches, Observer, count_all
from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon
from termspace.counts.totals import Totals
from termspace.text.analyzer import Analyzer
from termspace.text.diagnosis import Sample, no_terms_error
from termspace.text.inputs import Texts, batches, is_missing
from termspace.text.tokens import Tokens

Input = Texts | Tokens | Counts


def one_text(text: Any) -> list[Any]:
    if not isinstance(text, str) and not is_missing(text):
        raise TypeError(f"Expected one text, got {type(text).__name__}.")
    return [text]


def is_analyzed(texts: Input) -> bool:
    """Whether an analyzer has read the texts already."""
    return isinstance(texts, Counts | Tokens)


def rereadable(texts: Input) -> Input:
    return list(texts) if isinstance(texts, Iterator) else texts


@dataclass(frozen=True)
class TermCounter:
    """Counts every term of some texts, with the stems that a `lexicon` of earlier ones has."""

    analyzer: Analyzer
    n_jobs: int | None
    lexicon: Lexicon = field(default_factory=Lexicon)
    #: Whether texts without any term can be fitted on, as under a fixed vocabulary.
    may_be_empty: bool = False
    sample: Sample = field(default_factory=Sample)

    def count(
        self,
        texts: Input,
        *,
        keep_rows: bool = True,
        observer: Observer | None = None,
        most_bytes: int | None = None,
    ) -> CountedBatches:
        """As `count_all`."""
        if isinstance(texts, Tokens):  # They are in memory already, so `most_bytes` would save nothing.
            ready = self.analyzer.batches(texts)
            counted = count_all(
                self.analyzer.rules, ready, self.n_jobs, keep_rows=keep_rows, observer=observer
            )
            return replace(counted, totals=replace(counted.totals, lexicon=texts.lexicon))
        if not isinstance(texts, Counts):
            rules = self.analyzer.rules
            return count_all(
                rules,
                map(rules.prepare, self.sample.watch(batches(texts))),
                self.n_jobs,
                keep_rows=keep_rows,
                lexicon=self.lexicon,
                observer=observer,
                most_bytes=most_bytes,
            )
        if texts.analyzer != self.analyzer:
            raise ValueError(
                f"These Counts were made by {texts.analyzer!r}, but the model uses {self.analyzer!r}. "
                "Count with the model's analyzer, or give the model none."
            )
        counted = texts.batches()
        for block in counted.blocks if observer else ():
            observer(block.height)(None, block)  # type: ignore[misc]
        return counted

    def counts(self, texts: Input) -> Counts:
        counted = self.count(texts)
        matrix = counted.matrix(None, len(counted.totals), None, self.n_jobs, last_use=True)
        return Counts(self.analyzer, counted.totals, matrix)

    def count_to_fit(self, texts: Input, **options: Any) -> CountedBatches:
        """`count`, but it is an error if there is no term."""
        counted = self.count(texts, **options)
        self.check_has_terms(counted.totals)
        return counted

    def check_has_terms(self, totals: Totals) -> None:
        if not totals.n_texts or not (len(totals) or self.may_be_empty):
            raise no_terms_error(self.analyzer, totals.n_texts, self.sample.texts())
