"""What LDA has learned: its topics, their names, and their place in a file."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.lda.learning import TopicCounts
from termspace.engine.lda.shares import topic_shares
from termspace.models.base.reading import Input
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.topics.naming import CANDIDATES, TERMS_IN_A_NAME, Naming
from termspace.models.topics.topical import TopicTable
from termspace.support.arrays import Flags, Floats, Int64s
from termspace.support.checks import check_whole
from termspace.support.ranking import Explanation, heaviest
from termspace.support.sharing import cached_property
from termspace.text.function_words import negation_terms
from termspace.text.wording import commonest_words


@dataclass(frozen=True, eq=False, repr=False)
class Topics(TopicTable):
    """`table` has each topic's probability for each term."""

    sampled: TopicCounts
    n_iter: int
    converged: bool
    naming: Naming

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        sampled: TopicCounts,
        n_iter: int,
        converged: bool,
        naming: Naming | None = None,
    ) -> Self:
        return cls(
            vocabulary,
            sampled.probabilities(),
            sampled,
            n_iter,
            converged,
            naming or Naming.untouched(len(sampled.alpha)),
        )

    def leaders(self, n: int) -> list[Int64s]:
        """The likeliest of the terms that each topic holds, less the negations, which name nothing."""
        most = check_whole("n", n, least=0) + int(self.is_negation.sum())
        tops = (heaviest(weights, most) for weights in self.table.T)
        return [
            terms[(self.sampled.counts[terms, topic] > 0) & ~self.is_negation[terms]][:n]
            for topic, terms in enumerate(tops)
        ]

    def top_terms(self, n: int) -> list[Explanation]:
        tops = (self.named(terms, self.table[:, topic]) for topic, terms in enumerate(self.leaders(n)))
        return [[(self.naming.written(term), weight) for term, weight in top] for top in tops]

    @cached_property
    def theme_names(self) -> list[str]:
        return self.naming.names([list(dict(top)) for top in self.top_terms(CANDIDATES)])

    def names(self, columns: Int64s) -> list[str]:
        tops = self.top_terms(TERMS_IN_A_NAME)
        return [self.naming.given[c] or "_".join([str(c), *dict(tops[c])]) for c in columns]

    def worded(self, texts: Input, n_jobs: int | None) -> Self:
        """One that shows each stem as the commonest word of these texts that has it."""
        analyzer = self.vocabulary.analyzer
        is_stemmed = analyzer.reduce not in (None, "lemma") and analyzer.words
        if self.naming.words or not is_stemmed or not isinstance(texts, list):
            return self
        words = commonest_words(analyzer, texts, n_jobs)
        known = {stem for term in self.vocabulary.terms for stem in term.split(" ")}
        return self.renamed(replace(self.naming, words={s: words[s] for s in sorted(known & words.keys())}))

    def renamed(self, naming: Naming) -> Self:
        return replace(self, naming=naming)

    def merged(self, groups: Int64s) -> Self:
        counts = np.zeros((len(self.table), groups.max() + 1), np.float32)
        np.add.at(counts.T, groups, self.sampled.counts.T)
        sampled = TopicCounts(
            counts, np.bincount(groups, self.sampled.alpha).astype(np.float64), self.sampled.eta
        )
        merged = self.of(self.vocabulary, sampled, self.n_iter, self.converged, self.naming.merged(groups))
        return replace(merged, seen=self.seen, complete=self.complete)

    @cached_property
    def is_negation(self) -> Flags:
        return negation_terms(self.vocabulary.analyzer, self.vocabulary.totals)

    def shares(self, counts: csr_array, n_jobs: int | None) -> Floats:
        return topic_shares(counts, self.table, self.sampled.alpha, n_jobs)

    def to_tree(self) -> dict[str, Any]:
        return {
            "vocabulary": self.vocabulary.to_state(),
            "topics": self.sampled._asdict(),
            "whole": self.complete,
            "n_iter": self.n_iter,
            "converged": self.converged,
            "naming": self.naming.to_tree(),
        }

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        vocabulary, sampled = Vocabulary.from_state(tree["vocabulary"]), TopicCounts(**tree["topics"])
        if sampled.counts.shape != (len(vocabulary), *sampled.alpha.shape) or sampled.alpha.ndim != 1:
            raise ValueError("its terms, topics and priors differ in number")
        naming = Naming.from_tree(tree["naming"], len(sampled.alpha)) if "naming" in tree else None
        return replace(
            cls.of(vocabulary, sampled, tree["n_iter"], tree["converged"], naming), complete=tree["whole"]
        )
