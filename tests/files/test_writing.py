import csv
import json

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts
from termspace.files import read
from termspace.files.writing import check_output, write_table

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@tienda hola", "\t=1", "\r=1", " =1", "\n=1", "＝1"]
PLAIN = [
    "007",
    "-1",
    "+3.5",
    "a=b",
    'dijo "sí",\nadiós',
    "我喜欢猫",
    "http://example.com",
    "<r>&x</r>",
    "{=1}",
]


def read_delimited(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def test_only_what_a_spreadsheet_would_run_gets_an_apostrophe(tmp_path):
    write_table(tmp_path / "a.csv", {"text": ["=1+1", "@tienda hola", " -2+3", "bien;=1+1;", *PLAIN]})
    cells = [cell for (cell,) in read_delimited(tmp_path / "a.csv")]
    assert cells == ["text", "'=1+1", "'@tienda hola", " '-2+3", "bien;'=1+1;", *PLAIN]


def test_ids_and_labels_that_could_call_nothing_are_unchanged(tmp_path):
    ids = ["+52 55 0", "+", "-", "-x7", "+1 (555) 010-0", "@ana", "+/-"]
    write_table(tmp_path / "a.csv", {"id": [*ids, "+SUM(A1)", "-cmd|x!y", "=A1"]})
    cells = [cell for (cell,) in read_delimited(tmp_path / "a.csv")]
    assert cells == ["id", *ids, "'+SUM(A1)", "'-cmd|x!y", "'=A1"]


cells = st.lists(st.sampled_from([*";,\t\n\r\"' a1", "=f()", "-f()", "＠f()"]), max_size=7).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(["a.csv", "a.tsv"]))
def test_no_cell_runs_at_any_separator_and_every_value_reads_back(tmp_path_factory, rows, name):
    path = tmp_path_factory.getbasetemp() / name
    ids, texts = map(list, zip(*rows, strict=True))
    write_table(path, {"id": ids, "text": texts, "row": list(range(len(rows)))})
    for separator in ",;\t":
        for row in read_delimited(path, separator):
            assert not any(cell.lstrip().startswith(("=", "-", "＠")) for cell in row)
    corpus = read(path, "text", id="id")
    assert (list(corpus), corpus.ids) == (texts, [id or None for id in ids])


def test_an_apostrophe_in_a_file_from_elsewhere_stays(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,'=1+1\n")
    assert list(read(tmp_path / "a.csv", "text")) == ["'=1+1"]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_has_null_for_a_number_that_is_not_finite(tmp_path, name):
    write_table(tmp_path / name, {"score": [float("nan")], "scores": [[float("inf"), 0.5]]})
    assert '{"score": null, "scores": [null, 0.5]}' in (tmp_path / name).read_text()


def test_a_csv_tells_excel_its_encoding_and_keeps_numbers_and_lists_readable(tmp_path):
    write_table(tmp_path / "a.csv", {"x": [-0.5], "terms": [["=a", "b"]], "none": [None]})
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert read_delimited(tmp_path / "a.csv")[1] == ["-0.5", "'=a, b", ""]


def test_a_workbook_holds_texts_as_strings_and_long_ids_with_all_their_digits(tmp_path):
    texts = [text for text in FORMULAS + PLAIN if "\r" not in text]
    write_table(tmp_path / "a.xlsx", {"text": [*texts, 1234567890123456789, 0.5]})
    cells = [cell for (cell,) in openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows(min_row=2)]
    assert [cell.value for cell in cells] == [*texts, "1234567890123456789", 0.5]
    assert {cell.data_type for cell in cells[:-1]} == {"s"}


def test_a_text_too_long_for_a_cell_is_cut_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="32,767"):
        write_table(tmp_path / "a.xlsx", {"text": ["😀" * 20_000]})
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].value == "😀" * 16_383


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path):
    with pytest.raises(ValueError, match="Write CSV or Parquet"):
        write_table(tmp_path / "a.xlsx", {"n": [0] * 1_048_576})
    assert not list(tmp_path.iterdir())


def test_formats_for_programs_keep_every_text_as_it_is(tmp_path):
    texts = FORMULAS + PLAIN
    for name in ("a.json", "a.jsonl", "a.parquet"):
        write_table(tmp_path / name, {"text": texts})
    records = [{"text": text} for text in texts]
    assert json.loads((tmp_path / "a.json").read_bytes()) == records
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_bytes().splitlines())) == records
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == records


def test_parquet_takes_ids_of_mixed_types_as_text(tmp_path):
    write_table(tmp_path / "a.parquet", {"id": [1, "b", None]})
    assert pq.read_table(tmp_path / "a.parquet")["id"].to_pylist() == ["1", "b", None]


def test_an_input_is_known_under_any_name(tmp_path):
    (tmp_path / "in.csv").touch()
    (tmp_path / "soft.csv").symlink_to(tmp_path / "in.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "in.csv")
    for name in ("in.csv", "soft.csv", "hard.csv"):
        with pytest.raises(ValueError, match="would replace the input"):
            check_output(tmp_path / name, [tmp_path / "in.csv"])


def test_an_input_inside_a_folder_that_would_be_replaced_is_noticed(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/0.parquet").touch()
    check_output(tmp_path, [tmp_path / "parts/0.parquet"], inside=["other"])
    with pytest.raises(ValueError, match="would replace the input"):
        check_output(tmp_path, [tmp_path / "parts/0.parquet"], inside=["parts"])


@pytest.mark.parametrize(
    ("source", "refused", "allowed"),
    [
        ("tables", ["new.csv", "old/new.XLSX"], ["new.html", ".new.csv", "_drafts/new.csv", "../new.csv"]),
        ("tables/wave*.csv", ["wave2.csv"], ["new.csv", "wave2.xlsx", "waves/2.csv"]),
        ("tables/**/*.csv", ["new.csv", "old/new.csv"], ["new.xlsx"]),
        ("tables/wave1.csv", [], ["wave2.csv"]),
        ("texts", ["report.html", "old/terms.txt"], ["terms.csv", "model.termspace"]),
    ],
)
def test_an_output_that_would_be_read_with_the_input_next_time_is_refused(tmp_path, source, refused, allowed):
    folder = tmp_path / source.partition("/")[0]
    for name in ("old", "_drafts", "waves"):
        (folder / name).mkdir(parents=True)
    (folder / ("a.txt" if source == "texts" else "wave1.csv")).write_text("id,text\n1,all was well\n")
    corpus = read(tmp_path / source)
    for name in allowed:
        check_output(folder / name, [corpus])
    for name in refused:
        with pytest.raises(ValueError, match="would be read as one of the"):
            check_output(folder / name, [corpus])


def test_pythons_writers_refuse_to_write_among_their_inputs(saved, tmp_path):
    saved("all was well", "a.txt")
    with pytest.raises(ValueError, match="one of the texts"):
        ts.report.write_report(read(tmp_path), tmp_path / "report.html")
    saved("id,text\n1,all was well\n")
    corpus = read(tmp_path, id="id")
    with pytest.raises(ValueError, match="one of the tables"):
        ts.dask.write(ts.TfIdf().fit(corpus), corpus, tmp_path / "out")
