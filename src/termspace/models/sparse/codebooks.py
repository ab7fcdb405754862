"""Reading a codebook: a dict, a table of two columns, or a LIWC file."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from termspace.support.errors import Option, OptionError, OptionTypeError
from termspace.text.inputs import is_missing
from termspace.text.languages.word_lists import words_of

Codebook = dict[str, list[str]]

_CATEGORY_NAMES, _ENTRY_NAMES = (words_of("codebook_columns", kind) for kind in ("category", "entry"))
#: Between the entries of one cell. The comma of "1,000" and the semicolon of ";)" are not.
_BETWEEN_ENTRIES = re.compile(r"[\r\n]+|(?<=\S)\s*[,;|，、；](?!(?<=\d,)\d|-?[()])")
_LIWC_CATEGORY = re.compile(r"\s*(\d+)\s+(\S.*?)(?:\s+\(.*\))?\s*")
#: "<of>131/125" and "(02 134)125/464" choose by the next or the last word. The second code is for all others.
_LIWC_CONDITION = re.compile(r"(?:<[^<>]*>|\([\d\s]*\))\s*\d+(?:/(\d+))?")


def read_codebook(source: Any) -> Codebook:
    """Each category's distinct entries, in the order given."""
    if isinstance(source, str | os.PathLike):
        pairs = _from_file(Path(source).expanduser())
    elif isinstance(source, Mapping):
        pairs = _from_mapping(source)
    elif hasattr(source, "columns"):
        names = list(getattr(source, "column_names", source.columns))
        columns = [source[name] for name in names]
        cells = [column.to_pylist() if hasattr(column, "to_pylist") else list(column) for column in columns]
        pairs = _from_table([[_cell(value) for value in row] for row in [names, *zip(*cells, strict=True)]])
    elif isinstance(source, list | tuple) and all(_is_pair(pair) for pair in source):
        pairs = [pair for category, entries in source for pair in _from_mapping({category: entries})]
    else:
        raise OptionTypeError(
            Option("categories"),
            f" must be a dict of lists, a table of two columns or the path of a file; got {source!r:.60}.",
        )
    codebook: dict[str, dict[str, None]] = {}
    for category, entries in pairs:
        codebook.setdefault(category, {}).update(dict.fromkeys(filter(None, map(str.strip, entries))))
    if not any(codebook.values()):
        named = os.fspath(source) if isinstance(source, str | os.PathLike) else Option("categories")
        raise OptionError(named, " has no entries.")
    return {category: list(entries) for category, entries in codebook.items()}


