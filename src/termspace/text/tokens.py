"""The words of texts in order: the stage between texts and counts."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from operator import index
from typing import Any, Final, overload

import numpy as np

from termspace.counts.counting import MOST_SCANNER_BYTES, take_idle
from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.counts.totals import Totals, merge
from termspace.engine.runtime.memory import keep_freed_memory
from termspace.engine.runtime.threads import map_threads, row_blocks, stream_threads
from termspace.engine.scan import rows as marks
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.memo import Renumbering
from termspace.engine.scan.rows import Rows, renumber_into
from termspace.engine.sparse.counting import sorted_totals
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Array, Ids, Int64s, Offsets
from termspace.support.progress import report_progress
from termspace.text.originals import Originals, OriginalsJoiner, scan_in_pieces
from termspace.text.scanner import Recipe, Scanner

_BATCH_IDS = 1 << 17


class Tokens:
    """Each text's words in order, as ids into one table. `Analyzer.tokens` makes it, and every model takes it.

    `tokens[i]` is the list of the words of text i. A slice, a list of rows or a mask gives `Tokens` with the
    same table. Among the `ids` stand negative marks, any of which may follow another:

    - `Tokens.GAP`: one word was removed here, such as a stop word or a dropped number.
    - `Tokens.END`: a sentence ends, or there is a blank line.
    - `Tokens.PAUSE`: other punctuation was dropped, such as a comma. A hyphen after a word leaves no mark.
    - `Tokens.ALSO`: the next id is another reading of the word before it, and takes no position of its own.
      Only `compounds="both"` gives these.
    - `Tokens.GLUE`: no space stands between these two characters of a script such as Chinese.

    It also keeps the texts, so that `explore.concordance` can quote them. A pickle leaves them out.

    Attributes
    ----------
    terms : list of str
        The table of words. From `Analyzer.tokens`, it is in code point order.
    ids : ndarray of int32
        The words and marks of all the texts, end to end. Read-only.
    offsets : ndarray of int64
        Text i is `ids[offsets[i]:offsets[i + 1]]`. Read-only.
    analyzer : Analyzer
        The one that made them.

    Examples
    --------
    >>> import termspace as ts
    >>> analyzer = ts.Analyzer(stop_words=["and"])
    >>> tokens = analyzer.tokens(["Salt and pepper, please.", "More salt"])
    >>> len(tokens), tokens[0]
    (2, ['salt', 'pepper', 'please'])
    >>> tokens.terms
    ['more', 'pepper', 'please', 'salt']
    >>> tokens.ids[: tokens.offsets[1]].tolist() == [3, tokens.GAP, 1, tokens.PAUSE, 2, tokens.END]
    True
    >>> analyzer.replace(words=(2, 2)).count(tokens).terms
    ['more salt', 'pepper please']
    """

    GAP: Final = marks.GAP
    END: Final = marks.END
    PAUSE: Final = marks.PAUSE
    ALSO: Final = marks.ALSO
    GLUE: Final = marks.GLUE

    def __init__(
        self,
        analyzer: Any,
        strings: Strings,
        rows: Rows,
        lexicon: Lexicon,
        originals: Originals | None = None,
    ) -> None:
        self._analyzer, self._strings, self._rows = analyzer, strings, rows
        #: What the stemmer and the speller made of each word, for the models that are fitted on these.
        self.lexicon = lexicon
        #: The texts, if they were kept.
        self.originals = originals

    @property
    def analyzer(self) -> Any:
        return self._analyzer

    @property
    def ids(self) -> Ids:
        return _read_only(self._rows.ids)

    @property
    def offsets(self) -> Offsets:
        return _read_only(self._rows.offsets)

    @cached_property
    def terms(self) -> list[str]:
        return self._strings.to_list()

    @property
    def strings(self) -> Strings:
        """The same words as `terms`, without the cost of making Python strings."""
        return self._strings

    def __len__(self) -> int:
        return len(self._rows.offsets) - 1

    @overload
    def __getitem__(self, which: int) -> list[str]: ...

    @overload
    def __getitem__(self, which: slice | list[int] | Array) -> "Tokens": ...

    def __getitem__(self, which: Any) -> "list[str] | Tokens":
        offsets, ids = self._rows
        if isinstance(which, slice) or np.ndim(which):
            if not isinstance(which, slice) and not len(which):
                which = slice(0)
            starts, ends = offsets[:-1][which], offsets[1:][which]
            taken = offsets_of(ends - starts)
            if len(starts) and (starts[1:] == ends[:-1]).all():
                ids = ids[starts[0] : ends[-1]]
            else:
                ids = ids[np.repeat(starts - taken[:-1], ends - starts) + np.arange(taken[-1])]
            originals = self.originals and self.originals[which]
            return Tokens(self._analyzer, self._strings, Rows(taken, ids), self.lexicon, originals)
        if not -len(self) <= (row := index(which)) < len(self):
            raise IndexError(f"There is no text {row} among {len(self):,}.")
        ids = ids[offsets[:-1][row] : offsets[1:][row]]
        return self._strings[ids[ids >= 0]].to_list()

    def __iter__(self) -> Iterator[list[str]]:
        names = np.array(self._strings.to_list(), object)
        for _, offsets, ids in self.batches():
            assert ids is not None
            words = names[ids[ids >= 0]].tolist()
            yield from (words[a:b] for a, b in pairwise(offsets_of(ids >= 0)[offsets].tolist()))

    def __repr__(self) -> str:
        return (
            f"<Tokens of {len(self):,} texts and {len(self._strings):,} distinct words by {self._analyzer!r}>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        rows = Rows(self.offsets, self.ids)
        return _unpickled, (self._analyzer, self._strings, rows, self.lexicon)

    def parts(self) -> Iterator["Tokens"]:
        """The same texts, a batch at a time."""
        offsets = self._rows.offsets
        for first, last in row_blocks(offsets + np.arange(len(offsets)), _BATCH_IDS) if len(self) else ():
            yield self[first:last]

    def batches(self) -> Iterator[Batch]:
        """The same words, as a scanner takes them."""
        return (Batch(self._strings, part._rows.offsets, part.ids) for part in self.parts())

    def texts_at(self, positions: Int64s) -> Int64s:
        """The text that each of some positions in `ids` belongs to."""
        return np.searchsorted(self._rows.offsets, positions, "right") - 1

    def require_originals(self) -> Originals:
        """The texts, or an error that says why they are gone."""
        if self.originals is None:
            raise ValueError(
                "This needs the words as they were written, and these Tokens do not hold their texts: they were "
                "pickled, or made in batches or with keep_texts=False. Pass the texts themselves."
            )
        return self.originals

    def read_again(self, analyzer: Any, n_jobs: int | None) -> "Tokens":
        """The same texts under other rules about words. They are not cut by a tokenizer or parsed again."""
        return read_tokens(analyzer, self.require_originals().batches(), n_jobs, keep_texts=True)


def _read_only(array: Array) -> Array:
    """Kernels trust these indices. Unlike a plain view, this one cannot be made writable again."""
    return np.frombuffer(array.data.toreadonly(), array.dtype)


def _unpickled(analyzer: Any, strings: Strings, rows: Rows, lexicon: Lexicon) -> Tokens:
    return Tokens(
        analyzer, strings, Rows(np.require(rows.offsets, None, "W"), np.require(rows.ids, None, "W")), lexicon
    )


def stream_tokens(
    analyzer: Any,
    recipe: Recipe,
    batches: Iterable[Batch],
    fixed: StringTable | None,
    lexicon: Lexicon | None,
    n_jobs: int | None,
) -> Iterator[Tokens]:
    """The words of each batch, as ids into the `fixed` table, or else into one that grows."""
    keep_freed_memory()
    lookup = StemLookup(lexicon or Lexicon(), learns=fixed is None and lexicon is None)
    table = StringTable() if fixed is None else fixed
    strings = table.strings()
    idle: list[tuple[Scanner, Renumbering]] = []

    def scan(batch: Batch) -> tuple[Rows, Strings, Renumbering]:
        scanner, to_shared = take_idle(idle) or (recipe.new_scanner(fixed, lookup), Renumbering())
        offsets, ids = scanner.words(batch)
        words = scanner.table.strings()
        if fixed is None or scanner.nbytes < MOST_SCANNER_BYTES:
            idle.append((scanner, to_shared))
        # The copy lets go of the scanner's spare room.
        return Rows(offsets, ids.copy()), words, to_shared

    n_texts = 0
    for rows, words, to_shared in stream_threads(scan, batches, n_jobs):
        if fixed is None:  # Words join the table here, in the texts' order, whichever thread met them first.
            to_shared(rows, words, table.intern)
            strings = table.strings()
        n_texts += len(rows.offsets) - 1
        report_progress(f"Reading words: {n_texts:,} texts")
        yield Tokens(analyzer, strings, rows, lookup.lexicon)


def read_tokens(analyzer: Any, batches: Iterable[Batch], n_jobs: int | None, *, keep_texts: bool) -> Tokens:
    """All the words, in code point order. As in counting, each thread has its own numbers until the end."""
    keep_freed_memory()
    recipe, lookup = analyzer.rules_in_order, StemLookup(Lexicon(), learns=True)
    idle: list[Scanner] = []

    def scan(batch: Batch) -> tuple[int, Rows, Originals | None]:
        scanner = take_idle(idle) or recipe.new_scanner(None, lookup)
        texts: Originals | None
        (offsets, ids), texts = scan_in_pieces(scanner, batch) if keep_texts else (scanner.words(batch), None)
        idle.append(scanner)
        return id(scanner), Rows(offsets, ids.copy()), texts  # The copy lets go of the scanner's spare room.

    parts, joiner, n_texts = [], OriginalsJoiner(), 0
    for source, rows, originals in stream_threads(scan, batches, n_jobs):
        parts.append((source, rows))
        if originals:
            joiner.add(originals)
        n_texts += len(rows.offsets) - 1
        report_progress(f"Reading words: {n_texts:,} texts")
    if not parts:
        none = Rows(np.zeros(1, np.int64), np.zeros(0, np.int32))
        return Tokens(analyzer, Strings.of([]), none, Lexicon(), joiner.joined())
    tables = {id(scanner): scanner.table.strings() for scanner in idle}
    idle.clear()
    strings, places = _in_order(list(tables.values()), n_jobs)
    rows = _joined(parts, dict(zip(tables, places, strict=True)), n_jobs)
    return Tokens(analyzer, strings, rows, lookup.lexicon, joiner.joined() if keep_texts else None)


def _in_order(tables: list[Strings], n_jobs: int | None) -> tuple[Strings, list[Ids]]:
    """The words of all the tables in code point order, and the place there of each table's words."""

    def sort(words: Strings) -> tuple[Totals, Ids]:
        once, kinds = np.ones((len(words), 2), np.int64), np.zeros(len(words), np.int8)
        words, _, _, ranks = sorted_totals(words, once, kinds)
        return Totals.unseen(words), ranks

    parts, ranks = zip(*map_threads(sort, tables, n_jobs), strict=True)
    totals, places = merge(parts)
    return totals.terms, [place.take(rank) for place, rank in zip(places, ranks, strict=True)]


def _joined(parts: list[tuple[int, Rows]], places: dict[int, Ids], n_jobs: int | None) -> Rows:
    """The rows end to end, each renumbered by the `places` of its source. It empties the list."""
    starts = offsets_of(np.array([len(rows.ids) for _, rows in parts])).tolist()
    ends = [rows.offsets[1:] + start for (_, rows), start in zip(parts, starts, strict=False)]
    ids = np.empty(starts.pop(), np.int32)

    def write(job: tuple[int, int, Rows]) -> None:
        start, source, rows = job
        renumber_into(rows.ids, places[source], ids[start:])

    parts.reverse()  # Each is freed once it is written, so that the ids are not in memory twice.
    map_threads(write, ((start, *parts.pop()) for start in starts), n_jobs)
    return Rows(np.concatenate([np.zeros(1, np.int64), *ends]), ids)
