"""predict, topics, code and duplicates hand the input's table back, with new columns."""

import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import termspace as ts
from termspace.files import streams

READERS = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}
COMMANDS = {
    "predict model": ["label", "probability"],
    "topics --topics 2": ["topic", "topic_name", "topic_is_weak", "topic_share"],
    "code --dictionary codes.csv": ["fox", "owl"],
    "duplicates": ["is_duplicate", "similarity", "duplicate_group"],
}
TEXTS = ["the red fox ran", "a blue owl, asleep", "", "the red fox ran", "my blue owl\nhoots", "red fox cubs"]


@pytest.fixture(autouse=True)
def table(in_a_scratch_folder):
    ts.Classifier().fit(["red fox", "blue owl"] * 3, ["Fox", "Owl"] * 3).save("model")
    Path("codes.csv").write_text("category,entry\nfox,fox\nowl,owl\nowl,hoot*\n")
    table = pd.DataFrame(
        {"n": [9, 8, 7, 6, 5, 4], "answer": TEXTS, "score": [1.5, None, 2, 3, 4, -5], "shop": [*"AaBBCC"]}
    )
    table.to_csv("in.csv", index=False)
    return table


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("command", COMMANDS)
def test_every_row_and_column_comes_back_in_order(run, table, command, suffix):
    run(f"{command} in.csv --text answer -o out.{suffix}")
    written = READERS[suffix](f"out.{suffix}").fillna({"answer": ""})
    assert list(written) == [*table, *COMMANDS[command]]
    assert written[list(table)].to_json() == table.to_json()


@pytest.mark.parametrize("block", [16, 1 << 20])
def test_the_new_values_stand_beside_their_texts_however_the_file_is_cut(run, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block)
    run("predict model in.csv --text answer -o a.parquet")
    assert pq.read_table("a.parquet")["label"].to_pylist() == ["Fox", "Owl", None, "Fox", "Owl", "Fox"]
    run("code --dictionary codes.csv in.csv --text answer -o a.csv")
    assert pd.read_csv("a.csv")["owl"].tolist() == [0, 1, 0, 0, 2, 0]


def test_json_keeps_the_narrow_records_beside_the_table(run):
    records = run("predict model in.csv --text answer --id n --json -o a.csv").json
    assert list(records[0]) == ["id", "label", "probability", "text"]
    np.testing.assert_allclose(pd.read_csv("a.csv")["probability"], pd.DataFrame(records)["probability"])
    records = run("code --dictionary codes.csv in.csv --text answer --json -o a.csv").json
    assert [record["fox"] for record in records] == pd.read_csv("a.csv")["fox"].tolist() == [1, 0, 0, 1, 0, 1]


def test_topics_names_each_row_s_topic_as_its_summary_does(run):
    run("topics in.csv --text answer --topics 2 -o rows.csv --summary topics.csv")
    rows, names = pd.read_csv("rows.csv"), pd.read_csv("topics.csv", index_col="topic")["name"]
    assert rows["topic"].isna().tolist() == [not text for text in TEXTS]
    assert rows["topic_name"].dropna().tolist() == names[rows["topic"].dropna()].tolist()
    assert rows["topic"][0] == rows["topic"][5] != rows["topic"][1] == rows["topic"][4]


def test_duplicates_are_marked_or_left_out_and_blank_rows_stay(run):
    run("duplicates in.csv --text answer --id n -o marked.parquet --unique unique.csv")
    marked = pq.read_table("marked.parquet").to_pydict()
    assert marked["is_duplicate"] == [False, False, False, True, False, False]
    assert marked["duplicate_of"] == [None, None, None, "9", None, None]
    assert marked["duplicate_group"] == [1, None, None, 1, None, None]
    unique = pd.read_csv("unique.csv")
    assert (list(unique), unique["n"].tolist()) == (["n", "answer", "score", "shop"], [9, 8, 7, 5, 4])


def test_the_rows_that_another_file_has_can_be_left_out(run, write_csv):
    write_csv("old.csv", answer=["zebra", "The red fox ran!"])
    run("duplicates in.csv --text answer --others old.csv -o marked.csv --unique new.csv")
    assert pd.read_csv("new.csv")["n"].tolist() == [8, 7, 5, 4]
    assert pd.read_csv("marked.csv")["other text"][3] == "The red fox ran!"


def test_no_output_replaces_the_input_or_another_output(error):
    assert "replace the input" in error("duplicates in.csv --text answer --unique in.csv")
    assert "its own file" in error("duplicates in.csv --text answer --unique a.csv -o ./a.csv")


