"""Finding words, phrases and wildcards among Tokens.

A plain word matches every word that has its term, so its stem if the analyzer stems. A wildcard, and a word that
the analyzer removes as a stop word, are matched against the words as they were written. For those the texts are
read with nothing stemmed or removed, and the analyzer's rules are applied to the table of words afterwards.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.engine.runtime.memory import grown
from termspace.engine.runtime.threads import stream_threads
from termspace.engine.scan.matches import CONTINUES, MARKS, OPENS, Trie, find_phrases
from termspace.engine.scan.rows import Rows
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Bytes, Flags, Ids, Int64s
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.patterns import WILDCARD, Phrase, parse
from termspace.text.tokens import Tokens

#: A slot is a term, a written word or wildcard, or a word that was dropped, such as a number.
_TERM, _WRITTEN, _DROPPED = range(3)
_Slot = tuple[int, str]
Result = TypeVar("Result")


class Matcher:
    """Some entries, ready to be found. It never changes, so threads can share it."""

    def __init__(self, entries: Sequence[str], analyzer: Analyzer) -> None:
        self.analyzer = analyzer = (
            analyzer.replace(words=(1, 1), chars=None) if not analyzer.recipe else analyzer
        )
        self._folding = with_all_words(analyzer)
        self._is_lossy = self._folding != analyzer
        # Lemmas depend on case and accents, so these go after the analyzer's other rules.
        written = self._folding.replace(lowercase=False, strip_accents=False) if self._is_lossy else analyzer
        parsed = parse(entries, written)
        slot_of = self._slots_for([phrase for readings in parsed for phrase in readings])
        numbers = {slot: number for number, slot in enumerate(dict.fromkeys(slot_of.values()))}
        paths = [
            [tuple((numbers[slot_of[text]], link) for text, link in phrase) for phrase in readings]
            for readings in parsed
        ]
        self._trie, entries_at = _build_trie(paths, len(numbers))
        #: The entries that end at each node. `find` gives nodes.
        self.entries_at: list[list[int]] = entries_at
        #: The entries that hold no word, and so match nothing.
        self.wordless = [entry for entry, readings in enumerate(parsed) if not readings]
        #: The terms and wildcards that it looks for.
        self.terms = sorted({text.replace(WILDCARD, "*") for _, text in numbers if text})
        self._terms = SlotLookup({text: number for (kind, text), number in numbers.items() if kind == _TERM})
        self._written = SlotLookup(
            {text: number for (kind, text), number in numbers.items() if kind == _WRITTEN}
        )
        self._dropped = [numbers[slot] for slot in [(_DROPPED, ""), (_WRITTEN, WILDCARD)] if slot in numbers]
        #: The analyzer whose Tokens `find` takes.
        self.reader = written if self._needs_written_words(list(numbers)) else analyzer

    def read(self, texts: Texts | Tokens, n_jobs: int | None) -> Tokens:
        """The texts as `find` takes them."""
        if not isinstance(texts, Tokens):
            return self.reader.tokens(texts, n_jobs=n_jobs)
        tokens = self.analyzer.tokens(texts)
        return tokens if self.reader is self.analyzer else tokens.read_again(self.reader, n_jobs)

    def find(self, tokens: Tokens, n_jobs: int | None) -> Int64s:
        """A row for each match, overlapping or not: its first and last position in `tokens.ids`, and its node."""
        _, slots, uses = next(self._with_slots([tokens]))
        return find_phrases(Rows(tokens.offsets, tokens.ids), slots, uses, self._trie, n_jobs)

    def map(
        self, then: Callable[[Tokens, Int64s], Result], texts: Texts | Tokens, n_jobs: int | None
    ) -> Iterator[Result]:
        """Yield `then` of each batch and of what `find` finds in it. It runs on the threads, in bounded memory."""

        def search(job: tuple[Tokens, Rows, Bytes]) -> Result:
            tokens, slots, uses = job
            return then(tokens, find_phrases(Rows(tokens.offsets, tokens.ids), slots, uses, self._trie, 1))

        if isinstance(texts, Tokens):
            batches = self.read(texts, n_jobs).parts()
        else:
            batches = self.reader.token_batches(texts, n_jobs=n_jobs)
        return stream_threads(search, self._with_slots(batches), n_jobs)

    def _with_slots(self, batches: Iterable[Tokens]) -> Iterator[tuple[Tokens, Rows, Bytes]]:
        """The batches share a table of words, which may grow. Each word is looked up once."""
        offsets, slots = np.array([0, len(self._dropped)], np.int64), np.array(self._dropped, np.int32)
        uses, known = np.full(MARKS, CONTINUES, np.uint8), 0
        comes_later = np.isin(np.arange(len(self._trie.firsts)), self._trie.edge_slots)
        uses[MARKS + Tokens.GAP] |= OPENS * bool((self._trie.firsts[slots] >= 0).any())
        for tokens in batches:
            if (size := len(tokens.strings)) > known:
                words, filled = self._filled_slots(tokens.strings[known:])
                used = int(offsets[known + 1])
                offsets, uses = grown(offsets, size + 2), grown(uses, MARKS + size)
                slots = grown(slots, used + len(filled))
                offsets[known + 1 : size + 2] = used + offsets_of(np.bincount(words, minlength=size - known))
                slots[used : used + len(filled)] = filled[np.argsort(words, kind="stable")]
                uses[MARKS + known + words[self._trie.firsts[filled] >= 0]] |= OPENS
                uses[MARKS + known + words[comes_later[filled]]] |= CONTINUES
                known = size
            yield tokens, Rows(offsets, slots), uses

    def _filled_slots(self, words: Strings) -> tuple[Int64s, Ids]:
        """Pairs of a word's position and a slot that it fills."""
        terms = written = words
        if self.reader is not self.analyzer:
            terms, written = each_word(words, self.analyzer), each_word(words, self._folding)
        pairs = [*self._terms(terms), *self._written(written), (np.zeros(0, np.int64), np.zeros(0, np.int32))]
        return np.concatenate([pair[0] for pair in pairs]), np.concatenate([pair[1] for pair in pairs])

    def _slots_for(self, phrases: list[Phrase]) -> dict[str | None, _Slot]:
        words = list(dict.fromkeys(word.text for phrase in phrases for word in phrase if word.text))
        terms = written = words
        if self._is_lossy:
            terms, written = (
                each_word(Strings.of(words), a).to_list() for a in (self.analyzer, self._folding)
            )
        slots: dict[str | None, _Slot] = {None: (_DROPPED, "")}
        for word, term, spelling in zip(words, terms, written, strict=True):
            slots[word] = (_TERM, term) if term and WILDCARD not in word else (_WRITTEN, spelling)
        return slots

    def _needs_written_words(self, slots: list[_Slot]) -> bool:
        analyzer, written = self.analyzer, [text for kind, text in slots if kind == _WRITTEN]
        if not (self._is_lossy and written):
            return False
        if analyzer.reduce or analyzer.spelling or analyzer.min_length > 1:
            return True
        stop_words = each_word(Strings.of(analyzer.stop_list), self._folding)
        fits_stop_word = any(len(which) for which, _ in self._written(stop_words))
        return fits_stop_word or not all(WILDCARD in text for text in written)


