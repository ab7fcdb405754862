"""What Word2Vec and Doc2Vec share: reading the corpus once, choosing its words, and a vector for each."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counts import Counts
from termspace.counts.totals import Totals
from termspace.engine.embeddings.learning import Learner
from termspace.engine.embeddings.stream import WordStream
from termspace.engine.sparse.vectors import normalize_rows
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, one_text
from termspace.models.base.state import State
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.embeddings.reading import WordParts
from termspace.support.arrays import LARGEST_WEIGHT, Array, Floats, Int64s
from termspace.support.checks import check_number, check_seed, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.parts import Parts
from termspace.support.ranking import Explanation, heaviest
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer
from termspace.text.languages.scripts import UNSPACED_LANGUAGES

MOST_COMPONENTS = 1024
#: A word that occurred so often has its cosines shrunk to √½ of their value.
_RARE = 10


@dataclass(frozen=True, eq=False, repr=False)
class WordTable(State):
    """A vector for each word, and the direction that all texts have in common."""

    vectors: Floats
    #: Of length 1, or 0.
    common: Floats

    @property
    def width(self) -> int:
        return int(self.vectors.shape[1])

    def names(self, columns: Int64s) -> list[str]:
        return [f"dimension {column}" for column in columns]

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        state = super().from_tree(tree)
        shapes = (state.vectors.shape, state.common.shape)
        if shapes != ((len(state.vocabulary), state.width), (state.width,)) or not state.vectors.size:
            raise ValueError("its terms and their vectors differ in number")
        for array in (state.vectors, state.common):
            if array.dtype != np.float32 or not -LARGEST_WEIGHT < array.min() <= array.max() < LARGEST_WEIGHT:
                raise ValueError("its vectors are not finite 32-bit numbers")
        if state.vocabulary.totals.counts.min() < 0 or not state.vocabulary.totals.counts.any():
            raise ValueError("its terms have impossible counts")
        return state

    @abstractmethod
    def embed(self, counts: csr_array) -> Floats:
        """A vector for each row of counts, with the common direction still in it."""

    def text_vectors(self, counts: csr_array) -> Floats:
        counts.sort_indices()  # The order of a row's entries would show in its vector.
        vectors = np.ascontiguousarray(self.embed(counts))
        vectors -= (vectors * self.common).sum(axis=1, keepdims=True) * self.common  # BLAS mixes the rows.
        normalize_rows(vectors)
        return vectors

    @property
    def directions(self) -> Floats:
        """Each word as a vector of length 1 or 0, to compare with those of texts."""
        return self.vectors

    @cached_property
    def trust(self) -> Floats:
        """A factor for each word's cosines. A rare word's vector is partly chance, and some come near anything."""
        return confidence(self.vocabulary.totals.counts, _RARE)

    def nearest(
        self, vector: Floats, n: int, factors: Floats | float, without: Sequence[int] = ()
    ) -> Explanation:
        """The words whose cosine with a vector of length 1, times their factor, is largest, but for some rows."""
        scores = np.clip(self.directions @ vector, -1, 1) * factors
        top = heaviest(scores, check_whole("n", n, least=0) + len(without))
        top = top[~np.isin(top, without) & (scores[top] != 0)][:n]
        return list(zip(self.vocabulary.names(top), scores[top].tolist(), strict=True))


Table = TypeVar("Table", bound=WordTable)


class Embedding(Model[Floats, Table]):
    """A model that trains skip-gram with negative sampling on the words of texts, in order."""

    default_options: ClassVar[dict[str, Any]] = {"urls": "drop", "mentions": "drop"}

    n_components: int
    min_count: int
    negative: float
    sample: float
    learning_rate: float
    random_state: int | None

    @classmethod
    def default_analyzer(cls, lang: str | None = None, **options: Any) -> Analyzer:
        """The analyzer that this class uses for a language, with some options changed and the others kept.

        A language without spaces gets `segment=True`, or each character would be a word.

        >>> import termspace as ts
        >>> ts.Word2Vec.default_analyzer("es", lowercase=False).urls
        'drop'
        """
        analyzer = super().default_analyzer(lang, **options)
        if analyzer.lang in UNSPACED_LANGUAGES and not options.keys() & {"segment", "tokenizer"}:
            return analyzer.replace(segment=True)
        return analyzer

    @abstractmethod
    def _epochs(self, stream: WordStream) -> int:
        """The number of passes over this corpus."""

    @abstractmethod
    def _train(self, learner: Learner, vocabulary: Vocabulary, columns: Int64s) -> Table:
        """The state. `columns` has the position in `vocabulary` of each of the learner's words."""

    def check_options(self) -> None:
        super().check_options()
        check_whole("n_components", self.n_components)
        check_number("n_components", self.n_components, 2, MOST_COMPONENTS)
        check_whole("min_count", self.min_count)
        check_number("negative", self.negative, 1, 30)
        check_number("sample", self.sample, 0, 1)
        check_number("learning_rate", self.learning_rate, 1e-6, 1)
        check_seed(self.random_state)

    def learn(self, texts: Input, labels: Any) -> Table:
        if isinstance(texts, Counts):
            raise TypeError(
                f"{type(self).__name__} reads words in order, which Counts have lost. Pass the texts, or "
                "analyzer.tokens(texts)."
            )
        return self.learn_parts(self.in_parts(texts), None)

    def learn_parts(self, texts: Parts[Input], labels: Parts[Any] | None) -> Table:
        read = WordParts.of(texts, self.analyzer_for)
        vocabulary, columns = self._choose_words(read.analyzer, read.totals)
        order = np.flatnonzero(columns >= 0)
        order = order[np.argsort(-read.totals.counts[order], kind="stable")]
        stream = read.stream(read.totals.take(order))
        del read
        learner = Learner(
            stream,
            int(self.n_components),
            self._epochs(stream),
            float(self.negative),
            float(self.sample),
            float(self.learning_rate),
            np.random.default_rng(self.random_state),
            self.n_jobs,
        )
        return self._train(learner, vocabulary, columns[order])

    def vectorize(self, state: Table, texts: Input) -> Floats:
        blocks = state.vocabulary.map(state.text_vectors, texts, None, self.n_jobs)
        return np.concatenate([np.zeros((0, state.width), np.float32), *blocks])

    def explain(self, text: str, n: int = 10) -> Explanation:
        """The words nearest to a text's vector, as (word, similarity). They need not be in the text."""
        state = self.state_
        return state.nearest(self.vectorize(state, one_text(text))[0], n, state.trust)

    def _choose_words(self, analyzer: Analyzer, totals: Totals) -> tuple[Vocabulary, Int64s]:
        """The words that the options keep, and the position among them of each of `totals`, or -1."""
        frequent = np.flatnonzero(totals.counts >= (self.min_count if self.vocabulary is None else 1))
        if not len(frequent):
            most = totals.counts.max()
            raise OptionError(
                "No terms are left: ", Option("min_count", self.min_count), f" removed all {len(totals):,}, "
                f"because the commonest occurs {f'{most} times' if most > 1 else 'once'}. Lower ",
                Option("min_count"),
                ", or for so little text use TfIdf.",
            )  # fmt: skip
        kept, places = self._pruning().apply(totals.take(frequent))
        if not kept.counts.any():
            raise OptionError("None of the words of ", Option("vocabulary"), " is in these texts.")
        columns = np.full(len(totals), -1)
        columns[frequent] = np.arange(len(kept)) if places is None else places
        return Vocabulary(analyzer, kept, pruned=True), columns


def in_columns(vectors: Floats, columns: Int64s, vocabulary: Vocabulary) -> Floats:
    """A learner's vectors in the order of the vocabulary. A word that never occurred has zeros."""
    table = np.zeros((len(vocabulary), vectors.shape[1]), np.float32)
    table[columns] = vectors
    return table


def confidence(counts: Array, prior: int) -> Floats:
    """√(c / (c + prior)): from 0 for a word that never occurred, towards 1."""
    return np.asarray(np.sqrt(counts / (counts + prior)), np.float32)


def unit(vector: Floats) -> Floats:
    """A copy of length 1, or of zeros."""
    rows = np.array([vector], np.float32)
    normalize_rows(rows)
    return rows.ravel()
