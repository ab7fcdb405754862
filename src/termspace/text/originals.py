"""The texts behind Tokens, cut into short pieces so that any word can be found again without reading far."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from termspace.engine.runtime.memory import new_array
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.engine.scan.excerpts import cut_pieces
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.rows import Rows
from termspace.engine.strings import PADDING, Strings, offsets_of
from termspace.support.arrays import Array, Bytes, Int64s, Offsets
from termspace.text.inputs import BATCH_BYTES
from termspace.text.scanner import Scanner


@dataclass(frozen=True, eq=False)
class Originals:
    """The texts as the scanner met them: the visible text of HTML, or a tokenizer's tokens with spaces between."""

    data: Bytes
    #: Where each piece starts in `data`, and among the ids that the scanner gave.
    byte_offsets: Offsets
    id_offsets: Offsets
    #: Text i is the pieces from `firsts[i]` up to `stops[i]`.
    firsts: Int64s
    stops: Int64s
    #: Whether each piece is one token of a user's tokenizer, and a space.
    is_tokenized: bool

    def __getitem__(self, texts: slice | Array) -> "Originals":
        return replace(self, firsts=self.firsts[texts], stops=self.stops[texts])

    def pieces(self, which: Int64s) -> Batch:
        """Some pieces as a scanner takes them, each as a text."""
        strings = Strings(
            self.data, self.byte_offsets[which], self.byte_offsets[which + 1] - self.is_tokenized
        )
        return Batch(strings, np.arange(len(which) + 1) if self.is_tokenized else None)

    def texts(self) -> Strings:
        return Strings(self.data, self.byte_offsets[self.firsts], self.byte_offsets[self.stops])

    def batches(self) -> Iterator[Batch]:
        """The texts as a scanner takes them."""
        texts = self.texts()
        for first, last in row_blocks(offsets_of(texts.ends - texts.starts + 8), BATCH_BYTES):
            if not self.is_tokenized:
                yield Batch(texts[first:last])
                continue
            sizes = self.stops[first:last] - self.firsts[first:last]
            offsets = offsets_of(sizes)
            which = np.repeat(self.firsts[first:last] - offsets[:-1], sizes) + np.arange(offsets[-1])
            yield Batch(self.pieces(which).strings, offsets)


def scan_in_pieces(scanner: Scanner, batch: Batch) -> tuple[Rows, Originals]:
    """`scanner.words`, and the batch's texts."""
    if batch.offsets is None:
        texts = batch.strings
        if (texts.starts[1:] != texts.ends[:-1]).any():
            texts = texts.compact()
        forms, offsets = scanner.recipe.forms(Batch(texts))
        cuts, first_forms, firsts = cut_pieces(texts, forms, offsets)
        pieces = Batch(forms, first_forms)
    else:
        texts = Strings.of([token + " " for token in batch.strings.to_list()])
        cuts, firsts = np.append(0, texts.ends), batch.offsets
        pieces = Batch(batch.strings, np.arange(len(cuts)))
    offsets, ids = scanner.words(pieces)
    originals = Originals(texts.data, cuts, offsets, firsts[:-1], firsts[1:], batch.offsets is not None)
    return Rows(offsets[firsts], ids), originals


def join_originals(parts: list[Originals], n_jobs: int | None) -> Originals:
    """Those of consecutive batches. The list is emptied on the way, so that the texts are not in memory twice."""
    sizes = [(len(p.id_offsets) - 1, p.byte_offsets[-1] - p.byte_offsets[0], p.id_offsets[-1]) for p in parts]
    *starts, (n_pieces, size, _) = np.cumsum([(0, 0, 0), *sizes], axis=0).tolist()
    data = new_array((size + PADDING,), np.uint8, zeros=False)
    byte_offsets, id_offsets = np.empty((2, n_pieces + 1), np.int64)
    byte_offsets[0] = id_offsets[0] = 0
    pieces = offsets_of(np.concatenate([part.stops - part.firsts for part in parts]))
    is_tokenized = parts[0].is_tokenized

    def write(job: tuple[Originals, int, int, int]) -> None:
        part, piece, byte, first_id = job
        cuts = part.byte_offsets
        data[byte : byte + cuts[-1] - cuts[0]] = part.data[cuts[0] : cuts[-1]]
        np.add(cuts[1:], byte - cuts[0], out=byte_offsets[piece + 1 : piece + len(cuts)])
        np.add(part.id_offsets[1:], first_id, out=id_offsets[piece + 1 : piece + len(cuts)])

    parts.reverse()
    map_threads(write, ((parts.pop(), *start) for start in starts), n_jobs)
    return Originals(data, byte_offsets, id_offsets, pieces[:-1], pieces[1:], is_tokenized)
