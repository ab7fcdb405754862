"""Counting documents with a fixed vocabulary, which is either packed strings or a dict that may be edited."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from numbers import Integral
from operator import itemgetter
from typing import Any

import numpy as np

from termspace.engine.arrays import Ids
from termspace.engine.row_order import sorted_rows
from termspace.engine.strings import Strings
from termspace.engine.table import StringTable
from termspace.engine.tally import Block
from termspace.text.counting import Counter
from termspace.text.scanner import Recipe
from termspace.text.scikit.rules import Analyze, compiled_rules, feature_batches, is_column_of_texts

#: Up to this many characters, Python is done before the scanner has started.
_FEW_CHARACTERS = 300
#: Checking that a dict is unedited takes as long, for this many terms, as Python takes for one character.
_TERMS_PER_CHARACTER = 4


@dataclass(frozen=True, eq=False)
class Terms:
    """A vocabulary that nobody has asked to see as a dict."""

    #: In the order of the columns.
    strings: Strings
    #: The columns in the order of the dict's keys.
    order: Ids

    @classmethod
    def of(cls, vocabulary: Mapping[Any, Any]) -> "Terms | None":
        """None unless its keys are strings, and its values the numbers from 0, each once."""
        keys, values = set(map(type, vocabulary)), set(map(type, vocabulary.values()))
        if not (all(issubclass(k, str) for k in keys) and all(issubclass(k, Integral) for k in values)):
            return None
        columns = np.fromiter(vocabulary.values(), np.int64, len(vocabulary))
        places = columns.argsort()
        if not np.array_equal(columns[places], np.arange(len(columns))):
            return None
        return cls(Strings.of(list(vocabulary))[places].compact(), columns.astype(np.int32))

    def __len__(self) -> int:
        return len(self.strings)

    def __reduce__(self) -> tuple[Any, ...]:
        return Terms, (self.strings, self.order)

    @cached_property
    def table(self) -> StringTable:
        return StringTable.of(self.strings)

    def to_dict(self) -> dict[str, int]:
        return dict(zip(self.strings[self.order].to_list(), self.order.tolist(), strict=True))


class Columns:
    """Keeps the tables for one vocabulary from call to call, for as long as they are right."""

    def __init__(self, vocabulary: Terms | Mapping[Any, Any]) -> None:
        self.vocabulary = vocabulary
        #: A copy of the dict as it was last seen, and its terms.
        self._seen: tuple[dict[Any, Any], Terms | None] = ({}, None)
        self._counter: tuple[Recipe, Terms, Counter] | None = None

    def count(self, analyze: Analyze, documents: Iterable[Any], *, are_texts: bool) -> list[Block]:
        """Blocks with sorted rows. `are_texts` says that a string is a text, and not the name of a file."""
        width, few = len(self.vocabulary), False
        if are_texts:
            checking = 0 if isinstance(self.vocabulary, Terms) else width // _TERMS_PER_CHARACTER
            documents, few = _peek(documents, _FEW_CHARACTERS + checking)
        if not few and (rules := compiled_rules(analyze)) and (counter := self._counter_for(rules.recipe)):
            batches = rules.batches(documents)
            return list(counter.map(lambda block: sorted_rows(*block[:3], width), batches, None))
        return [
            sorted_rows(offsets, self._ids(features), np.ones(len(features), np.int32), width)
            for features, offsets in feature_batches(map(analyze, documents))
        ]

    def _counter_for(self, recipe: Recipe) -> Counter | None:
        if isinstance(self.vocabulary, Terms):
            terms: Terms | None = self.vocabulary
        else:
            if self._seen[0] != self.vocabulary:
                self._seen = dict(self.vocabulary), Terms.of(self.vocabulary)
            terms = self._seen[1]
        if terms is None:
            return None
        kept = self._counter
        if not (kept and kept[0] is recipe and kept[1] is terms):
            kept = self._counter = recipe, terms, Counter(recipe, terms.table)
        return kept[2]

    @cached_property
    def _mapping(self) -> Mapping[Any, Any]:
        return self.vocabulary.to_dict() if isinstance(self.vocabulary, Terms) else self.vocabulary

    def _ids(self, features: list[Any]) -> Ids:
        if isinstance(self.vocabulary, Terms):
            try:
                return self.vocabulary.table.find(Strings.of(features))
            except TypeError:  # Not all are strings.
                pass
        ids = list(map(self._mapping.get, features, repeat(-1)))
        if max(ids, default=-1) >= len(self.vocabulary):
            column, term = max(zip(ids, features, strict=True), key=itemgetter(0))
            raise ValueError(
                f"vocabulary_ has {len(self.vocabulary):,} terms, but gives {term!r} the column {column:,}. "
                "After removing a term, number the others from 0 again."
            )
        return np.array(ids, np.int32)


def _peek(documents: Iterable[Any], room: int) -> tuple[Iterable[Any], bool]:
    """The same documents, and whether they are texts of no more than `room` characters in all."""
    rest, first = iter(documents), []
    for document in rest:
        first.append(document)
        room -= len(document) + 1 if isinstance(document, str | bytes) else room + 1
        if room < 0:
            can_restart = type(documents) is list or is_column_of_texts(documents)
            return documents if can_restart else chain(first, rest), False
    return first, True
