"""Counting documents with a fixed vocabulary, which is either packed strings or a dict that may be edited."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from numbers import Integral
from typing import Any

import numpy as np

from termspace.counts.counting import VocabularyCounter
from termspace.engine.scan.rows import Rows, renumber
from termspace.engine.sparse.counting import Block
from termspace.engine.sparse.features import count_strings
from termspace.engine.sparse.row_order import sorted_rows
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Ids, Offsets
from termspace.text.scanner import Recipe
from termspace.text.scikit.rules import (
    Analyze,
    Rules,
    compiled_rules,
    feature_batches,
    is_column_of_texts,
)

#: Up to this many characters, Python is done before the scanner has started.
_FEW_CHARACTERS = 400
#: Checking that a dict is unedited takes as long, for this many terms, as Python takes for one character.
_TERMS_PER_CHARACTER = 2


@dataclass(frozen=True, eq=False)
class Terms:
    """A vocabulary that nobody has asked to see as a dict.

    Users' pickles name this class and `Strings.from_bytes`, so neither may move.
    """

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
        """Numbers the terms as `order` does. Frequent ones come early, and so lie together in the cache."""
        return StringTable.of(self.strings[self.order])

    def columns(self, found: Rows) -> Rows:
        """From numbers in `table` to columns, in place."""
        return renumber(found, self.order)

    def to_dict(self) -> dict[str, int]:
        return dict(zip(self.strings[self.order].to_list(), self.order.tolist(), strict=True))


class ColumnCounter:
    """Keeps the tables for one vocabulary from call to call, for as long as they are right."""

    def __init__(self, vocabulary: Terms | Mapping[Any, Any]) -> None:
        self.vocabulary = vocabulary
        #: The dict's keys and values as they were last seen, and their terms.
        self._seen: tuple[list[Any], list[Any], Terms | None] = ([], [], None)
        self._counter: tuple[Recipe, Terms, VocabularyCounter] | None = None

    def count(self, analyze: Analyze, documents: Iterable[Any], *, are_texts: bool) -> list[Block]:
        """Blocks with sorted rows. `are_texts` says that a string is a text, and not the name of a file."""
        terms, few = self.vocabulary if isinstance(self.vocabulary, Terms) else None, False
        if are_texts:
            checking = len(self.vocabulary) // _TERMS_PER_CHARACTER if terms is None else 0
            documents, few = _peek(documents, _FEW_CHARACTERS + checking)
        if not few and (rules := compiled_rules(analyze)) and (terms := terms or self._terms_of_dict()):
            return self._scan(rules, terms, documents)
        return [self._count_features(terms, *batch) for batch in feature_batches(documents, analyze)]

    @cached_property
    def _dict(self) -> Mapping[Any, Any]:
        return self.vocabulary.to_dict() if isinstance(self.vocabulary, Terms) else self.vocabulary

    def _terms_of_dict(self) -> Terms | None:
        """Nothing tells of an edit to a dict, so it is compared, as lists: that takes no hashing."""
        keys, values = list(self._dict), list(self._dict.values())
        if (keys, values) != self._seen[:2]:
            self._seen = keys, values, Terms.of(self._dict)
        return self._seen[2]

    def _scan(self, rules: Rules, terms: Terms, documents: Iterable[Any]) -> list[Block]:
        def finish(block: Block) -> Block:
            return sorted_rows(*terms.columns(Rows(block.offsets, block.ids)), block.counts, len(terms))

        kept = self._counter
        if not (kept and kept[0] is rules.recipe and kept[1] is terms):
            kept = self._counter = rules.recipe, terms, VocabularyCounter(rules.recipe, terms.table)
        return list(kept[2].map(finish, rules.batches(documents), None))

    def _count_features(self, terms: Terms | None, features: list[Any], offsets: Offsets) -> Block:
        if terms is not None and (block := count_strings(features, offsets, terms.table, terms.order)):
            return block
        ids = np.fromiter(map(self._dict.get, features, repeat(-1)), np.int32, len(features))
        if len(ids) and ids[last := ids.argmax()] >= len(self._dict):
            raise ValueError(
                f"vocabulary_ has {len(self._dict):,} terms, but gives {features[last]!r} the column "
                f"{ids[last]:,}. After removing a term, number the others from 0 again."
            )
        return sorted_rows(offsets, ids, np.ones(len(ids), np.int32), len(self._dict))


def _peek(documents: Iterable[Any], room: int) -> tuple[Iterable[Any], bool]:
    """The same documents, and whether they are texts of no more than `room` characters in all."""
    rest, first = iter(documents), []
    for document in rest:
        first.append(document)
        room -= len(document) + 1 if isinstance(document, (str, bytes)) else room + 1
        if room < 0:
            can_restart = type(documents) is list or is_column_of_texts(documents)
            return documents if can_restart else chain(first, rest), False
    return first, True
