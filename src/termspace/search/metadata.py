"""Columns of values beside the texts, and the filters on them.

A column is its distinct values in order, and the narrowest code for each row. So any range is a range of codes,
and a filter reads a byte or two of each row. Times are kept as the clock showed them, so that a day is the local one,
as in `explore`. Those with a zone have a second, hidden column of their offsets from UTC, in seconds.
"""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np

from termspace.engine.strings import Strings
from termspace.search.segments import Segments
from termspace.support.arrays import Array, Flags, Int64s
from termspace.support.columns import column_values
from termspace.text.inputs import is_missing

_KINDS = {"O": "strings", "b": "booleans", "i": "numbers", "f": "numbers", "M": "dates"}
_MOMENT = np.dtype("datetime64[us]")
_PERIOD = re.compile(r"\d{4}(-\d\d){0,2}")
#: Comparing with more ranges than this is slower than looking each code up.
_MOST_RANGES = 12
_OFFSETS = "\0offsets"


class Column(NamedTuple):
    values: Array
    #: One more than the place in `values`, or 0 for a missing value.
    codes: Array

    @classmethod
    def of(cls, name: str, given: Any) -> dict[str, "Column"]:
        """The column under its name, and that of its offsets if it has any."""
        import pyarrow as pa
        import pyarrow.compute as pc

        is_column = hasattr(given, "__array__") and getattr(given, "ndim", 1) == 1
        try:
            if hasattr(given, "to_arrow"):
                array = given.to_arrow()
            elif isinstance(given, pa.Array | pa.ChunkedArray):
                array = given
            else:
                given = given if is_column else list(column_values(given, name))
                array = pa.array(given, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            raise TypeError(
                f"The metadata {name!r} must be all strings, all numbers or all dates. {error}"
            ) from None
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
            plain = pa.large_string()
        elif pa.types.is_timestamp(kind) or pa.types.is_date(kind):
            plain = pa.timestamp("us")
        elif pa.types.is_floating(kind) or pa.types.is_decimal(kind) or kind == pa.uint64():
            plain = pa.float64()
        elif pa.types.is_integer(kind) or kind == pa.bool_():
            plain = kind if kind == pa.bool_() else pa.int64()
        else:
            raise TypeError(f"The metadata {name!r} holds {kind}. It must be strings, numbers or dates.")
        if kind == pa.float32():  # By its digits, or 4.1 would not be found.
            array = array.cast(pa.string())
        array, offsets = array.cast(plain, safe=plain != pa.timestamp("us")), None
        if pa.types.is_timestamp(kind):
            offsets = _offsets(given, array, kind.tz)
        if offsets is None:
            return {name: cls._encoded(array)}
        local = pc.add(array, offsets.fill_null(0).cast(pa.duration("s")))
        return {name: cls._encoded(local), name + _OFFSETS: cls._encoded(offsets)}

    @classmethod
    def _encoded(cls, array: Any) -> "Column":
        import pyarrow.compute as pc

        distinct = array.unique()
        distinct = distinct.filter(pc.invert(distinct.is_null(nan_is_null=True))).sort()
        codes = np.asarray(pc.index_in(array, distinct).fill_null(-1)) + 1
        return cls(distinct.to_numpy(zero_copy_only=False), codes.astype(np.min_scalar_type(len(distinct))))

    def only(self, rows: Flags | Int64s) -> "Column":
        used = np.zeros(len(self.values) + 1, np.bool_)
        used[codes := self.codes[rows]] = used[0] = True
        return Column(self.values[used[1:]], (np.cumsum(used) - 1).astype(codes.dtype)[codes])

    def keep(self, name: str, listed: list[Any], allowed: Flags) -> None:
        """Clear the flag of each row that has none of the listed values."""
        ranges: list[tuple[int, int]] = []
        for start, stop in sorted(self._codes_of(name, one) for one in listed):
            if ranges and start <= ranges[-1][1]:
                ranges[-1] = ranges[-1][0], max(stop, ranges[-1][1])
            elif start < stop:
                ranges.append((start, stop))
        if len(ranges) > _MOST_RANGES:
            table = np.zeros(len(self.values) + 1, np.bool_)
            for start, stop in ranges:
                table[start:stop] = True
            allowed &= table.take(self.codes)
            return
        # Unsigned codes below the start wrap round to large ones.
        passing = (self.codes == a if b == a + 1 else self.codes - a <= b - 1 - a for a, b in ranges)
        found = next(passing, False)
        for more in passing:
            found |= more
        allowed &= found

    def _codes_of(self, name: str, wanted: Any) -> tuple[int, int]:
        if _is_absent(wanted):
            return 0, 1
        if not len(self.values):
            return 0, 0
        if not isinstance(wanted, slice):
            first, last = self._extent(name, wanted)
            return self._code(first, "left"), self._code(last, "right")
        if wanted.step is not None:
            raise ValueError(f"The range for {name!r} has a step. Give only its start and its stop.")
        start, stop = (
            end if bound is None else self._code(self._extent(name, bound)[0], "left")
            for bound, end in ((wanted.start, 1), (wanted.stop, len(self.values) + 1))
        )
        return start, stop

    def _code(self, value: Any, side: Any) -> int:
        return int(self.values.searchsorted(value, side)) + 1

    def _extent(self, name: str, value: Any) -> tuple[Any, Any]:
        """The first and last value that it stands for. They differ for a day, a month or a year."""
        kind = _KINDS[self.values.dtype.kind]
        if kind == "strings" and isinstance(value, str):
            return (boxed := np.array(value, object)), boxed
        if kind in ("numbers", "booleans") and isinstance(value, Real | Decimal | np.bool_):
            number = int(value) if isinstance(value, Integral | np.bool_) else float(str(value))
            return number, number
        if kind == "dates" and isinstance(value, str | datetime.date | np.datetime64):
            try:
                if isinstance(value, str) and not _PERIOD.fullmatch(value):
                    value = datetime.datetime.fromisoformat(value)
                value = _on_clock(value, 0)
                first = np.datetime64(value)
            except ValueError:
                raise ValueError(
                    f'{name!r} holds dates, and {value!r:.60} is none. Write "2024-03-31".'
                ) from None
            after = first + np.timedelta64(1, np.datetime_data(first.dtype)[0])  # type: ignore[call-overload]
            return first.astype(_MOMENT), after.astype(_MOMENT) - np.timedelta64(1, "us")
        raise TypeError(f"The metadata {name!r} holds {kind}, so it cannot be compared with {value!r:.60}.")


class MetadataSegment:
    """The columns of some rows. One that it lacks is missing for all of them."""

    def __init__(self, height: int, columns: dict[str, Column] | None = None) -> None:
        self.height, self.columns = height, columns or {}

    @classmethod
    def of(cls, table: Any) -> Self:
        """From a frame or a dict of columns."""
        names = table if isinstance(table, Mapping) else getattr(table, "column_names", None)
        names = getattr(table, "columns", None) if names is None else names
        if names is None:
            raise TypeError(f"metadata must be a frame, or a dict of columns; got {type(table).__name__}.")
        if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
            raise TypeError(
                f"The columns of metadata need distinct strings for names; got {list(names)!r:.80}."
            )
        columns = {key: column for name in names for key, column in Column.of(name, table[name]).items()}
        heights = {name: len(columns[name].codes) for name in names}
        if len(set(heights.values())) > 1:
            raise ValueError(f"The columns of metadata differ in length: {heights}.")
        return cls(max(heights.values(), default=0), columns)

    def __len__(self) -> int:
        return self.height

    def column(self, name: str) -> Column:
        if name in self.columns:
            return self.columns[name]
        return Column(np.empty(0, object), np.zeros(self.height, np.uint8))

    def __getitem__(self, row: int) -> dict[str, Any]:
        found = {
            name: values[codes[row] - 1 :].item(0)
            for name, (values, codes) in self.columns.items()
            if codes[row]
        }
        for name in [name for name in found if name + _OFFSETS in found]:
            zone = datetime.timezone(datetime.timedelta(seconds=found.pop(name + _OFFSETS)))
            found[name] = found[name].replace(tzinfo=zone)
        return found

    def keep(self, name: str, listed: list[Any], allowed: Flags) -> None:
        """As `Column.keep`. A wanted time that has a zone is set to the clock of each row."""
        column, offsets = self.column(name), self.column(name + _OFFSETS)
        if not len(offsets.values) or not any(map(_has_zone, listed)):
            column.keep(name, listed, allowed)
            return
        passing = np.zeros_like(allowed)
        for code, offset in enumerate([0, *offsets.values.tolist()]):
            column.keep(name, [_on_clock(one, offset) for one in listed], own := offsets.codes == code)
            passing |= own
        allowed &= passing

    @classmethod
    def joined(cls, segments: Sequence[Self]) -> Self:
        columns = {}
        for name in dict.fromkeys(name for segment in segments for name in segment.columns):
            parts = [segment.column(name) for segment in segments]
            filled = [part.values for part in parts if len(part.values)] or [parts[0].values]
            values, places = np.unique(np.concatenate(filled), return_inverse=True)
            cuts = np.cumsum([len(part.values) for part in parts])[:-1]
            codes = [
                np.append(0, own + 1).astype(np.min_scalar_type(len(values)))[part.codes]
                for part, own in zip(parts, np.split(places, cuts), strict=True)
            ]
            columns[name] = Column(values, np.concatenate(codes))
        return cls(sum(map(len, segments)), columns)

    def only(self, kept: Flags | Int64s) -> Self:
        height = int(np.count_nonzero(kept)) if kept.dtype == np.bool_ else len(kept)
        return type(self)(height, {name: column.only(kept) for name, column in self.columns.items()})

    def to_tree(self) -> list[Any]:
        trees = []
        for name, (values, codes) in self.columns.items():
            kind = values.dtype.kind
            saved = (
                Strings.of(values.tolist())
                if kind == "O"
                else values.astype(np.int64)
                if kind in "Mb"
                else values
            )
            trees.append({"name": name, "kind": kind, "values": saved, "codes": codes})
        return trees

    @classmethod
    def from_tree(cls, trees: list[Any], height: int) -> Self:
        columns = {}
        for name, kind, saved, codes in (
            map(tree.get, ("name", "kind", "values", "codes")) for tree in trees
        ):
            dtype = {"O": object, "b": np.bool_, "i": np.int64, "f": np.float64, "M": _MOMENT}[kind]
            values = np.array(saved.to_list(), object) if kind == "O" else saved.astype(dtype)
            if (codes.shape, codes.dtype.kind, values.ndim) != ((height,), "u", 1) or codes.max() > len(
                values
            ):
                raise ValueError("its metadata does not fit its ids")
            columns[name] = Column(values, codes)
        return cls(height, columns)


Metadata = Segments[MetadataSegment]


def column_names(segments: Iterable[MetadataSegment]) -> list[str]:
    names = dict.fromkeys(name for segment in segments for name in segment.columns)
    return [name for name in names if not name.endswith(_OFFSETS)]


def with_rows(
    old: Metadata | None, height: int, new: MetadataSegment, replaced: Int64s | None
) -> Metadata | None:
    """The metadata of `height` rows, and then of new ones. One that replaces a row keeps the columns not given."""
    if old is None:
        earlier = [MetadataSegment(height)] if height else []
        return Segments(*earlier, new).tidied() if new.columns else None
    for name, column in new.columns.items():
        held = [column.values, *(s.columns[name].values for s in old.segments if name in s.columns)]
        if len(kinds := list(dict.fromkeys(_KINDS[values.dtype.kind] for values in held if len(values)))) > 1:
            raise TypeError(
                f"The metadata {name!r} holds {kinds[1]}, and these are {kinds[0]}. Convert them."
            )
    if replaced is not None and not new.columns.keys() >= set(column_names(old.segments)):
        earlier_columns = _at(old, replaced).columns.items()
        kept = {name: own for name, own in earlier_columns if name.removesuffix(_OFFSETS) not in new.columns}
        new = MetadataSegment(len(new), kept | new.columns)
    return old.plus(new).tidied()


def keep_matching(metadata: Metadata | None, where: Mapping[str, Any], allowed: Flags) -> None:
    """Clear the flag of each row that fails one of the conditions."""
    if not isinstance(where, Mapping):
        raise TypeError(f'where must be a dict, such as {{"year": 2024}}; got {where!r:.60}.')
    segments = metadata.segments if metadata else ()
    for name, wanted in where.items() if len(allowed) else ():
        if name not in (names := column_names(segments)):
            known = f"Its columns are: {', '.join(names)}." if names else "Give it to add(metadata=...)."
            raise ValueError(f"This index has no metadata {name!r}. {known}")
        is_one = isinstance(wanted, str | bytes | Mapping) or not np.iterable(wanted)
        listed, first = [wanted] if is_one else list(column_values(wanted, f"values for {name!r}")), 0
        for segment in segments:
            segment.keep(name, listed, allowed[first : (first := first + len(segment))])


def _offsets(given: Any, moments: Any, zone: str | None) -> Any:
    """The seconds by which each time's clock is ahead of UTC, or None if none has a zone. `moments` are in UTC."""
    import pyarrow as pa

    if isinstance(given, list) or getattr(given, "dtype", None) == np.dtype(object):  # Each may have its own.
        ahead = [
            None if is_missing(one) else getattr(one, "tzinfo", None) and one.utcoffset() for one in given
        ]
        offsets = pa.array(ahead, pa.duration("s"))
    elif zone is None:
        return None
    else:
        local = moments.cast(pa.timestamp("us", zone)).to_pandas().dt.tz_localize(None)
        offsets = pa.array(local - moments.to_pandas(), from_pandas=True).cast(pa.duration("s"))
    return offsets.cast(pa.int64()) if offsets.null_count < len(offsets) else None


def _on_clock(value: Any, offset: int) -> Any:
    """A time with a zone, or a range of them, as a clock so many seconds ahead of UTC shows it. All else stays."""
    if isinstance(value, slice):
        return slice(_on_clock(value.start, offset), _on_clock(value.stop, offset), value.step)
    moment = value
    if isinstance(value, str):
        with suppress(ValueError):
            moment = datetime.datetime.fromisoformat(value)
    if not (isinstance(moment, datetime.datetime) and moment.tzinfo):
        return value
    return moment.astimezone(datetime.timezone(datetime.timedelta(seconds=offset))).replace(tzinfo=None)


def _at(metadata: Metadata, rows: Int64s) -> MetadataSegment:
    """These rows, in this order. The row -1 has no values."""
    parts, first = [MetadataSegment(int((rows < 0).sum()))], 0
    ordered = np.sort(rows)
    for segment in metadata.segments:
        parts.append(segment.only(ordered[(ordered >= first) & (ordered < first + len(segment))] - first))
        first += len(segment)
    return MetadataSegment.joined(parts).only(ordered.searchsorted(rows))


def _is_absent(value: Any) -> bool:
    return not isinstance(value, str | int | slice) and is_missing(value)


def _has_zone(value: Any) -> bool:
    ends = (value.start, value.stop) if isinstance(value, slice) else (value,)
    return any(_on_clock(end, 0) is not end for end in ends)
