"""What goes with each text of a report: its label, date and weight, and what finds it in the source table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import regex

from termspace import Corpus
from termspace.files.columns import fold
from termspace.files.dates import PERIODS, Period, read_days, suitable_period
from termspace.report.source import ReportTexts
from termspace.support.arrays import Doubles, Ids, Int64s
from termspace.support.checks import check_choice
from termspace.support.columns import one_for_each
from termspace.support.errors import Option, OptionError
from termspace.support.label_cells import as_text
from termspace.support.weights import read_weights

_NUMBER = regex.compile(r"-?[0-9]+(?:\.[0-9]+)?")
#: "id", "tweet_id", "ResponseId" and "id_encuesta", but not "paid" or "idioma".
_ID_NAME = regex.compile(
    r"(?i:(?:.*[\W_])?(?:id|uuid|guid)|id[\W_].*|folio|identificador|identifier|(?:response|respondent|case)id|编号|序号)"
    r"|.*\p{Ll}I[dD]"
)


@dataclass(frozen=True)
class LabelGroups:
    """The labels: in numeric order if all are numbers, and otherwise from the commonest."""

    names: list[str]
    #: The number of each row's label, or -1.
    numbers: Ids
    #: How many rows have each label.
    sizes: Int64s


@dataclass(frozen=True)
class Identities:
    #: Each row's number in the source, and what that counts: "row", "line", "record" or "text".
    numbers: Int64s
    unit: str
    ids: list[str | None] | None
    id_name: str


@dataclass(frozen=True)
class Dates:
    days: list[date | None]
    period: Period


def label_groups(source: ReportTexts, column: Iterable[Any] | None) -> LabelGroups:
    labels = [None] * len(source) if column is None else _names(source, "labels", column)
    sizes = Counter(labels)
    names = sorted(filter(None, sizes), key=lambda name: (-sizes[name], name))
    if all(map(_NUMBER.fullmatch, names)):
        names.sort(key=float)
    numbers: dict[str | None, int] = {None: -1, **{name: number for number, name in enumerate(names)}}
    return LabelGroups(
        names,
        np.fromiter(map(numbers.__getitem__, labels), np.int32, len(labels)),
        np.array([sizes[name] for name in names], np.int64),
    )


def identities(source: ReportTexts, corpus: Corpus | None, ids: Iterable[Any] | None) -> Identities:
    numbers, unit, name = source.places + 1, "text", "id"
    if corpus is not None:
        unit, ids = "record" if corpus.has_columns else "line", corpus.ids if ids is None else ids
        if (rows := corpus.row_numbers()) is not None:
            numbers, unit = rows[source.places], "row"
        elif corpus.has_ids and not corpus.has_columns:  # Documents, whose ids are their paths.
            unit = "text"
        if ids is None:
            name, ids = _plain_ids(source, corpus)
    return Identities(numbers, unit, None if ids is None else _names(source, "ids", ids), name)


def dates_of(source: ReportTexts, column: Iterable[Any] | None, period: Period | None) -> Dates | None:
    check_choice("period", period, (None, *PERIODS))
    if column is None:
        if period is not None:
            raise OptionError(Option("period"), " needs the dates of the texts, in ", Option("dates"), ".")
        return None
    numbers, distinct = pd.factorize(pd.Series(one_for_each(column, "dates", source.n_read), dtype=object))
    known = read_days("dates", [_name(value) and value for value in distinct], required=True) or []
    listed = [*known, *[None] * (len(distinct) + 1 - len(known))]
    days = [listed[number] for number in numbers[source.places].tolist()]
    if not any(days):
        raise OptionError("No text has a date in ", Option("dates"), ".")
    return Dates(days, period or suitable_period(known))  # type: ignore[arg-type]


def weights_of(source: ReportTexts, column: Iterable[Any] | None) -> Doubles | None:
    if column is None:
        return None
    is_unused = np.ones(source.n_read, np.bool_)
    is_unused[source.places] = False
    return read_weights(column, is_unused, relative=False)[source.places]


def _plain_ids(source: ReportTexts, corpus: Corpus) -> tuple[str, list[Any] | None]:
    """A column is plainly the ids if its name says so, and every text has a value of its own in it."""
    names = [name for name in corpus.columns if _ID_NAME.fullmatch(name) and corpus.columns.count(name) == 1]
    for name in sorted(names, key=lambda name: fold(name) != "id"):
        try:
            column = corpus.column(name)
        except ValueError:  # It holds lists.
            continue
        if len({column[place] for place in source.places.tolist()} - {None}) == len(source):
            return name, column
    return "id", None


def _names(source: ReportTexts, name: str, column: Iterable[Any]) -> list[str | None]:
    values = one_for_each(column, name, source.n_read)
    return [_name(values[place]) for place in source.places.tolist()]


def _name(value: Any) -> str | None:
    if type(value) is not str:
        value = "" if pd.isna(value) is True else as_text(value)
    return value.strip() or None