class SlotLookup:
    """From words to the slots that they fill, be those whole words or wildcards."""

    def __init__(self, slots: dict[str, int]) -> None:
        whole = {text: slot for text, slot in slots.items() if text and WILDCARD not in text}
        self._whole = StringTable.of(Strings.of(whole)), np.array(list(whole.values()), np.int32)
        by_size: dict[int, dict[str, int]] = defaultdict(dict)
        self._others: list[tuple[re.Pattern[str], StringTable, int, int]] = []
        for text, slot in slots.items():
            head, *rest = text.split(WILDCARD)
            size = len(head.encode(errors="surrogatepass"))
            if rest == [""]:
                by_size[size][head] = slot
            elif rest:
                # Taking the first place where each middle part fits is enough, and never backtracks.
                middle = "".join(f"(?>.*?{re.escape(part)})" for part in rest[:-1])
                pattern = re.compile(f"{re.escape(head)}{middle}.*{re.escape(rest[-1])}", re.DOTALL)
                self._others.append((pattern, StringTable.of(Strings.of([head or rest[-1]])), size, slot))
        self._prefixes = [
            (size, StringTable.of(Strings.of(heads)), np.array(list(heads.values()), np.int32))
            for size, heads in by_size.items()
        ]

    def __call__(self, words: Strings) -> Iterator[tuple[Int64s, Ids]]:
        """Positions among the words, and the slot that each fills."""
        if len(self._whole[1]):
            yield _found(words, *self._whole)
        for size, table, slots in self._prefixes:
            yield _found(_heads(words, size), table, slots)
        for pattern, edge, size, slot in self._others:  # Only words with the right start or end are tried.
            tails = Strings(
                words.data, np.maximum(words.starts, words.ends - edge.strings().size), words.ends
            )
            which = np.flatnonzero(edge.find(_heads(words, size) if size else tails) >= 0)
            fits: Flags = np.array([bool(pattern.fullmatch(w)) for w in words[which].to_list()], np.bool_)
            yield which[fits], np.full(fits.sum(), slot, np.int32)


