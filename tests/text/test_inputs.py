import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from termspace.text import inputs


def read(texts):
    return [text for batch in inputs.batches(texts) for text in batch.to_list()]


@pytest.mark.parametrize(
    "column", [pd.Series([np.nan, np.nan]), pl.Series([None, None]), pa.nulls(2), np.full(2, np.nan)]
)
def test_a_column_of_nothing_but_missing_values_is_empty_texts(column):
    assert read(column) == ["", ""]


def test_bytes_behind_a_missing_value_are_not_read():
    buffers = [
        pa.py_buffer(bytes([0b101])),
        pa.py_buffer(np.int32([0, 1, 3, 4])),
        pa.py_buffer(b"a\xf7\xf7b"),
    ]
    assert read(pa.Array.from_buffers(pa.string(), 3, buffers)) == ["a", "", "b"]


def test_an_arrow_column_that_is_not_utf8_is_refused():
    broken = pa.array([b"fine", b"caf\xe9"]).view(pa.string())
    with pytest.raises(ValueError, match="not all UTF-8"):
        read(broken)


@pytest.mark.parametrize("column", [pa.chunked_array([[None], [3]], pa.int8()), pd.Series([None, b"x"])])
def test_a_value_that_is_no_text_is_named_by_its_row(column):
    with pytest.raises(TypeError, match="Row 1 is not a text"):
        read(column)


@pytest.mark.parametrize("container", [list, pa.array])
def test_a_text_past_the_limit_is_refused(monkeypatch, container):
    monkeypatch.setattr(inputs, "LONGEST_TEXT_BYTES", 10)
    assert len(read(container(["ten bytes."] * 3))) == 3
    with pytest.raises(ValueError, match="Row 1 is a text of 11 bytes"):
        read(container(["short", "eleven byte"]))


def test_long_texts_after_short_ones_still_come_in_small_batches():
    sizes = [batch.size for batch in inputs.batches([""] * 20_000 + ["word " * 20_000] * 100)]
    assert max(sizes) <= 2 * inputs.BATCH_BYTES


@pytest.mark.parametrize("dtype", ["str", "string[python]", pd.ArrowDtype(pa.string()), "category", object])
def test_the_array_inside_a_pandas_column_is_texts_too(dtype):
    column = pd.Series(["sol", None, "mar"], dtype=dtype)
    for texts in (column.values, column.array, column.unique(), pd.Index(column)):
        assert read(texts) == ["sol", "", "mar"]


def test_a_dask_series_is_one_column():
    frames = pytest.importorskip("dask.dataframe")
    assert read(frames.from_pandas(pd.Series(["sol", None, "mar"], name="text"), 2)) == ["sol", "", "mar"]


def test_an_arrow_dictionary_of_string_views_is_a_column_of_texts():
    column = pa.DictionaryArray.from_arrays([1, None, 0, 1], pa.array(["red cat", "dog"], pa.string_view()))
    assert read(column) == ["dog", "", "red cat", "dog"]


def test_an_arrow_stream_of_one_column_is_a_column_of_texts():
    table = pa.table({"text": ["dog", None, "red cat"]})
    assert read(table.to_reader(max_chunksize=2)) == ["dog", "", "red cat"]
    assert read(list(table.to_reader(max_chunksize=2))) == ["dog", "", "red cat"]
    with pytest.raises(ValueError, match="got 2: id, text"):
        read(pa.table({"id": [1], "text": ["dog"]}).to_reader())
