"""Some texts' vectors as a pandas table."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from termspace.support.arrays import Array
from termspace.support.frames import check_size, import_pandas, table
from termspace.text.inputs import Texts, batches

_NAME_LENGTH = 40


def table_of_texts(
    transform: Callable[[list[str]], Any], texts: Texts, columns: Array, index: Iterable[Any] | None
) -> Any:
    """The texts' vectors. A table that would be too large is refused before it is worked out."""
    pandas = import_pandas()
    listed = list(_while_they_fit(texts, len(columns)))
    if index is None:
        is_pandas = isinstance(texts, pandas.Series | pandas.DataFrame)
        index = getattr(texts, "index" if is_pandas else "ids", None)
    return table(
        lambda: transform(listed), len(listed), columns, map(_name, listed) if index is None else index
    )


def _while_they_fit(texts: Texts, width: int) -> Iterator[str]:
    height = 0
    for batch in batches(texts):
        height += len(batch)
        check_size(height, width)
        yield from batch.to_list()


def _name(text: str) -> str:
    line = " ".join(text[: 10 * _NAME_LENGTH].split()).encode(errors="replace").decode()
    return line if len(line) <= _NAME_LENGTH else line[: _NAME_LENGTH - 1] + "…"
