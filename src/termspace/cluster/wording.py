"""The words and phrases that set each cluster apart, as people wrote them."""

from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Any, Self

import numpy as np
import regex

from termspace.cluster.sample import FEW_TEXTS, Sample, totals_of
from termspace.counts.counts import Counts
from termspace.counts.totals import Totals
from termspace.engine.strings import Strings
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.classes.class_tfidf import ClassTfIdf, ClassWeights
from termspace.models.classes.class_totals import ONE, ClassTotals
from termspace.models.classes.labels import Label
from termspace.support.arrays import Doubles, Int64s
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import DEBRIS, negation_terms
from termspace.text.languages.scripts import UNSPACED_LETTER
from termspace.text.languages.stop_words import stop_list
from termspace.text.tokens import Tokens
from termspace.text.wording import as_written, roots_of

#: Each cluster keeps so many terms, of so many that are looked at.
_KEPT, _LOOKED_AT = 40, 150
#: A term gives way to a longer one that has this share of its weight in the cluster.
_PART = 0.5
#: Hashtags, words of two letters ("ah", "xd"), and English stop words in another language make poorer names
#: than words that are as common. So does what is left of an address.
_DEMOTED = 0.5
_POOR = regex.compile(r"#.*|[\p{Latin}\p{Cyrillic}\p{Greek}]{1,2}")
#: Terms are joined by a space even where nobody writes one.
_FALSE_SPACE = regex.compile(rf"(?<={UNSPACED_LETTER.pattern}) (?={UNSPACED_LETTER.pattern})|(?<=') ")
_PHRASE = regex.compile(r"[\w'·-]+(?: [\w'·-]+)+")


@dataclass(frozen=True, eq=False)
class Wording:
    """The `ClassTfIdf` sums of some terms in each cluster, and for each term the roots of its words."""

    sums: ClassTotals
    roots: list[str]

    @classmethod
    def learn(cls, texts: Any, labels: Int64s, width: int, sample: Sample, n_jobs: int | None) -> Self:
        """From distinct texts of the sample, and their clusters."""
        counts = _repeated_terms(texts, sample.vocabulary.analyzer, n_jobs)
        found = ClassTfIdf(n_jobs=n_jobs).fit(counts, labels).state_.by_class
        classes: list[Label] = list(range(width))
        sums = found.with_classes(classes, np.array(found.classes, np.int32))
        totals, ranked = sums.totals, [terms for terms, *_ in _ranked(sums, _LOOKED_AT)]
        seen = np.unique(np.concatenate(ranked))
        terms = dict(zip(seen.tolist(), totals.terms[seen].to_list(), strict=True))
        roots = _readable(terms, totals, counts.analyzer, sample)
        kept = np.unique(
            [t for own in ranked for t in [t for t in own.tolist() if t in roots][:_KEPT]]
        ).astype(int)
        places = np.full(len(totals), -1, np.int32)
        places[kept] = np.arange(len(kept))
        shown = Strings.of([_FALSE_SPACE.sub("", terms[term]) for term in kept.tolist()])
        few = Totals(shown, totals.n_texts, totals.df[kept], totals.counts[kept], totals.kinds[kept])
        return cls(
            replace(sums.with_terms(few, places), analyzer=Analyzer()), [roots[t] for t in kept.tolist()]
        )

    def merged(self, groups: Int64s) -> Self:
        return replace(
            self, sums=self.sums.with_classes(list(range(groups.max() + 1)), groups.astype(np.int32))
        )

    def top_terms(self, n: int) -> list[Explanation]:
        """No term repeats another: of those that do, the first stands, or the phrase that it is mostly a part of."""
        names, found = self.sums.totals.terms.to_list(), []
        roots = [frozenset(own.split()) for own in self.roots]
        is_poor = np.array(
            [_POOR.fullmatch(name) or name in stop_list("en") or name in DEBRIS for name in names], np.bool_
        )
        for terms, weights, means in _ranked(self.sums, _KEPT):
            weights = weights * np.where(is_poor[terms], _DEMOTED, 1)
            mean_of = dict(zip(terms.tolist(), means.tolist(), strict=True))
            chosen: Explanation = []
            said: set[str] = set()
            for place in heaviest(weights, len(terms)).tolist():
                if len(chosen) == n:
                    break
                term = int(terms[place])
                least = _PART * mean_of[term]
                longer = [t for t, mean in mean_of.items() if mean >= least and roots[t] > roots[term]]
                term = max(longer, key=lambda t: len(roots[t]), default=term)
                # In a run without spaces, a character added to a word that was said is seldom another word.
                if len(roots[term] - said) > (" " not in names[term] and not said.isdisjoint(roots[term])):
                    chosen.append((names[term], float(weights[place])))
                said |= roots[term]
            found.append(chosen)
        return found

    def to_tree(self) -> dict[str, Any]:
        return {
            "sums": vars(self.sums) | {"totals": self.sums.totals.to_state()},
            "roots": Strings.of(self.roots),
        }

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        wording = cls(ClassTotals.from_state(tree["sums"]), tree["roots"].to_list())
        if len(wording.roots) != len(wording.sums.totals):
            raise ValueError("its terms and their roots differ in number")
        return wording


