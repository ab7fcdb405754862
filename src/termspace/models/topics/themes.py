"""What `LDA` and `Clusters` share: each text has a main theme, and people read, name and merge the themes."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.lda.scores import npmi
from termspace.models.base.reading import Input, is_analyzed
from termspace.models.topics.naming import Naming
from termspace.models.topics.typical import typical_rows
from termspace.support.arrays import Doubles, Flags, Floats, Int64s
from termspace.support.checks import check_whole
from termspace.support.ranking import Explanation
from termspace.text.inputs import Texts, batches

if TYPE_CHECKING:
    import pandas as pd


class Assignment(NamedTuple):
    """Some texts' counts of the model's terms, their main themes or -1, and their scores for those."""

    counts: csr_array
    labels: Int64s
    scores: Floats


class Themes(Protocol):
    """The state of such a model."""

    @property
    def naming(self) -> Naming: ...
    @property
    def theme_names(self) -> list[str]: ...
    def top_terms(self, n: int) -> list[Explanation]: ...
    def renamed(self, naming: Naming) -> Self: ...
    def merged(self, groups: Int64s) -> Self:
        """Theme i becomes a part of theme `groups[i]`."""


class Thematic:
    """The methods of an estimator whose state is `Themes`."""

    n_jobs: int | None

    if TYPE_CHECKING:

        def _fitted(self) -> Any: ...
        def _update(self, change: Any) -> Self: ...

    @abstractmethod
    def assign(self, state: Any, texts: Input) -> Assignment:
        """Each text's main theme under a state."""

    @abstractmethod
    def appraise(
        self, state: Any, texts: Input, found: Assignment, n: int
    ) -> tuple[list[str], list[list[str]], Doubles]:
        """For `describe`: each theme's name, n terms in real words, and stability."""

    @property
    def names_(self) -> list[str]:
        """A distinct name for each theme: the one given to `rename`, or else its leading terms."""
        return list(self._fitted().theme_names)

    def top_terms(self, n: int = 10) -> dict[int, Explanation]:
        """The leading terms of each theme, with their weights."""
        return dict(enumerate(self._fitted().top_terms(check_whole("n", n, least=0))))

    def typical_texts(self, texts: Input, n: int = 3) -> dict[int, list[tuple[int, float]]]:
        """Ordinary, varied texts of each theme, as (position in `texts`, its value in `transform`), highest first."""
        found = self.assign(state := self._fitted(), texts)
        chosen = typical_rows(*found, len(state.naming), check_whole("n", n, least=0))
        return {
            theme: sorted(((row, float(found.scores[row])) for row in rows), key=lambda pair: -pair[1])
            for theme, rows in enumerate(chosen)
        }

    def coherence(self, texts: Input, n: int = 10) -> Doubles:
        """The NPMI of each theme's top n terms in these texts: from −1, never together, to 1, never apart."""
        check_whole("n", n, least=2)
        state = self._fitted()
        counts = state.vocabulary.matrix(texts, None, self.n_jobs)
        if not counts.nnz:
            raise ValueError("These texts hold none of the model's terms, so they cannot show its coherence.")
        return npmi(counts, state.leaders(n))

    def describe(self, texts: Input, n_terms: int = 10, n_texts: int = 3) -> "pd.DataFrame":
        """One table of the themes, as these texts show them.

        Parameters
        ----------
        texts : list, column, Corpus, Tokens or Counts
            Those that the model was fitted on, or others. A model holds no text.
        n_terms, n_texts : int
            How many terms and typical texts to list for each theme.

        Returns
        -------
        pandas.DataFrame
            A row for each `topic`, by number: its `name`; its `size` in texts, and its `share` of the texts that
            have a theme; its `terms`; its typical `texts` (none for Tokens or Counts) and their positions, `rows`;
            its `stability`, the share of its texts that stay together under other seeds and samples; and whether
            it is `weak`, which is a stability less than halfway from chance to 1.
        """
        import pandas as pd

        check_whole("n_terms", n_terms, least=0), check_whole("n_texts", n_texts, least=0)
        state, texts = self._fitted(), in_memory(texts)
        found, width = self.assign(state, texts), len(state.naming)
        names, terms, stability = self.appraise(state, texts, found, n_terms)
        sizes = np.bincount(found.labels[found.labels >= 0], minlength=width)
        rows = typical_rows(*found, width, n_texts)
        return pd.DataFrame(
            {
                "topic": np.arange(width),
                "name": names,
                "size": sizes,
                "share": sizes / max(1, sizes.sum()),
                "terms": terms,
                "texts": [[texts[row] for row in own] if isinstance(texts, list) else [] for own in rows],
                "rows": rows,
                "stability": stability,
                "weak": is_weak(stability),
            }
        )

    def rename(self, names: Mapping[int | str, str]) -> Self:
        """Name some themes, in place, as in `rename({0: "Price"})`. A key is a theme's number or present name."""
        if not isinstance(names, Mapping):
            raise TypeError(f'rename takes a dict, such as {{0: "Price"}}; got {names!r:.60}.')

        def renamed(_: object) -> Themes:
            state: Themes = self._fitted()
            numbered = {_number(key, state.theme_names): name for key, name in names.items()}
            return state.renamed(state.naming.with_names(numbered))

        return self._update(renamed)

    def merge(self, *groups: Iterable[int | str]) -> Self:
        """Make one theme of each list of numbers or names, in place, as in `merge([1, 4], [2, 7])`.

        It takes the place of the first of them by number, and the later themes move up to leave no gap.
        """
        if not groups or any(isinstance(group, str) or not isinstance(group, Iterable) for group in groups):
            raise TypeError(
                f"merge takes lists of the themes to join, as in merge([1, 4]); got {groups!r:.60}."
            )
        listed = list(map(list, groups))

        def merged(_: object) -> Themes:
            state: Themes = self._fitted()
            leaders = np.arange(len(state.naming))
            for group in listed:
                numbers = sorted({_number(key, state.theme_names) for key in group})
                if len(numbers) < 2:
                    raise ValueError(f"merge needs two or more themes in each list; got {group!r}.")
                leaders[np.isin(leaders, leaders[numbers])] = leaders[numbers].min()
            return state.merged(np.unique(leaders, return_inverse=True)[1])

        return self._update(merged)


