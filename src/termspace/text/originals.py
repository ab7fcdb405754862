"""The texts behind Tokens, cut into short pieces so that any word can be found again without reading far."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from termspace.engine.runtime.memory import grown
from termspace.engine.runtime.threads import row_blocks
from termspace.engine.scan.excerpts import cut_pieces
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.rows import Rows
from termspace.engine.strings import PADDING, Strings, buffer, offsets_of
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


class OriginalsJoiner:
    """Copies each batch's texts as it comes, so that the next batch can use its memory again."""

    def __init__(self) -> None:
        self._data, self._is_tokenized = buffer(0), False
        zero = np.zeros(1, np.int64)
        self._byte_offsets, self._id_offsets, self._sizes = [zero], [zero], [zero[:0]]
        self._bytes = self._ids = 0

    def add(self, part: Originals) -> None:
        first, last = part.byte_offsets[[0, -1]].tolist()
        end = self._bytes + last - first
        self._data = grown(self._data, end + PADDING, zeros=False)
        self._data[self._bytes : end] = part.data[first:last]
        self._byte_offsets.append(part.byte_offsets[1:] + (self._bytes - first))
        self._id_offsets.append(part.id_offsets[1:] + self._ids)
        self._sizes.append(part.stops - part.firsts)
        self._bytes, self._ids, self._is_tokenized = end, self._ids + part.id_offsets[-1], part.is_tokenized

    def joined(self) -> Originals:
        byte_offsets, id_offsets = np.concatenate(self._byte_offsets), np.concatenate(self._id_offsets)
        pieces, data = offsets_of(np.concatenate(self._sizes)), self._data[: self._bytes + PADDING]
        return Originals(data, byte_offsets, id_offsets, pieces[:-1], pieces[1:], self._is_tokenized)
