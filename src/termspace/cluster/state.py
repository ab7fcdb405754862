"""All that `Clusters` has learned."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.cluster.partition import Centres
from termspace.cluster.space import Projection, joined, weighed
from termspace.cluster.wording import Wording
from termspace.models.base.model import Model
from termspace.models.base.state import State
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.topics.naming import CANDIDATES, Naming
from termspace.models.topics.themes import stability_of
from termspace.support.arrays import Doubles, Flags, Floats, Int64s
from termspace.support.ranking import Explanation
from termspace.support.sharing import cached_property


@dataclass(frozen=True, eq=False)
class Space:
    """How a text becomes a vector. One that was fitted on embeddings has no `weights`, and one projection."""

    #: For each term: its weight, and whether it is too slight to place a text by itself.
    weights: Floats
    is_function: Flags
    models: list[Model[Any, Any]]
    #: That of the terms, then that of each model.
    projections: list[Projection]

    @property
    def needs_embeddings(self) -> bool:
        return not len(self.weights)

    def place(self, counts: csr_array, others: list[Any]) -> tuple[Floats, csr_array, Flags]:
        """From texts' counts and their other vectors: their unit rows, their weighed terms, and which have any."""
        if self.needs_embeddings:
            vectors = self.projections[0](others[0])
            return vectors, csr_array((len(vectors), 0), dtype=np.float32), others[0].any(axis=1)
        terms = weighed(counts, self.weights)
        parts = [project(rows) for project, rows in zip(self.projections, [terms, *others], strict=True)]
        is_known = counts @ ~self.is_function > 0
        for part in parts[1:]:
            is_known |= part.any(axis=1)
        return joined(parts), terms, is_known


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(State):
    space: Space
    centres: Centres
    #: The cluster of each centre. One that was merged has several.
    groups: Int64s
    #: The cluster of each text that was fitted on, or -1.
    labels: Int64s
    #: Other runs × clusters × their clusters: the number of texts in both.
    crossings: Int64s
    wording: Wording | None
    naming: Naming

    @property
    def width(self) -> int:
        return len(self.naming)

    @property
    def stability(self) -> Doubles:
        return stability_of(self.crossings, self.naming.parts)

    @cached_property
    def theme_names(self) -> list[str]:
        return self.naming.names([[term for term, _ in top] for top in self.top_terms(CANDIDATES)])

    def names(self, columns: Int64s) -> list[str]:
        return [self.theme_names[column] for column in columns]

    def top_terms(self, n: int) -> list[Explanation]:
        return self.wording.top_terms(n) if self.wording else [[] for _ in range(self.width)]

    def leaders(self, n: int) -> list[Int64s]:
        """The columns of the first n distinct roots in each cluster's terms."""
        assert self.wording
        roots = dict(zip(self.wording.sums.totals.terms.to_list(), self.wording.roots, strict=True))
        found = (dict.fromkeys(" ".join(roots[term] for term, _ in top).split()) for top in self.top_terms(n))
        return [
            np.array([self.vocabulary[r] for r in own if r in self.vocabulary][:n], np.int64) for own in found
        ]

    def scores(self, counts: csr_array, others: list[Any]) -> tuple[Floats, Flags]:
        """Texts × clusters, and which texts have anything to be placed by. The others score 0."""
        vectors, terms, is_known = self.space.place(counts, others)
        scores = self.centres.scores(vectors, terms)
        order = np.argsort(self.groups, kind="stable")
        scores = scores[:, order]
        if len(order) > self.width:
            scores = np.maximum.reduceat(
                scores, np.searchsorted(self.groups[order], range(self.width)), axis=1
            )
        scores[~is_known] = 0
        return scores, is_known

    def renamed(self, naming: Naming) -> Self:
        return replace(self, naming=naming)

    def merged(self, groups: Int64s) -> Self:
        crossings = np.zeros((len(self.crossings), groups.max() + 1, self.crossings.shape[2]), np.int64)
        np.add.at(crossings.swapaxes(0, 1), groups, self.crossings.swapaxes(0, 1))
        return replace(
            self,
            groups=groups[self.groups],
            labels=np.append(groups, -1)[self.labels],
            crossings=crossings,
            wording=self.wording and self.wording.merged(groups),
            naming=self.naming.merged(groups),
        )

    def to_tree(self) -> dict[str, Any]:
        return {
            "vocabulary": self.vocabulary.to_state(),
            "space": vars(self.space) | {"projections": list(map(vars, self.space.projections))},
            "directions": self.centres.directions,
            "bonuses": csr_array(self.centres.bonuses),
            "groups": self.groups,
            "labels": self.labels.astype(np.int16),
            "crossings": self.crossings,
            "wording": self.wording and self.wording.to_tree(),
            "naming": self.naming.to_tree(),
        }

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        space = Space(
            **tree["space"] | {"projections": [Projection(**p) for p in tree["space"]["projections"]]}
        )
        groups, crossings, directions = tree["groups"], tree["crossings"], tree["directions"]
        if tree["bonuses"].shape != (len(space.weights), len(directions)):
            raise ValueError("its terms and centres differ in number")
        state = cls(
            Vocabulary.from_state(tree["vocabulary"]),
            space,
            Centres(directions, tree["bonuses"].toarray()),
            groups,
            tree["labels"].astype(np.int64),
            crossings,
            tree["wording"] and Wording.from_tree(tree["wording"]),
            Naming.from_tree(tree["naming"], crossings.shape[1]),
        )
        n_terms = len(state.vocabulary)
        fits = (
            directions.shape == (len(groups), sum(len(p.mean) for p in space.projections)),
            np.array_equal(np.unique(groups), np.arange(state.width)),
            -1 <= state.labels.min() <= state.labels.max() < state.width,
            len(space.projections) == 1 + len(space.models),
            space.needs_embeddings or n_terms == len(space.weights) == space.projections[0].n_inputs,
            space.is_function.shape == space.weights.shape,
            not state.wording or len(state.wording.sums.classes) == state.width,
        )
        if not all(fits):
            raise ValueError("its clusters, terms and vectors do not fit each other")
        return state