def _heads(words: Strings, size: int) -> Strings:
    return Strings(words.data, words.starts, np.minimum(words.ends, words.starts + size))


def _found(words: Strings, table: StringTable, slots: Ids) -> tuple[Int64s, Ids]:
    numbers = table.find(words)
    which = np.flatnonzero(numbers >= 0)
    return which, slots[numbers[which]]


def with_all_words(analyzer: Analyzer) -> Analyzer:
    """One that neither stems, mends nor removes a word, but still folds case and accents."""
    return analyzer.replace(reduce=None, spelling=False, stop_words=False, extra_stop_words=(), min_length=1)


def each_word(words: Strings, analyzer: Analyzer, lexicon: Lexicon | None = None) -> Strings:
    """What the analyzer's rules make of each word; "" if they remove it."""
    rules = analyzer.rules
    normal = rules.mapper(words)
    if not rules.word_rules or not len(words):
        return normal
    lexed = rules.lexer(normal)  # It tells a word from a number or an address, which are not stemmed.
    kinds, (offsets, items) = np.zeros(len(words), np.uint8), lexed.rows
    single = np.flatnonzero(np.diff(offsets) == 1)
    single = single[items[offsets[single]] >= 0]
    kinds[single] = lexed.kinds[items[offsets[single]]]
    terms, (offsets, ids) = rules.word_rules(normal, kinds, StemLookup(lexicon or Lexicon(), learns=False))
    last = ids[offsets[1:] - 1]
    return Strings(terms.data, np.append(terms.starts, 0)[last], np.append(terms.ends, 0)[last])


def _build_trie(paths: list[list[tuple[tuple[int, int], ...]]], n_slots: int) -> tuple[Trie, list[list[int]]]:
    """From each entry's readings, as steps of a slot and a link. Also returns the entries of each node."""
    edges: dict[tuple[int, int, int], int] = {}
    endings: dict[int, list[int]] = defaultdict(list)
    for entry, readings in enumerate(paths):
        for path in readings:
            node = -1
            for slot, link in path:
                node = edges.setdefault((node, slot, link), len(edges))
            endings[node].append(entry)
    table = np.fromiter(chain(*((*key, node) for key, node in sorted(edges.items()))), np.int32).reshape(
        -1, 4
    )
    from_root, deeper = table[table[:, 0] < 0], table[table[:, 0] >= 0]
    firsts = np.full(n_slots, -1, np.int32)
    firsts[from_root[:, 1]] = from_root[:, 3]
    entries_at = [endings.get(node, []) for node in range(len(edges))]
    offsets = offsets_of(np.bincount(deeper[:, 0], minlength=len(edges)))
    slots, links, targets = (deeper[:, column].copy() for column in (1, 2, 3))
    is_final = np.array(list(map(bool, entries_at)), np.bool_)
    return Trie(firsts, offsets, slots, links, targets, is_final), entries_at