def _repeated_terms(texts: Any, analyzer: Analyzer, n_jobs: int | None) -> Counts:
    """Words and runs of words. What only one text holds describes no cluster, and would quote that text."""
    if isinstance(texts, Counts):
        counts = texts
    elif isinstance(texts, Tokens):
        counts = analyzer.replace(words=(1, 3), chars=None).count(texts, n_jobs=n_jobs)
    else:
        is_unspaced = not analyzer.segment and UNSPACED_LETTER.search(
            "".join(text[:50] for text in texts[:200])
        )
        # Marks are kept as terms, so that a run that crosses a comma can be told and left out.
        reader = as_written(analyzer).replace(words=(1, 4 if is_unspaced else 3), punctuation="keep")
        counts = reader.count(texts, n_jobs=n_jobs)
    totals = counts.totals
    is_rare_word = (totals.kinds == 1) & (totals.df > 0) & (totals.n_texts < FEW_TEXTS)
    kept = np.flatnonzero((totals.kinds > 0) & (totals.df > 1) | is_rare_word)
    matrix = counts.matrix[:, kept]
    return Counts(counts.analyzer, totals_of(matrix, totals.take(kept)), matrix)


def _ranked(sums: ClassTotals, n: int) -> list[tuple[Int64s, Doubles, Doubles]]:
    """Each cluster's best terms, their weights, and their means in it. A weight is `ClassTfIdf`'s times √mean."""
    filled = replace(sums, sizes=sums.sizes.clip(1))
    matrix = ClassWeights.of(Vocabulary(sums.analyzer, sums.totals), filled, "centroid").matrix
    means = sums.sums.T.tocsr().data / filled.sizes.repeat(np.diff(matrix.indptr)) / ONE
    weights, found = matrix.data * np.sqrt(means), []
    for start, stop in pairwise(matrix.indptr.tolist()):
        top = start + heaviest(weights[start:stop], n)
        found.append((matrix.indices[top].astype(np.int64), weights[top], means[top]))
    return found


def _readable(terms: dict[int, str], totals: Totals, reader: Analyzer, sample: Sample) -> dict[int, str]:
    """The terms that start and end with a word that names something, each with the roots of such words in it.

    A negation may start a phrase too. In a script without spaces, each pair of characters stands for a word.
    """
    known, kinds = sample.vocabulary, totals.kinds.tolist()
    negations = set(totals.terms[negation_terms(reader, totals)].to_list())
    pieces = {term: _pieces(text, kinds[term]) for term, text in terms.items()}
    words = list({piece for own in pieces.values() for piece in own} - negations)
    is_reduced = reader.replace(words=(1, 1), chars=None) == known.analyzer.replace(words=(1, 1), chars=None)
    roots = {word: word for word in words} if is_reduced else roots_of(words, known.analyzer)
    is_telling = np.append(~sample.is_slight, False)[known.find(Strings.of(list(roots.values())))]
    roots = dict(compress(roots.items(), is_telling.tolist()))
    found = {}
    for term, own in pieces.items():
        is_joined = " " in terms[term] and not _PHRASE.fullmatch(terms[term])
        opens = own[0] in roots or (own[0] in negations and len(own) > 1)
        if opens and own[-1] in roots and not is_joined and len(set(own)) == len(own):
            found[term] = " ".join(
                roots.get(piece, piece) for piece in own if piece in roots or piece in negations
            )
    return found


def _pieces(term: str, size: int) -> list[str]:
    if size <= 2 or " " in term:
        return term.split(" ")
    return list(map("".join, pairwise(regex.findall(r"\X", term))))
