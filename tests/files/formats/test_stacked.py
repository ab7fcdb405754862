import pandas as pd
import pytest

from termspace.files import read
from termspace.files.rows import write_rows


def test_tables_of_any_kind_stack_in_number_order_with_columns_matched_by_name(saved, tmp_path):
    saved("Wave two\n\nTEXT;id;new\nEl café llegó frío y sin azúcar;2;x\n".encode("cp1252"), "wave2.csv")
    saved("id,text\n1,first\n", "wave1.csv")
    pd.DataFrame({"id": ["3"], "text": ["last"]}).to_excel(tmp_path / "wave10.xlsx", index=False)
    saved("About these files", "README.md")
    saved("lock", "~$wave10.xlsx")
    corpus = read(tmp_path, "text", id="id")
    assert (list(corpus), corpus.ids) == (["first", "El café llegó frío y sin azúcar", "last"], [*"123"])
    assert (corpus.columns, corpus.column("new")) == (["id", "text", "new"], [None, "x", None])
    assert corpus.skipped_lines == {1: "wave2.csv: Wave two"}
    assert [path.name for path in corpus.skipped_files] == ["README.md", "~$wave10.xlsx"]
    assert list(read(tmp_path / "*.csv", "text")) == list(corpus)[:2]


def test_a_table_without_the_column_is_named(saved, tmp_path):
    saved("id,text\n1,fine\n", "a.csv")
    saved("id,comment\n2,fine\n", "b.csv")
    with pytest.raises(ValueError, match=r'b\.csv has no column "text"'):
        read(tmp_path, "text")


def test_partitioned_parquet_gets_its_columns_back(tmp_path):
    table = pd.DataFrame({"text": ["a b", "c d", "e f"], "year": [2023, 2024, 2024], "shop": ["S/N", *"NS"]})
    table.to_parquet(tmp_path / "parts", partition_cols=["year", "shop"], index=False)
    (tmp_path / "parts/_SUCCESS").touch()
    corpus = read(tmp_path / "parts", "text", "shop")
    assert (list(corpus), corpus.labels) == (table["text"].tolist(), table["shop"].tolist())
    write_rows(tmp_path / "out.parquet", corpus)
    assert pd.read_parquet(tmp_path / "out.parquet").to_dict("list") == table.to_dict("list")


def test_a_column_whose_type_differs_between_files_loses_no_value(saved, tmp_path):
    paths = [saved("code,text\n1,a\n", "a.csv"), saved("code,text\n007,b\n", "b.csv")]
    write_rows(tmp_path / "out.parquet", read(paths, "text"), [{"new": [None]}, {"new": [0.5]}])
    assert pd.read_parquet(tmp_path / "out.parquet").fillna(0).to_dict("list") == {
        "code": ["1", "007"],
        "text": ["a", "b"],
        "new": [0, 0.5],
    }


def test_a_file_that_changes_under_the_writer_is_an_error(saved, tmp_path):
    with pytest.raises(ValueError, match="changed while it was being read"):
        write_rows(tmp_path / "out.csv", read(saved("text\na\nb\n")), [{"new": [1]}])
    assert not (tmp_path / "out.csv").exists()


def test_csv_files_are_typed_as_one_table(saved, tmp_path):
    saved("text,code,score,n\na,1,1,1\nb,0.00001,2,2\n", "a.csv")
    saved("n,text,score,code\n3,c,2.5,n/a\n", "b.csv")
    write_rows(tmp_path / "out.parquet", read(tmp_path / "*.csv", "text"))
    table = pd.read_parquet(tmp_path / "out.parquet")
    assert table["code"].tolist() == ["1", "0.00001", "n/a"]
    assert (str(table["score"].tolist()), str(table["n"].tolist())) == ("[1.0, 2.0, 2.5]", "[1, 2, 3]")


@pytest.mark.parametrize(
    ("first", "second", "written"),
    [
        (2**53 + 1, 0.5, ["9007199254740993", "0.5"]),
        (0.5, -(2**53) - 1, ["0.5", "-9007199254740993"]),
        ([2**53 + 1], [0.5], ["9007199254740993", "0.5"]),
        (2**63, -1, ["9223372036854775808", "-1"]),
        (3, 0.5, [3, 0.5]),
    ],
)
def test_numbers_that_no_one_type_holds_are_written_as_text(tmp_path, first, second, written):
    paths = [tmp_path / "a.parquet", tmp_path / "b.parquet"]
    for path, value in zip(paths, (first, second), strict=True):
        pd.DataFrame({"text": ["a"], "n": [value]}).to_parquet(path)
    write_rows(tmp_path / "out.parquet", read(paths, "text"))
    assert pd.read_parquet(tmp_path / "out.parquet")["n"].tolist() == written
