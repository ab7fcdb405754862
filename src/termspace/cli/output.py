"""A command's result: a table for people, JSON for programs, or a file."""

import re
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, combinations, islice
from os.path import realpath
from typing import Any

from termspace.cli.options import given
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, harmless, note
from termspace.support.progress import clear_progress
from termspace.support.shortening import shortened

#: A name and the values of each column.
ResultTable = dict[str, list[Any]]

GAP = "  "
WIDEST_CELL, NARROWEST_LAST = 60, 30
EXCERPT = 200
#: How the numbers of some columns are written.
STYLES = {"share": ".1%", "other_share": ".1%", "log_ratio": ".1f", "q": ".2g"}
# JSON escapes only the first 32 controls by itself.
NOT_IN_JSON = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def check(
    args: Namespace,
    inputs: Iterable[Any],
    *,
    table: bool = False,
    inside: Iterable[str] = (),
    stale: Iterable[str] = (),
    option: str = "output",
) -> None:
    """Find out before the work whether the path of an `option` can be written."""
    from termspace.files.writing import check_output, table_writer

    if (path := getattr(args, option)) == "":
        raise ValueError(f"--{option} is empty. Give it a name.")
    if path is not None:
        check_output(path, [*inputs, *given(args, ("stop_list", "vocabulary")).values()], inside, stale)
        if table:
            table_writer(path)


def check_tables(args: Namespace, inputs: Sequence[Any], *others: str) -> None:
    """`check` for -o and for `others`, the further options that each write a table."""
    paths = given(args, ("output", *others))
    for option in paths:
        check(args, inputs, table=True, option=option)
    for (one, path), (other, other_path) in combinations(paths.items(), 2):
        if realpath(path) == realpath(other_path):
            raise ValueError(f"--{one} and --{other} both name {path}. Give each its own file.")


def columns(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> ResultTable:
    return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def stacked(pieces: Iterable[ResultTable]) -> ResultTable:
    whole: ResultTable = {}
    for piece in pieces:
        for name, values in piece.items():
            whole.setdefault(name, []).extend(values)
    return whole


def by_first(row: Sequence[Any]) -> list[str]:
    """Sorts rows by their first cell, with 2 before 10."""
    return [
        part.zfill(20) if part.isdecimal() else part.casefold() for part in re.split(r"(\d+)", str(row[0]))
    ]


def deliver(
    args: Namespace, result: ResultTable, for_people: Callable[[], ResultTable] | None = None
) -> None:
    """--output and --json get the whole `result`. People get it too, unless there is a shorter form."""
    if args.output:
        write(args.output, result)
    if args.json or not args.output:
        show(args, result, for_people)


def show(args: Namespace, result: ResultTable, for_people: Callable[[], ResultTable] | None = None) -> None:
    from termspace.files.writing import records

    if args.json:
        print_json(list(records(result)))
    else:
        print_table(for_people() if for_people else result)


def write_rows(
    path: str, corpus: Any, added: Iterable[ResultTable] = (), kept: Sequence[bool] | None = None
) -> None:
    """The input's own table, or its `kept` rows. Each item of `added` has the new columns of the next rows."""
    from termspace.files import rows

    pieces = iter(added)
    first = list(islice(pieces, 1))  # This may compile kernels, and Ctrl-C must not wait for that.
    with unwinding():
        written = rows.write_rows(path, corpus, chain(first, pieces), kept)
    for name, new_name in written.renamed.items():
        note(f'The table has a column "{name}" already, so the new one is "{new_name}".')
    note(f"Wrote {counted(written.n_rows, 'row')} to {path}")


def write(path: str, table: ResultTable) -> None:
    from termspace.files.writing import write_table

    with unwinding():
        write_table(path, table)
    note(f"Wrote {counted(max(map(len, table.values())), 'row')} to {path}")


def print_json(value: Any) -> None:
    from termspace.files.writers.cells import as_json

    clear_progress()
    is_utf8 = (sys.stdout.encoding or "").lower() == "utf-8"
    text = as_json(value, ensure_ascii=not is_utf8)
    print(NOT_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def print_table(columns: ResultTable) -> None:
    """Numbers go to the right. On a terminal the last column, which holds the prose, is wrapped to fit."""
    from wcwidth import wrap

    if not any(columns.values()):
        return
    *first, last = [[name, *values] for name, values in columns.items()]
    cells = [aligned(column) for column in first]
    cells.append(aligned(last) if is_numeric(last) else [shown(value) for value in last])
    indent = sum(width(column[0]) + len(GAP) for column in cells[:-1])
    room = shutil.get_terminal_size().columns - indent - 1 if sys.stdout.isatty() else 0
    clear_progress()
    for *start, end in zip(*cells, strict=True):
        if room >= NARROWEST_LAST and width(end) > room:
            end = ("\n" + " " * indent).join(wrap(end, room))
        print(GAP.join([*start, end]).rstrip())


def aligned(column: list[Any]) -> list[str]:
    style = STYLES.get(column[0])
    texts = [format(v, style) if style and isinstance(v, float) else clipped(shown(v)) for v in column]
    widths = [width(text) for text in texts]
    most = max(widths)
    if is_numeric(column):
        return [" " * (most - used) + text for text, used in zip(texts, widths, strict=True)]
    return [text + " " * (most - used) for text, used in zip(texts, widths, strict=True)]


def is_numeric(column: list[Any]) -> bool:
    return all(value is None or type(value) in (int, float) for value in column[1:])


def shown(value: Any) -> str:
    """A value as the console will show it, so that its width is right."""
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else harmless(str(value))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def width(text: str) -> int:
    from wcwidth import wcswidth

    return len(text) if text.isascii() else wcswidth(text)


def clipped(text: str) -> str:
    """A path or a long label differs from its like at either end, so the middle goes."""
    return shortened(text, WIDEST_CELL, mark="...", keep_end=True)


def excerpt(text: str, start: int = 0) -> str:
    """Enough of a text to know it by, from `start` on."""
    return "..." * (start > 0) + shortened(text[start:], EXCERPT, mark="...")
