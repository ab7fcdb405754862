import datetime

import pytest

from termspace.files import read

openpyxl = pytest.importorskip("openpyxl")

ROWS = [
    ["n", "Code", " Answer ", "stars"],
    [1, "007", "The queue was far too long", 5],
    [2, "008", "N/A", None],
    [],
    [3, "009", None, 4],
    [4, "010", 12, 1],
]
TEXTS = ["The queue was far too long", "N/A", "", "12"]


@pytest.fixture
def saved(tmp_path):
    def save(hidden=(), **sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize(
    "above", [[], [["Survey of May"], []], [[]] * 300, [["Survey"], ["Exported", "today"], *[[]] * 300]]
)
@pytest.mark.parametrize("left", [0, 2])
def test_a_table_is_found_anywhere_on_its_sheet(saved, above, left):
    path = saved(Data=above + [[None] * left + row for row in ROWS])
    corpus = read(path, label="stars", id="code")
    assert (list(corpus), corpus.labels, corpus.ids) == (TEXTS, [5, None, 4, 1], ["007", "008", "009", "010"])
    assert corpus.text_column == "Answer"


def test_a_note_beside_the_table_does_not_move_the_header(saved):
    assert list(read(saved(Data=[ROWS[0], [*ROWS[1], None, "check"], *ROWS[2:]]))) == TEXTS


def test_numbers_mixed_with_text_lose_nothing(saved):
    assert read(saved(Data=[["text", "k"], ["a", 1], ["b", "N/A"]]), "text", "k").labels == ["1", "N/A"]


def test_one_column_keeps_its_blank_answers(saved):
    assert list(read(saved(Data=[["answer"], ["good"], [], ["bad"], []]))) == ["good", "", "bad"]


def test_the_sheet_is_the_only_one_that_fits_or_must_be_named(saved):
    path = saved(["Lists"], Notes=[["About"], ["A survey"]], Data=ROWS, Lists=[["answer"], ["yes"]])
    assert list(read(path, "answer")) == list(read(path, sheet="data")) == TEXTS
    assert list(read(path, sheet="Lists")) == ["yes"]
    with pytest.raises(ValueError, match=r"several sheets: Notes, Data\."):
        read(path)
    with pytest.raises(ValueError, match=r'no sheet "June".*Notes, Data'):
        read(path, sheet="June")


def test_a_damaged_or_empty_workbook_is_an_error(saved):
    path = saved()
    with pytest.raises(ValueError, match="is empty"):
        read(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match="cannot be read as a workbook"):
        read(path)


@pytest.mark.parametrize("state", ["hidden", "visible"])
def test_a_far_cell_matters_only_on_the_sheet_that_is_needed(tmp_path, state):
    book = openpyxl.Workbook()
    book.active.append(["text"]), book.active.append(["good"])
    book.active["XFD1048576"].number_format = "0.0"  # a style alone takes no memory
    lookup = book.create_sheet("Lookup")
    lookup["A1"], lookup["XFD1048576"], lookup.sheet_state = "x", "x", state
    book.save(tmp_path / "far.xlsx")
    assert list(read(tmp_path / "far.xlsx", "text")) == ["good"]
    with pytest.raises(ValueError, match="reaches as far as XFD1048576"):
        read(tmp_path / "far.xlsx", sheet="Lookup")


def test_times_durations_dates_and_tiny_numbers_are_as_a_spreadsheet_shows_them(saved):
    shown = {
        datetime.time(9, 30): "09:30:00",
        datetime.time(0, 0): "00:00:00",
        datetime.timedelta(hours=26, minutes=5): "26:05:00",
        datetime.date(2024, 5, 1): "2024-05-01",
        datetime.datetime(2024, 5, 1, 9, 30): "2024-05-01 09:30:00",
        1e-12: "1E-12",
        0.1 + 0.2: "0.3",
        0: "0",
        "0.000120": "0.000120",
    }
    path = saved(Data=[["text", "k"], *(["fine", value] for value in shown)])
    assert read(path, "text", id="k").ids == list(shown.values())
    assert read(saved(Data=[["text", "k"], ["a", 1e-12], ["b", 2e-12]]), "text", "k").labels == [
        "1E-12",
        "2E-12",
    ]


def test_skipped_rows_have_the_numbers_that_the_sheet_shows(saved):
    path = saved(Data=[[], ["Survey"], [], *ROWS, ["Total", None, None, 10]])
    corpus = read(path, id="n")
    assert (list(corpus), corpus.ids) == (TEXTS, [1, 2, 3, 4])
    assert corpus.skipped_lines == {2: "Survey", -1: "Total, 10"}
    assert list(read(path, "answer", header=4)) == [*TEXTS, ""]
