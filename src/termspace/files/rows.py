"""The input's own table, written back with new columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import Any, NamedTuple

from termspace.files.columns import distinct_names
from termspace.files.corpus import Corpus
from termspace.files.table import Column, flags
from termspace.files.writers.text import write_delimited
from termspace.files.writing import Columns, table_writer
from termspace.storage.atomic import PathLike, replacing


class Written(NamedTuple):
    n_rows: int
    renamed: dict[str, str]  # the new columns whose names the table had already


def write_rows(
    path: PathLike, corpus: Corpus, added: Iterable[Columns] = (), kept: Sequence[bool] | None = None
) -> Written:
    """Write the corpus's rows with all their columns, and then the `added` ones, a batch at a time.

    Each item of `added` has the new values of the next rows, however many. `kept` says which rows to write.
    """
    write = table_writer(path)
    rows = corpus._table.rows(typed=write is not write_delimited)
    pieces = iter(added)
    first = next(pieces, {})
    names = distinct_names(first, taken=rows.names)
    batches = side_by_side(rows.batches, chain([first], pieces), corpus.name) if first else rows.batches
    n_rows = 0

    def selected() -> Iterator[list[Column]]:
        nonlocal n_rows
        start = 0
        for batch in batches:
            if kept is not None:
                wanted = kept[start : (start := start + len(batch[0]))]
                mask = flags(wanted)
                batch = [list(compress(c, wanted)) if isinstance(c, list) else c.filter(mask) for c in batch]
            n_rows += len(batch[0])
            yield batch

    whole = replace(rows, names=rows.names + names, batches=selected(), prose=corpus.text_columns or ["text"])
    whole.count = lambda: len(corpus) if kept is None else sum(kept)
    with replacing(path) as draft:
        write(draft, whole)
    return Written(n_rows, {old: new for old, new in zip(first, names, strict=True) if old != new})


def side_by_side(
    batches: Iterable[list[Column]], pieces: Iterable[Columns], file: str
) -> Iterator[list[Any]]:
    """Join two streams of the same rows, which are cut at different places."""
    changed = ValueError(f"{file} changed while it was being read. Run the command again.")
    unread = (columns for piece in pieces if (columns := list(piece.values()))[0])
    piece: list[list[Any]] = [[]]
    used = 0
    for batch in batches:
        while len(batch[0]):
            if used == len(piece[0]):
                piece, used = next(unread, []), 0
                if not piece:
                    raise changed
            size = min(len(batch[0]), len(piece[0]) - used)
            yield [column[:size] for column in batch] + [column[used : used + size] for column in piece]
            batch, used = [column[size:] for column in batch], used + size
    if used < len(piece[0]) or next(unread, None):
        raise changed
