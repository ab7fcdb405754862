"""The clauses and prefixes of some queries, fitted to the words that an index holds."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from termspace.engine.scan.rows import GAP
from termspace.engine.search.clauses import FIRST, Clauses, Trail, keep_qualifying
from termspace.engine.search.rescoring import READING, WHOLE
from termspace.engine.strings import Strings
from termspace.search.queries import ParsedClause, Queries, QueryReader, Slot
from termspace.search.words import WordSegment
from termspace.support.arrays import Flags, Ids, Int64s
from termspace.support.errors import Option, OptionError
from termspace.text.patterns import WILDCARD

_DROPPED = np.array([GAP], np.int32)


class Conditions:
    """What some queries ask of a text, besides scoring."""

    def __init__(
        self, parsed: list[list[ParsedClause]], segments: Sequence[WordSegment], reader: QueryReader
    ) -> None:
        self._segments, self._has_words = segments, 1 in _sizes(reader.analyzer.words)
        if not all(segment.in_order for segment in segments):
            parsed = [_without_positions(clauses, segments[0].is_written) for clauses in parsed]
        self.parsed = parsed
        slots = (slot for clause in chain(*self.parsed) for phrase in clause.phrases for slot in phrase)
        patterns = list(dict.fromkeys(slot.pattern for slot in slots if slot.pattern))
        #: By segment, the words that fit each pattern.
        self._fitting = [
            dict(zip(patterns, segment.fitting(patterns, reader.folding), strict=True)) if patterns else {}
            for segment in segments
        ]
        self._slots: list[Slot] = []
        required: list[bool] = []
        is_certain: list[bool] = []
        links, completes, clause_ends, slot_ends = [], [], [0], [0]
        for clauses in self.parsed:
            for clause in (clause for clause in clauses if clause.sign):
                for phrase in clause.phrases:
                    self._slots += phrase
                    is_sole = clause.sign == "+" and len(clause.phrases) == 1 < len(phrase)
                    is_certain += [is_sole and bool(slot.term) for slot in phrase]
                    links += [FIRST, *(slot.link for slot in phrase[1:])]
                    completes += [*[-1] * (len(phrase) - 1), len(required)]
                required.append(clause.sign == "+")
            clause_ends.append(len(required))
            slot_ends.append(len(links))
        self._terms, self._slot_ends = Strings.of([slot.term for slot in self._slots]), slot_ends
        self._arrays = (
            np.array(clause_ends, np.int64),
            np.array(required, np.bool_),
            np.array(links, np.int32),
            np.array(completes, np.int32),
        )
        self._is_certain = np.array(is_certain, np.bool_)
        #: Whether some query needs one word to follow another.
        self.has_pairs = any(is_certain)
        #: Whether each query has a clause that a text can fail.
        self.restricts: Flags = self._arrays[0][1:] > self._arrays[0][:-1]

    def clauses(self, number: int) -> Clauses:
        """For the kernels, in the words of one segment."""
        table, variants = self._segments[number].variants
        groups, fitting = table.find(self._terms), self._fitting[number] | {"": _DROPPED}
        offsets = variants.offsets.data  # The group -1 runs from the last offset to the first, and is empty.
        words = [
            variants.ids[offsets[group] : offsets[group + 1]] if slot.term else fitting[slot.pattern]
            for slot, group in zip(self._slots, groups.tolist(), strict=True)
        ]
        sizes = list(map(len, words))
        ends = [0, *accumulate(sizes)]
        pair_offsets = np.array([ends[end] for end in self._slot_ends], np.int64)
        slots = np.arange(len(words), dtype=np.int32).repeat(sizes)
        pairs, certain = np.concatenate([_DROPPED[:0], *words]), np.where(self._is_certain, groups, -1)
        return Clauses(
            *self._arrays, pair_offsets, pairs, slots, np.array(self._slot_ends, np.int64), certain
        )

    def qualifying(self, allowed: Flags) -> Iterator[Flags]:
        """For each query, the allowed rows that meet its clauses. It reads them all."""
        clauses = list(map(self.clauses, range(len(self._segments))))
        for query, restricts in enumerate(self.restricts.tolist()):
            flags, first = allowed.copy() if restricts else allowed, 0
            for segment, own in zip(self._segments, clauses, strict=True) if restricts else ():
                cells, part = segment.borrow(), flags[first : (first := first + len(segment))]
                keep_qualifying(segment.rows, own, query, Trail.of(own, cells, 0), part)
                segment.give_back(cells)
            yield flags

    def completions(self, present: Flags) -> list[list[dict[str, str]]]:
        """For each query and each of its prefixes that scores: the words that it stands for, with their terms."""
        wanted = [_prefixes(clauses) if self._fitting[0] else [] for clauses in self.parsed]
        found: dict[str, dict[str, str]] = {prefix: {} for prefix in chain(*wanted)}
        first = 0
        for segment, fitting in zip(self._segments, self._fitting, strict=True) if found else ():
            held = segment.held(present[first : (first := first + len(segment))])
            for prefix, words in found.items():
                ids: Ids = fitting[prefix][held[fitting[prefix]]]
                words |= zip(segment.words[ids].to_list(), segment.terms[ids].to_list(), strict=True)
        return [[found[prefix] for prefix in prefixes] for prefixes in wanted]

    def needed(self, queries: Queries) -> tuple[Flags, Flags]:
        """The entries that every match holds, and the queries that a text may match with no entry at all."""
        terms, needed, may_lack_terms = queries.terms.to_list(), [], []
        for clauses, (start, stop) in zip(self.parsed, pairwise(queries.offsets.tolist()), strict=True):
            own = set(terms[start:stop] if self._has_words else ())
            required = [clause.phrases for clause in clauses if clause.sign == "+"]
            musts: set[str] = set()
            is_scored = not required
            for phrases in required:
                held = [own.intersection([slot.term for slot in phrase]) for phrase in phrases]
                musts |= set.intersection(*held)
                is_scored |= all(held)
            needed += [term in musts for term in terms[start:stop]]
            may_lack_terms.append(not is_scored)
        return np.array(needed, np.bool_), np.array(may_lack_terms, np.bool_)


def with_completions(
    queries: Queries, completions: list[list[dict[str, str]]], *, has_words: bool
) -> tuple[Queries, list[Int64s]]:
    """The queries with an entry for each term of their prefixes; and the entries of each prefix."""
    old_terms, old_words = queries.terms.to_list(), queries.words.to_list()
    entries: list[tuple[str, float, float]] = []
    typed: list[tuple[str, int]] = []
    sizes, groups = [], []
    for query, prefixes in enumerate(completions):
        own, own_words = (slice(*ends[query : query + 2]) for ends in (queries.offsets, queries.word_offsets))
        entries += zip(old_terms[own], queries.factors[own], queries.loose[own], strict=True)
        typed += zip(old_words[own_words], queries.manners[own_words], strict=True)
        seen = {"", *old_terms[own]}
        for words in prefixes:
            new = sorted(set(words.values()) - seen)
            groups.append(np.arange(len(new)) + len(entries))
            # Other words with the same stem do not start with the prefix, and count for nothing.
            entries += [(term, 1, 0 if has_words else 1) for term in new]
            typed += [(word, WHOLE | READING) for word in words]
            seen.update(new)
        sizes.append((len(entries), len(typed)))
    offsets, word_offsets = np.array([(0, 0), *sizes], np.int64).T.copy()
    factors, loose = (np.array([entry[field] for entry in entries], np.float32) for field in (1, 2))
    terms, words_typed = Strings.of(entry[0] for entry in entries), Strings.of(word for word, _ in typed)
    manners = np.array([manner for _, manner in typed], np.uint8)
    return Queries(offsets, terms, factors, loose, word_offsets, words_typed, manners), groups


def no_positions_error(wanted: str) -> OptionError:
    return OptionError(
        f"This index has no positions, so it cannot find {wanted}. It must be rebuilt from its texts, with ",
        Option("positions", True),
        ". Without that, a file has them only if it keeps the texts too.",
    )


def _prefixes(clauses: list[ParsedClause]) -> list[str]:
    slots = (slot for clause in clauses if clause.sign != "-" for slot in chain(*clause.phrases))
    return list(dict.fromkeys(slot.pattern for slot in slots if WILDCARD in slot.pattern[1:]))


def _sizes(span: tuple[int, int] | None) -> range:
    return range(span[0], span[1] + 1) if span else range(0)


def _without_positions(clauses: list[ParsedClause], has_words: bool) -> list[ParsedClause]:
    """Only single words can be told; and if it has only terms, one that the analyzer removes asks for nothing."""
    kept = []
    for sign, phrases in clauses:
        if sign and len(phrases[0]) > 1:
            raise no_positions_error("a phrase")
        if phrases := [
            p
            for p in phrases
            if not sign or (len(p) == 1 and (has_words or p[0].term or WILDCARD in p[0].pattern))
        ]:
            kept.append(ParsedClause(sign, phrases))
    return kept
