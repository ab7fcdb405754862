import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from termspace.files import read


@pytest.fixture
def saved(tmp_path):
    def save(**columns):
        pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=2)
        return tmp_path / "a.parquet"

    return save


@pytest.mark.parametrize(
    "kind", [pa.string(), pa.large_string(), pa.binary(), pa.dictionary(pa.int32(), pa.string())], ids=str
)
def test_any_kind_of_string_column_gives_texts(saved, kind):
    corpus = read(saved(n=[1, 2, 3], Body=pa.array(["¿Qué tal te fue?", None, "N/A"], kind)))
    assert list(corpus) == ["¿Qué tal te fue?", "", "N/A"]
    assert {batch.type for batch in corpus.arrow_batches()} <= {pa.string(), pa.large_string()}


@pytest.mark.parametrize(
    ("stored", "labels"),
    [
        ([2**60 + 1, None], [2**60 + 1, None]),
        ([0.5, float("nan")], [0.5, None]),
        (["007", " "], ["007", None]),
        ([True, False], [True, False]),
        ([datetime.date(2024, 5, 1), None], ["2024-05-01", None]),
        ([[" n\u0303", None, "b", "ñ", ""], []], [["ñ", "b"], []]),
        ([[2, 1], None], [[2, 1], None]),
    ],
)
def test_labels_keep_their_type_and_a_missing_one_is_none(saved, stored, labels):
    assert repr(read(saved(text=["a", "b"], kind=stored), "text", "kind").labels) == repr(labels)


def test_a_column_of_lists_is_refused(saved):
    with pytest.raises(ValueError, match='several values in the column "tokens"'):
        list(read(saved(tokens=[["a"], ["b"]]), "tokens"))


def test_a_truncated_file_is_named(saved):
    path = saved(text=["a"])
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=r"a\.parquet cannot be read as Parquet"):
        read(path)


def test_a_damaged_page_loses_no_row_in_silence(saved):
    path = saved(text=["a", "b"])
    whole = bytearray(path.read_bytes())
    whole[pq.read_metadata(path).row_group(0).column(0).data_page_offset + 1] = 2  # the page's type
    path.write_bytes(whole)
    with pytest.raises(ValueError, match="2 of its rows are missing"):
        list(read(path, "text"))


def test_a_column_of_bytes_is_a_fault_only_if_it_is_asked_for(saved):
    path = saved(photo=[b"\xff\xd8"], key=pa.array([b"\xff\x01"], pa.binary(2)), text=["a very nice place"])
    assert (list(read(path)), read(path, id="key").ids) == (["a very nice place"], ["ff01"])
    with pytest.raises(ValueError, match='bytes that are not text in the column "photo"'):
        list(read(path, "photo"))


def test_columns_that_share_a_name_are_told_apart_by_place(tmp_path):
    pq.write_table(
        pa.table([[1], ["a very nice place"], [2]], names=["n", "text", "n"]), tmp_path / "a.parquet"
    )
    corpus = read(tmp_path / "a.parquet", label="column 3", id="column 1")
    assert (list(corpus), corpus.labels, corpus.ids) == (["a very nice place"], [2], [1])
