"""The weights of some dimensions over one vocabulary, kept as factors."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.linalg.keyword_rows import subtract_product
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.strings import Strings
from termspace.models.base.reading import Input
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Flags, Floats, Int64s
from termspace.support.sharing import cached_property


class Projected(NamedTuple):
    """Some texts along a layer's axes; and their x, if the layer still needs it."""

    along: Floats
    is_empty: Flags
    matrix: csr_array | None


@dataclass(frozen=True, eq=False)
class Layer:
    """u = x · (terms · dimensions − hidden) + intercept, where x is a text's vector under `tfidf`.

    A text costs a short row of `terms` for each of its terms, and one small dense product. The whole matrix
    would cost a row of thousands for each, from far beyond the processor's cache.
    """

    tfidf: TfIdf
    names: list[str]
    #: Terms × axes.
    terms: Floats
    intercept: Floats
    #: Axes × dimensions. None if the axes are the dimensions.
    dimensions: Floats | None = None
    #: Terms × dimensions: the entries of the factors' product that must be zero.
    hidden: csr_array | None = None

    def __post_init__(self) -> None:
        n_terms, width = len(self.tfidf.vocabulary_), len(self.names)
        axes = width if self.dimensions is None else len(self.dimensions)
        parts = (self.terms, self.intercept, self.dimensions, self.hidden)
        for part, shape in zip(
            parts, [(n_terms, axes), (width,), (axes, width), (n_terms, width)], strict=True
        ):
            if part is not None and (part.shape, part.dtype) != (shape, np.float32):
                raise ValueError("its weights do not fit its terms and dimensions")

    def to_state(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)} | {
            "names": Strings.of(self.names)
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state | {"names": state["names"].to_list()})

    def scores(self, texts: Input, n_jobs: int | None) -> Floats:
        """A row for each text. One with no known term says nothing, so its row is zero."""
        state = self.tfidf.state_
        return self.scores_of(state.vocabulary.map(self.project, texts, state.weighting, n_jobs))

    def project(self, matrix: csr_array, n_jobs: int | None = 1) -> Projected:
        along = sparse_times_dense(matrix, self.terms, n_jobs)
        return Projected(along, np.diff(matrix.indptr) == 0, None if self.hidden is None else matrix)

    def scores_of(self, projected: Iterable[Projected]) -> Floats:
        batches = list(projected)[::-1]  # Each is dropped once it is used.
        scores = rest = np.empty((sum(len(batch.along) for batch in batches), len(self.names)), np.float32)
        while batches:
            along, is_empty, matrix = batches.pop()
            block, rest = rest[: len(along)], rest[len(along) :]
            if self.dimensions is None:
                np.add(along, self.intercept, out=block)
                block[is_empty] = 0
            else:  # BLAS brings its own threads. One more axis adds the intercept in the same pass.
                np.matmul(np.column_stack([along, ~is_empty]), self._with_intercept, out=block)
            if matrix is not None:
                subtract_product(matrix, self.hidden, block)
        return scores

    def weights(self) -> Floats:
        """Dimensions × terms."""
        weights = self.terms.T.copy() if self.dimensions is None else self.dimensions.T @ self.terms.T
        if self.hidden is not None:
            weights.T[self.hidden.tocoo().coords] = 0
        return weights

    @cached_property
    def lengths(self) -> Floats:
        """The length of each row of `weights`."""
        if self.dimensions is None:
            squares = np.einsum("ij,ij->j", self.terms, self.terms, dtype=np.float64)
        else:
            squares = ((self.terms.T @ self.terms) @ self.dimensions * self.dimensions).sum(axis=0)
        if self.hidden is not None:
            squares = squares - np.bincount(self.hidden.indices, self.hidden.data**2, len(squares))
        return np.asarray(np.sqrt(squares.clip(0)), np.float32)

    def take(self, columns: Int64s) -> Self:
        """Some of the dimensions."""
        return replace(
            self,
            names=[self.names[column] for column in columns],
            terms=self.terms.take(columns, axis=1) if self.dimensions is None else self.terms,
            intercept=self.intercept[columns],
            dimensions=None if self.dimensions is None else self.dimensions.take(columns, axis=1),
            hidden=None if self.hidden is None else self.hidden[:, columns],
        )

    @cached_property
    def _with_intercept(self) -> Floats:
        assert self.dimensions is not None
        return np.vstack([self.dimensions, self.intercept])