def _is_pair(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def _cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # A column of codes with a blank cell.
        return str(int(value))
    return "" if is_missing(value) else str(value).strip()


def _from_mapping(mapping: Mapping[Any, Any], parent: str = "") -> list[tuple[str, list[str]]]:
    pairs = []
    for key, entries in mapping.items():
        category = f"{parent}{key}"
        if isinstance(entries, Mapping):
            pairs += _from_mapping(entries, f"{category}.")
            continue
        listed = (
            list(entries) if isinstance(entries, Iterable) and not isinstance(entries, str) else [entries]
        )
        for entry in listed:
            if not isinstance(entry, str):
                raise OptionTypeError(
                    Option("categories"), f" must hold only strings, but {category!r} has {entry!r:.60}."
                )
        # A set has another order in each process.
        pairs.append((category, sorted(listed) if isinstance(entries, set | frozenset) else listed))
    return pairs


def _from_file(path: Path) -> list[tuple[str, list[str]]]:
    from termspace.files.header import HeaderHints
    from termspace.files.reading import open_table
    from termspace.files.streams import InputFile, open_text
    from termspace.files.table import to_list

    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Check the path.")
    file = InputFile(path)
    if file.suffix == ".dic" or (file.suffix in (".txt", "") and file.sample.lstrip().startswith("%")):
        with open_text(path) as lines:
            return _from_liwc(lines, file.name)
    table = open_table(file, HeaderHints(_CATEGORY_NAMES | _ENTRY_NAMES, None), None, None)
    batches = table.batches(range(len(table.names)))
    cells = [row for batch in batches for row in zip(*map(to_list, batch), strict=True)]
    rows = [[_cell(value) for value in row] for row in [table.names, *cells]]
    if not {name.casefold() for name in rows[0]} & (_CATEGORY_NAMES | _ENTRY_NAMES):
        raise ValueError(
            f"{file.name} does not say which column has the categories. "
            'Give it a first row with the names "category" and "entry".'
        )
    return _from_table(rows, file.name)


def _from_table(rows: list[list[str]], name: str = "The table") -> list[tuple[str, list[str]]]:
    """The first row has the names of the columns."""
    from termspace.files.columns import fold

    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    if not columns:
        return []
    categories, entries = (
        [column for column in columns if column[0].casefold() in known]
        for known in (_CATEGORY_NAMES, _ENTRY_NAMES)
    )
    if len(columns) == 2 and not len(categories) == len(entries) == 1:
        first, second = columns
        if categories or entries:
            is_reversed = (categories, entries) in (([second], []), ([], [first]))
        else:  # Categories repeat.
            is_reversed = len(set(second)) < len(set(first))
        categories, entries = ([second], [first]) if is_reversed else ([first], [second])
    for exact, found in (("category", categories), ("entry", entries)):
        found[:] = [column for column in found if column[0].casefold() == exact] or found
    if not len(categories) == len(entries) == 1:
        raise ValueError(
            f'{name} needs one column named "category" and one named "entry". '
            f"It has: {', '.join(column[0] for column in columns)}."
        )
    pairs, category, spellings = [], "", dict[str, str]()
    for cell, listed in zip(categories[0][1:], entries[0][1:], strict=True):
        # One that is typed again may look a little different. A blank is as under a merged cell.
        category = spellings.setdefault(fold(cell).rstrip("."), cell) if cell else category
        if listed and not category:
            raise ValueError(f"{name} has no category for its first entry, {listed!r:.60}.")
        pairs += [(category, _BETWEEN_ENTRIES.split(listed))] if category else []
    return pairs


def _from_liwc(lines: Iterable[str], name: str) -> list[tuple[str, list[str]]]:
    """Between two lines of %, a number and a name for each category; then each entry with its numbers."""
    categories: dict[int, tuple[str, list[str]]] = {}
    section, conditional = 0, []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line == "%" and section < 2:
            section += 1
        elif not line or section == 0:
            continue
        elif section == 1:
            if not (match := _LIWC_CATEGORY.fullmatch(line)) or int(match[1]) in categories:
                raise ValueError(
                    f"Line {number} of {name} should have a new number and a category's name, or the % that "
                    f"ends them. It has {line!r:.60}."
                )
            categories[int(match[1])] = match[2].split("\t")[0].strip(), []
        else:
            entry, tab, codes = line.partition("\t")
            if not tab:
                entry, codes = (re.split(r" +(?=[\d<])", line, maxsplit=1) + [""])[:2]  # noqa: RUF005
            codes, conditions = _LIWC_CONDITION.subn(r" \1 ", codes)
            conditional += [entry] * bool(conditions)
            for code in codes.split() or ([] if conditions else ["none"]):
                if not code.isdecimal() or int(code) not in categories:
                    raise ValueError(
                        f"Line {number} of {name} gives {entry!r:.60} the category {code:.20}, which is not "
                        "among the numbers at the top of the file."
                    )
                categories[int(code)][1].append(entry)
    if section < 2:
        raise ValueError(
            f"{name} is not a LIWC dictionary, which lists its categories between two lines of %."
        )
    if conditional:
        warnings.warn(
            f"In {name}, the categories of {', '.join(conditional[:10])} depend on a neighbouring word. "
            "Each gets those that it has without that word.",
            stacklevel=2,
        )
    return list(categories.values())
