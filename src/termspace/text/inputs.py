"""Whatever holds the texts, as batches of UTF-8."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, islice
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from termspace.engine.runtime.threads import row_blocks
from termspace.engine.strings import Strings
from termspace.support.arrays import Array
from termspace.text.token_lists import framed

#: A list, generator, array, column, one-column frame or Corpus of texts. A text may be a list of tokens.
Texts = Iterable[Any]
LONGEST_TEXT_BYTES = 2**30
#: Small enough for a batch's arrays to stay in the cache, large enough to hide Python's share.
BATCH_BYTES = 1 << 19
_SAMPLE_ROWS, _MOST_ROWS = 256, 1 << 14


@runtime_checkable
class ArrowSource(Protocol):
    def arrow_batches(self) -> Iterator[Any]: ...


class Batches(NamedTuple):
    """Texts that `batches` has made already."""

    strings: Iterable[Strings]


def batches(texts: Texts) -> Iterator[Strings]:
    """The texts in order, a missing one as an empty one. The batches are never empty."""
    if type(texts) is list:
        # A caller that reads an Arrow stream twice keeps it as a list of record batches.
        if texts and type(texts[0]).__name__ == "RecordBatch":
            return _from_arrow(map(_column, texts))
        return from_python(texts)
    if isinstance(texts, Batches):
        return iter(texts.strings)
    if isinstance(texts, ArrowSource):
        return _from_arrow(texts.arrow_batches(), checked=getattr(texts, "checks_utf8", False))
    column = _column(texts)
    if _is_from("pandas", column):
        return _from_pandas(column)
    if _is_from("pyarrow", column):
        return _from_arrow(_chunks(column))
    if _is_from("polars", column) and column.dtype == sys.modules["polars"].String:
        return _from_arrow(_chunks(column.to_arrow()))
    return from_python(column)


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas's NA and NaT."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def _is_from(library: str, value: Any) -> bool:
    """Recognise a library's objects without importing it."""
    return any(kind.__module__.partition(".")[0] == library for kind in type(value).__mro__)


def _column(texts: Any) -> Any:
    if isinstance(texts, str | bytes | os.PathLike):
        raise TypeError(
            f"Expected many texts, got one {type(texts).__name__}. "
            "For a single text, pass [text]; for a file, pass termspace.read(path)."
        )
    if isinstance(texts, Mapping) or not (isinstance(texts, Iterable) or hasattr(texts, "__getitem__")):
        raise TypeError(f"Expected a list or a column of texts, got {type(texts).__name__}.")
    if isinstance(texts, np.ndarray):
        if texts.ndim == 0 or texts.shape[1:] not in ((), (1,)):
            raise ValueError(f"Expected one column of texts, got an array of shape {texts.shape}.")
        return texts.reshape(-1)
    names = texts.schema.names if _is_from("pyarrow", texts) and hasattr(texts, "schema") else None
    if names is None and hasattr(type(texts), "columns") and getattr(texts, "ndim", 2) == 2:
        names = list(texts.columns)
    if names is None:
        return texts
    if len(names) != 1:
        listed = ", ".join(map(str, names))
        raise ValueError(f"Expected one column of texts, got {len(names)}: {listed}. Pass just one of them.")
    return texts if _is_arrow_stream(texts) else texts[names[0]]


def _is_arrow_stream(value: Any) -> bool:
    return _is_from("pyarrow", value) and hasattr(value, "read_next_batch")


def _cut(offsets: Array) -> list[tuple[int, int]]:
    """Ranges of rows of about `BATCH_BYTES`. Each row counts a little, so that empty ones add up too."""
    return row_blocks(offsets + np.arange(len(offsets)) * 8, BATCH_BYTES)


def _checked(texts: Strings, first_row: int) -> Strings:
    if texts.ends[-1] - texts.starts[0] > LONGEST_TEXT_BYTES:
        sizes = texts.ends - texts.starts
        if sizes.max() > LONGEST_TEXT_BYTES:
            raise ValueError(
                f"Row {first_row + sizes.argmax()} is a text of {sizes.max():,} bytes, "
                f"and the limit is {LONGEST_TEXT_BYTES:,}. Cut it into parts."
            )
    return texts