def test_a_new_column_never_replaces_one_of_the_table(run, write_csv):
    write_csv("a.csv", text=["red fox"], Label=["mine"])
    assert 'the new one is "label_2"' in run("predict model a.csv --text text -o out.csv").err
    assert pd.read_csv("out.csv").iloc[0].tolist()[:3] == ["red fox", "mine", "Fox"]


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("command", ["predict model", "code --dictionary codes.csv"])
def test_a_table_with_no_rows_keeps_its_names(run, command, suffix):
    Path("a.csv").write_text("id,text\n")
    run(f"{command} a.csv --text text -o out.{suffix}")
    assert list(READERS[suffix](f"out.{suffix}")) == ["id", "text", *COMMANDS[command]]


def test_a_workbook_s_cells_keep_their_types(run):
    rows = [
        ["zip", "when", "at", "paid", "sum", "text"],
        ["00123", datetime.datetime(2024, 5, 1), datetime.time(9, 30), True, 0.1 + 0.7, "red fox"],
        ["04500", datetime.datetime(2024, 5, 2), datetime.time(17, 5), False, 12, "owl"],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("a.xlsx")
    run("predict model a.xlsx --text text -o out.xlsx")
    assert [list(row[:6]) for row in openpyxl.load_workbook("out.xlsx").active.values] == rows


def test_a_csv_s_cell_becomes_a_number_only_if_nothing_is_lost_and_never_a_formula(run, write_csv):
    write_csv("a.csv", zip=["007", "12"], big=["1234567890123456789", "1"], n=["3", ""], text=["=fox()", "5"])
    run("predict model a.csv --text text -o out.xlsx")
    first = openpyxl.load_workbook("out.xlsx").active[2][:4]
    assert [cell.value for cell in first] == ["007", "1234567890123456789", 3, "=fox()"]
    assert first[3].data_type == "s"
    run("predict model a.csv --text text -o out.csv")
    assert pd.read_csv("out.csv")["text"][0] == "'=fox()"
    assert list(ts.read("out.csv", "text")) == ["=fox()", "5"]


def test_parquet_keeps_its_types(run):
    table = pa.table(
        {
            "when": pa.array([0, 10**9], pa.timestamp("ms", "UTC")),
            "small": pa.array([1, None], pa.int8()),
            "tags": [["a"], []],
            "image": [b"\xff", None],
            "text": ["red fox", None],
        }
    )
    pq.write_table(table, "a.parquet")
    run("predict model a.parquet --text text -o out.parquet")
    assert pq.read_table("out.parquet").select(table.column_names).equals(table)


def test_a_folder_of_documents_comes_back_with_its_paths(run):
    Path("notes").mkdir()
    Path("notes/a.md").write_text("# Red fox")
    run("predict model notes -o out.csv")
    assert pd.read_csv("out.csv").iloc[0].tolist()[:3] == ["a.md", "# Red fox", "Fox"]


def test_a_broken_row_far_down_leaves_the_earlier_file(error, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 64)
    Path("a.csv").write_text("id,text\n" + "1,red fox\n" * 300 + "2,a,b,c\n")
    Path("out.csv").write_text("earlier")
    assert "Line 302" in error("predict model a.csv --text text -o out.csv")
    assert Path("out.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    "command",
    [
        "terms --label shop",
        "terms --by shop",
        "topics --by shop",
        "train --label shop --folds 0 -o m",
        "predict model --label shop",
        "vectorize --method classes --label shop -o out",
        "report --label shop -o page.html",
    ],
)
def test_every_command_says_which_labels_it_takes_for_one(run, command):
    assert run(f"{command} in.csv --text answer").err.count('Taking "a" as "A"') == 1


def test_labels_are_joined_inside_lists_and_across_files(run, write_csv):
    write_csv("a.csv", text=TEXTS[:2] * 2, codes=["Fox; Red", "Owl", "Fox", "red.; Owl"])
    outcome = run("train a.csv --text text --label codes --label-separator ; --folds 0 -o m")
    assert 'Taking "red." as "Red"' in outcome.err
    assert sorted(ts.load("m").classes_) == ["Fox", "Owl", "Red"]
    write_csv("a.csv", text=TEXTS[:2], kind=["fox", "OWL."])
    outcome = run("predict model a.csv --text text --label kind")
    assert "Accuracy 1.000" in outcome.err
    assert '"fox" as "Fox"' in outcome.err


def test_a_table_is_not_written_into_the_folder_of_tables_that_is_read(run, error, write_csv):
    Path("waves").mkdir()
    for wave in ("may", "june"):
        write_csv(f"waves/{wave}.csv", text=[f"late parcel in {wave}", "kind staff at the till"])
    assert "one of the tables of waves" in error("duplicates waves --text text -o waves/marked.csv")
    assert not Path("waves/marked.csv").exists()
    run("duplicates waves --text text -o marked.csv")
    assert Path("marked.csv").read_text("utf-8-sig").count("kind staff") == 2
