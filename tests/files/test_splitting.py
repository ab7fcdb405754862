import csv
import gzip
import io
import json
import pickle
import random

import pandas as pd
import pytest

import termspace as ts
from termspace.files.splitting import split

#: Inside quotes, some of these look like whole rows.
HARD = ["café", 'a "b" c', '"', "\n", "\r\n", '\n7,"x",y\n', ",", ";", "\t", '""', "\n\n", "plain words", " "]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    for name, size in {"LEAST_PIECE_BYTES": 20, "_TAIL_BYTES": 30, "BLOCK_BYTES": 100}.items():
        monkeypatch.setattr(f"termspace.files.splitting.{name}", size)


def pieces_of(corpus, readers=40):
    """Checks that they hold the corpus's rows."""
    pieces = split(corpus, readers, map)
    if len(pieces) > 1:
        pieces = pickle.loads(pickle.dumps(pieces))
    assert [text for piece in pieces for text in piece] == list(corpus)
    assert [id for piece in pieces for id in piece.iter_ids()] == (corpus.ids or [])
    return pieces


def hard_texts(seed, count=150):
    draw = random.Random(seed)
    return [
        f"row {row} " * draw.randrange(2) + "".join(draw.choices(HARD, k=draw.randrange(9)))
        for row in range(count)
    ]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n")])
def test_pieces_of_a_csv_file_have_its_rows_wherever_it_is_cut(tmp_path, separator, encoding, end):
    texts, content = hard_texts(separator + encoding), io.StringIO()
    csv.writer(content, delimiter=separator, lineterminator=end).writerows(
        [("id", "text"), *enumerate(texts)]
    )
    (tmp_path / "a.csv").write_bytes(f'A title with one " in it{end}{content.getvalue()}'.encode(encoding))
    corpus = ts.read(tmp_path / "a.csv", "text", id="id", encoding=encoding, separator=separator, header=2)
    assert list(corpus) == texts
    for readers in (2, 7, 50, 151):
        assert len(pieces_of(corpus, readers)) > readers // 3


def test_a_quote_within_a_field_is_text_and_moves_no_cut(tmp_path):
    rows = [f'{row},a 5" disk' if row % 7 == 0 else f'{row},"two\n{row},lines"' for row in range(200)]
    (tmp_path / "a.csv").write_text("\n".join(["id,text", *rows]))
    assert len(pieces_of(ts.read(tmp_path / "a.csv", "text", id="id"))) > 30


def test_one_text_may_be_longer_than_many_pieces(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,text\n" + "1,a b\n" * 30 + '2,"' + "3,c d\n" * 300 + '"\n' + "4,e f\n" * 30
    )
    assert sum(map(len, pieces_of(ts.read(tmp_path / "a.csv", "text", header=1, separator=",")))) == 61


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_blank_answers_count_up_to_the_last_answer(tmp_path, name):
    (tmp_path / name).write_text(
        "answer\n" * (name == "a.csv") + ("some words here\n" + "\n" * 70) * 9 + "\n" * 300
    )
    pieces = pieces_of(ts.read(tmp_path / name))
    assert len(pieces) > 10
    assert sum(map(len, pieces)) == 8 * 71 + 1


def test_only_the_files_last_row_is_taken_for_totals_and_its_listener_hears(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,n\n" + "1,some words,2\nTotal,,4\n" * 50 + ",,\n" * 40)
    corpus, heard = ts.read(tmp_path / "a.csv", "text"), []
    corpus.on_skip(heard.append)
    assert sum(map(len, split(corpus, 40, map))) == 99
    assert heard == [{-1: "Total, 4"}]


def test_a_byte_order_mark_further_down_stays_in_its_text(tmp_path):
    (tmp_path / "a.txt").write_text("first\n" + "\ufeffjoined file\nmore words\n" * 50, "utf-8")
    assert len(pieces_of(ts.read(tmp_path / "a.txt", encoding="utf-8"))) > 5


def test_json_lines_parquet_and_folders_of_tables_are_cut(tmp_path):
    table = pd.DataFrame({"id": range(150), "text": hard_texts(0)})
    (tmp_path / "a.jsonl").write_text("\n\n".join(map(json.dumps, table.to_dict("records"))))
    table.to_parquet(tmp_path / "b.parquet", row_group_size=10)
    assert len(pieces_of(ts.read(tmp_path / "a.jsonl", "text", id="id"), 10)) == 10
    assert len(pieces_of(ts.read(tmp_path / "b.parquet", "text", id="id"), 5)) == 5
    for number in range(6):
        table[::-1].to_csv(tmp_path / f"c{number}.csv", columns=["text", "id"], index=False)
    assert len(pieces_of(ts.read(tmp_path / "*.csv", "text", id="id"), 2)) == 2
    assert len(pieces_of(ts.read(tmp_path / "*.csv", "text", id="id"), 30)) > 20


ROWS = "id,text\n" + "1,some words\n" * 100
UNSAFE = {
    "gzip": gzip.compress(ROWS.encode(), 0),
    "UTF-16": ROWS.encode("utf-16"),
    "only CR": ROWS.replace("\n", "\r").encode(),
    "spaces after commas": ("id, text\n" + '1, "some\n2, words"\n' * 50 + "3, end\n").encode(),
    "TSV whose quotes may be text": ROWS.replace(",", "\t").encode() * 210 + b'2\t"a" b\n3\t"c\n4\td"\n',
}


@pytest.mark.parametrize("kind", UNSAFE)
def test_a_file_that_cannot_be_cut_safely_stays_whole(tmp_path, kind):
    (tmp_path / "a.csv").write_bytes(UNSAFE[kind])
    assert len(pieces_of(ts.read(tmp_path / "a.csv", "text"))) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_error_gives_the_line_in_the_whole_file(tmp_path, encoding):
    (tmp_path / "a.csv").write_text(
        "id,text\n" + '1,"café\nolé"\n' * 200 + "2,a,b\n" + "3,c\n" * 200, encoding
    )
    pieces = split(ts.read(tmp_path / "a.csv", "text", encoding=encoding), 9, map)
    with pytest.raises(ValueError, match=r"Line 402 of .*a\.csv has 3 fields"):
        list(map(list, pieces))


def test_pieces_refuse_a_file_that_has_changed(tmp_path):
    (tmp_path / "a.csv").write_text(ROWS)
    pieces = split(ts.read(tmp_path / "a.csv", "text"), 3, map)
    (tmp_path / "a.csv").write_text("A title\n" + ROWS)
    with pytest.raises(ValueError, match="has changed"):
        list(pieces[1])
