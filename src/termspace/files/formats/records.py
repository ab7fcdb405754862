"""JSON and JSON Lines. A nested field is a column with a dotted name, such as "user.name"."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from types import NoneType
from typing import Any

import pyarrow as pa
import pyarrow.json

from termspace.files.columns import fold, listing
from termspace.files.streams import BrokenLineError, InputFile
from termspace.files.table import Column, Rows, Table

Record = dict[str, Any]

BATCH_RECORDS = 10_000


class JsonDocument(Table):
    def __init__(self, file: InputFile) -> None:
        with file.open_text() as stream:
            text = stream.read()
        try:
            self.records = [flatten(item) for item in find_records(json.loads(text, strict=False), file)]
        except json.JSONDecodeError as error:
            raise ValueError(f"Line {error.lineno} of {file.name} {invalid(error)}") from None
        except RecursionError:
            raise ValueError(f"{file.name} is nested too deeply to be a table.") from None
        super().__init__(field_names(self.records))
        self.encoding = file.encoding

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        for start in range(0, len(self.records), BATCH_RECORDS):
            yield [values(self.records[start : start + BATCH_RECORDS], self.names[p]) for p in places]

    def rows(self, *, typed: bool) -> Rows:
        return Rows(self.names, map(without_objects, self.batches(range(len(self.names)))))


class JsonLines(Table):
    def __init__(self, file: InputFile) -> None:
        self.file, self.encoding = file, file.encoding
        super().__init__(field_names(next(filter(None, file.parse(parse_records)), [])))

    def batches(self, places: Sequence[int]) -> Iterator[list[Column]]:
        return self.file.parse(partial(parse_fields, [self.names[place] for place in places]))

    def rows(self, *, typed: bool) -> Rows:
        """A field may first appear far down, so finding them all takes a pass."""
        names = field_names(chain.from_iterable(self.file.parse(parse_records)))
        return Rows(names, map(without_objects, self.file.parse(partial(parse_fields, names))))


def open_json(file: InputFile) -> Table:
    """Tell JSON Lines by its content, whatever its name: a whole value on the first line, and then more."""
    with file.open_text("replace") as stream:
        lines = list(islice(filter(str.strip, stream), 2))
    if len(lines) == 2:
        with suppress(ValueError, RecursionError):
            json.loads(lines[0], strict=False)
            return JsonLines(file)
    if file.suffix in (".jsonl", ".ndjson") and not file.sample.lstrip().startswith("["):
        return JsonLines(file)
    return JsonDocument(file)


def parse_fields(names: list[str], block: bytes, is_last: bool) -> tuple[list[Column], int]:
    """Arrow reads a single field that is text in every record; Python's `json` reads all else."""
    if len(names) == 1 and block.startswith(b"{"):
        options = pyarrow.json.ParseOptions(pa.schema({names[0]: pa.string()}), False, "ignore")
        with suppress(pa.ArrowInvalid, UnicodeError):
            whole = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1)
            texts = pyarrow.json.read_json(pa.BufferReader(block), whole, options).column(0).combine_chunks()
            texts.validate(full=True)
            # A null may be a field that is nested, or spelled otherwise in this record.
            if not texts.null_count or block.count(f'"{names[0]}"'.encode()) == len(texts):
                return [texts], len(block)
    records, used = parse_records(block, is_last)
    return [values(records, name) for name in names], used


def parse_records(block: bytes, is_last: bool) -> tuple[list[Record], int]:
    block.decode()  # a bad byte raises here, where its offset in the block is known
    decode = json.JSONDecoder(strict=False).decode
    records = []
    offset = 0
    for line in block.splitlines(keepends=True):
        try:
            if not line.isspace():
                records.append(flatten(decode(line.decode())))
        except (ValueError, RecursionError) as error:
            raise BrokenLineError(offset, invalid(error)) from None
        offset += len(line)
    return records, offset


def invalid(error: Exception) -> str:
    cause = (
        f"{error.msg.removesuffix(' at')} at character {error.colno}"
        if isinstance(error, json.JSONDecodeError)
        else error
    )
    return f"is not valid JSON: {cause}. Mend it."


def find_records(document: Any, file: InputFile) -> list[Any]:
    """The rows of a list, of an object around one list, or of any shape that pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    parts = list(document.values())
    with suppress(KeyError, TypeError, ValueError):
        if all(isinstance(row, list) for row in document["data"]):
            return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
    tables = [
        key for key, part in document.items() if isinstance(part, list) and part and isinstance(part[0], dict)
    ]
    if len(tables) > 1:
        raise ValueError(f"{file.name} holds several tables: {listing(tables)}. Save one of them alone.")
    if tables:
        return list(document[tables[0]])
    if all(isinstance(part, list) for part in parts):
        if len(set(map(len, parts))) > 1:
            raise ValueError(f"The lists in {file.name} differ in length, so they are not a table's columns.")
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        index = dict.fromkeys(key for part in parts for key in part)
        if all(map(str.isdigit, index)):
            return [{name: part.get(key) for name, part in document.items()} for key in index]
        return [{"key": key} | part for key, part in document.items()]
    return [document]


def flatten(item: Any, prefix: str = "") -> Record:
    if not isinstance(item, dict):
        return {} if item is None else {"text": item}
    if not prefix and dict not in map(type, item.values()):
        return item
    record = {}
    for key, value in item.items():
        record[prefix + key] = value
        if isinstance(value, dict):
            record.update(flatten(value, f"{prefix}{key}."))
    return record


def field_names(records: Iterable[Record]) -> list[str]:
    """Every field, once: spellings that never share a record are one field. An object is only its own fields."""
    shapes: dict[tuple[str, ...], None] = {}
    kinds: set[tuple[str, type]] = set()
    for record in records:
        shapes[tuple(record)] = None
        kinds.update(zip(record, map(type, record.values()), strict=True))
    valued = {fold(key) for key, kind in kinds if kind not in (dict, NoneType)}
    seen = {fold(key) for key, kind in kinds if kind is dict} - valued
    names: list[str] = []
    for keys in shapes:
        names += [key for key in keys if fold(key) not in seen]
        seen.update(map(fold, keys))
    return names


def without_objects(batch: list[Column]) -> list[Column]:
    """Where a field is an object in only some records, the columns of its own fields hold those."""
    return [[None if type(v) is dict else v for v in c] if isinstance(c, list) else c for c in batch]


def values(records: list[Record], name: str) -> list[Any]:
    folded = fold(name)
    others = [key for key in set().union(*records) if key != name and fold(key) == folded]
    if not others:
        return [record.get(name) for record in records]
    spellings = [name, *sorted(others)]
    return [next((record[key] for key in spellings if key in record), None) for record in records]