def from_python(
    texts: Iterable[Any], row: int = 0, as_text: Callable[[Any, int], str] | None = None
) -> Iterator[Strings]:
    """`as_text` makes a text of an item and its row, in a batch that holds something other than strings."""
    listed = texts if type(texts) is list else None
    items, wanted, done = iter(texts), _SAMPLE_ROWS, 0
    sample: list[Any] = []
    while chunk := listed[done : done + wanted] if listed else [*sample, *islice(items, wanted)]:
        try:
            encoded = Strings.of_own_list(chunk)
        except TypeError:
            encoded = Strings.of(list(map(as_text or _text, chunk, count(row + done))))
        size = encoded.ends.item(-1)
        # The first rows only tell how long texts are. As a batch, they would start a thread for nothing.
        is_sample = not done and not sample and len(chunk) == _SAMPLE_ROWS and size < BATCH_BYTES // 4
        sample = chunk if is_sample else []
        if not is_sample:
            if size <= min(2 * BATCH_BYTES, LONGEST_TEXT_BYTES):
                yield encoded
            else:
                _checked(encoded, row + done)
                yield from (encoded[a:b] for a, b in _cut(np.append(0, encoded.ends)))
            done += len(chunk)
        if listed and done == len(listed):
            return
        wanted = max(1, min(_MOST_ROWS, 32 * wanted, len(chunk) * BATCH_BYTES // (size + 1)))
        if listed:  # If all are little more than a batch, threads would cost what they gain.
            wanted = len(listed) if len(listed) <= 1.25 * wanted else _tapered(wanted, len(listed) - done)


def _tapered(full: int, left: int) -> int:
    """The rows for the next batch. The last ones are smaller, so that threads finish together."""
    return left if left <= full // 2 else min(full, max(full // 3, left // 3, 1))


def _text(item: Any, row: int) -> str:
    if isinstance(item, str):
        return item
    if is_missing(item):
        return ""
    if isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim == 1):
        return framed(item, row)
    if _is_from("polars", item):
        return framed(item.to_list(), row)
    advice = "Decode it first." if isinstance(item, bytes) else "Convert it with str(), or leave it out."
    raise TypeError(f"Row {row} is not a text but {type(item).__name__}: {item!r:.60}. {advice}")


def _from_pandas(column: Any) -> Iterator[Strings]:
    """A Series or an Index, or the array inside one, which is what `.values` and `.unique()` give."""
    array = getattr(column, "array", column)
    if "pyarrow" in (getattr(getattr(array, "dtype", None), "storage", None) or ""):
        return _from_arrow(_chunks(array.__arrow_array__()))
    return from_python(column.to_numpy(object) if hasattr(column, "to_numpy") else column)


def _chunks(column: Any) -> Iterable[Any]:
    if _is_arrow_stream(column):
        return (batch.column(0) for batch in column)
    return list(getattr(column, "chunks", [column]))


def _from_arrow(arrays: Iterable[Any], *, checked: bool = False) -> Iterator[Strings]:
    import pyarrow as pa

    row = 0
    for array in filter(len, arrays):
        if pa.types.is_dictionary(array.type):
            array = _without_views(array.dictionary).take(array.indices)
        array = _without_views(array)
        if array.type in (pa.string(), pa.large_string()):
            offset_type = np.int32 if array.type == pa.string() else np.int64
            yield from _from_arrow_strings(array, offset_type, row, checked)
        else:
            yield from from_python(array.to_pylist(), row)
        row += len(array)


def _without_views(array: Any) -> Any:
    """A string_view array has no offsets for the kernels to follow, and Arrow cannot `take` from one."""
    import pyarrow as pa

    return array.cast(pa.large_string()) if pa.types.is_string_view(array.type) else array


def _from_arrow_strings(array: Any, offset_type: type, row: int, checked: bool) -> Iterator[Strings]:
    validity, offsets, data = array.buffers()
    offsets = np.frombuffer(offsets, offset_type, len(array) + 1 + array.offset)[array.offset :]
    data = np.frombuffer(data or b"", np.uint8)
    for first, last in _cut(offsets):
        part = array[first:last]
        try:
            part.validate(full=not checked)  # Kernels trust their UTF-8.
        except ValueError as error:
            raise ValueError(f"Rows {row + first} to {row + last - 1} are not all UTF-8: {error}.") from None
        texts = _checked(Strings.from_bytes(data, offsets[first : last + 1]), row + first)
        if part.null_count:  # Arrow lets a missing value keep any bytes.
            bits = np.frombuffer(validity, np.uint8)[part.offset // 8 : (part.offset + len(part)) // 8 + 1]
            valid = np.unpackbits(bits, bitorder="little")[part.offset % 8 :][: len(part)]
            texts = Strings(texts.data, texts.starts, np.where(valid, texts.ends, texts.starts)).compact()
        yield texts