def in_memory(texts: Input) -> Input:
    """Tokens and Counts as they are, and other texts as a list."""
    return texts if is_analyzed(texts) else listed(texts)  # type: ignore[arg-type]


def listed(texts: Texts) -> list[str]:
    return [text for batch in batches(texts) for text in batch.to_list()]


def crossed(labels: Int64s, others: Int64s, height: int, width: int) -> Int64s:
    """How many texts each theme shares with each of another run."""
    return np.bincount(labels * width + others, minlength=height * width).reshape(height, width)


def stability_of(tables: Sequence[Int64s] | Int64s, parts: Int64s) -> Doubles:
    """From the `crossed` tables of some runs: the share of each theme's texts that its largest piece holds.

    A theme that was merged from several `parts` may fall into as many pieces. One with no texts scores 0.
    """
    kept = -np.sort(-np.asarray(tables), axis=2).cumsum(axis=2)
    together = kept[:, np.arange(len(parts)), np.minimum(parts, kept.shape[2]) - 1]
    return np.asarray(together.sum(axis=0) / kept[:, :, -1].sum(axis=0).clip(1))


def is_weak(stability: Doubles) -> Flags:
    """Split at random among k themes, 1/k of a theme's texts would stay together."""
    return stability < (1 + 1 / len(stability)) / 2


def _number(theme: Any, names: list[str]) -> int:
    if isinstance(theme, str) and theme in names:
        return names.index(theme)
    if isinstance(theme, Integral) and not isinstance(theme, bool) and 0 <= int(theme) < len(names):
        return int(theme)
    raise ValueError(
        f"There is no theme {theme!r:.60}. Give a number from 0 to {len(names) - 1}, or one of names_."
    )
