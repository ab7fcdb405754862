"""Some texts' vectors as a pandas table."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from scipy.sparse import issparse

from termspace.support.arrays import Array
from termspace.support.frames import check_size, table
from termspace.support.shortening import shortened
from termspace.text.inputs import Texts, batches

_NAME_LENGTH = 40


def table_of_texts(
    transform: Callable[[list[str]], Any], texts: Texts, columns: Array, index: Iterable[Any] | None
) -> Any:
    """The texts' vectors. A table that would be too large is refused before it is worked out."""
    import pandas

    listed = list(_while_they_fit(texts, len(columns)))
    if index is None:
        is_pandas = isinstance(texts, pandas.Series | pandas.DataFrame)
        index = getattr(texts, "index" if is_pandas else "ids", None)
    return table(
        lambda: transform(listed), len(listed), columns, map(_name, listed) if index is None else index
    )


def as_frame(library_name: str, vectors: Any, names: list[str], texts: Any, model_name: str) -> Any:
    """What `set_output` asks for."""
    if issparse(vectors):
        raise ValueError(
            f"{model_name} gives a sparse matrix, which a {library_name} frame cannot hold. "
            'Use set_output(transform="default").'
        )
    library = __import__(library_name)
    if library_name == "polars":
        return library.DataFrame(vectors, schema=names, orient="row")
    index = texts.index if isinstance(texts, library.Series | library.DataFrame) else None
    return library.DataFrame(vectors, columns=names, index=index)


def _while_they_fit(texts: Texts, width: int) -> Iterator[str]:
    height = 0
    for batch in batches(texts):
        height += len(batch)
        check_size(height, width)
        yield from batch.to_list()


def _name(text: str) -> str:
    return shortened(text, _NAME_LENGTH).encode(errors="replace").decode()
