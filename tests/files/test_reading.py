import csv
import gc
import gzip
import io
import json
import pickle
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from termspace.files import read, streams


def test_the_only_column_of_prose_is_chosen_and_named(saved):
    rows = [f"{n},https://example.org/{n},Muy de acuerdo,Sur,Tardó unos {n} días más\n" for n in range(30)]
    corpus = read(saved("id,url,escala,zona,Comentario\n" + "".join(rows)))
    assert (corpus.text_column, corpus.text_column_guessed) == ("Comentario", True)
    assert (corpus.labels, corpus.ids) == (None, None)


def test_prose_without_spaces_is_prose(saved):
    assert read(saved("类别,评论\n书,这本书写得非常好看\n水果,苹果不新鲜而且很小\n")).text_column == "评论"


@pytest.mark.parametrize(
    ("content", "text", "message"),
    [
        ("id,pros,cons\n1,it is very light,it broke too soon\n", None, "several columns .*: pros, cons"),
        ("a,b\n1,2\n", None, "no column of prose"),
        (
            "id,fecha,comentario\n1,2,3\n",
            "comentaro",
            'are: id, fecha, comentario. Did you mean "comentario"',
        ),
        ("text,text\na,b\n", "text", '2 columns named "text". Ask for "column 1" or "column 2"'),
        ("id,answer,shop\n1,,Sur\n2,,Sur\n", None, "no column of prose"),
        ("Survey of May\n\nanswer\nAll was well\n", None, "may be a title"),
        ("kind,body\ntext,hello\ntext,bye\n", "text", 'no column "text"'),
        ("id,text\n", None, "has no texts"),
        (" \n", None, "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, None, "does not look like text"),
        ("%PDF-1.7\n", None, "not in a format"),
    ],
)
def test_an_error_names_the_cause(saved, content, text, message):
    with pytest.raises(ValueError, match=message):
        read(saved(content), text)


def test_a_missing_file_or_a_wrong_argument_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="no file or folder"):
        read(tmp_path / "missing.csv")
    with pytest.raises(TypeError, match="path of a file"):
        read(None)
    with pytest.raises(TypeError, match="label must be a name"):
        read(tmp_path, label=["a"])


def test_labels_that_look_alike_are_equal(saved):
    assert read(saved("text,city\na,León\nb, Leo\u0301n \n"), "text", "city").labels == ["León", "León"]


@pytest.mark.parametrize("block", [1, 7, 1 << 20])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_plain_text_is_one_text_a_line(saved, monkeypatch, end, block):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block)
    lines = ["Well, it works", "", "", '"Fine, thanks', "Sí, claro\tque\x0csí"]
    assert list(read(saved(end.join([*lines, "", ""]), "a.txt"))) == lines


def test_lines_that_each_hold_a_comma_are_not_a_table(saved):
    lines = ["Good, thanks", "Slow, but the staff were kind", "Cheap, I suppose"]
    assert list(read(saved("\n".join(lines), "a.txt"))) == lines


def test_plain_text_has_no_columns_to_name(saved):
    with pytest.raises(ValueError, match='no columns, so it has no "shop"'):
        read(saved("one\ntwo\n", "a.txt"), label="shop")


@pytest.mark.parametrize(
    "content",
    [
        b"it is good\nbad\n",
        b"id;text\n1;it is good\n2;bad\n",
        gzip.compress(b'{"t": "it is good"}\n{"t": "bad"}'),
    ],
)
def test_standard_input_is_read_again_and_again_and_leaves_no_file(monkeypatch, tmp_path, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    corpus = read("-")
    assert list(corpus) == list(corpus) == ["it is good", "bad"]
    assert corpus.paths == []
    del corpus
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_corpus_survives_pickling_and_a_change_of_folder(saved, monkeypatch):
    monkeypatch.chdir(saved("text\nhello\n").parent)
    corpus = read("answers.csv")
    monkeypatch.chdir("/")
    assert list(pickle.loads(pickle.dumps(corpus))) == ["hello"]


def test_open_text_unzips_and_decodes(saved):
    with streams.open_text(saved(gzip.compress("año\n".encode("utf-8-sig")), "a.gz")) as file:
        assert file.read() == "año\n"


def test_large_files_come_in_small_batches_without_pandas(saved, tmp_path):
    texts = [f"text number {n} " * 50 for n in range(16_000)]
    pq.write_table(pa.table({"id": range(len(texts)), "text": texts}), tmp_path / "a.parquet")
    paths = [
        tmp_path / "a.parquet",
        saved("id,text\n" + "".join(f"1,{text}\n" for text in texts)),
        saved("".join(json.dumps({"text": text}) + "\n" for text in texts), "a.jsonl"),
        saved("\n".join(texts), "a.txt"),
    ]
    script = """
import sys
from termspace.files import read
for path in sys.argv[1:]:
    batches = list(read(path).arrow_batches())
    print(sum(map(len, batches)), max(batch.nbytes for batch in batches) < 5e6)
print("pandas" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script, *paths], text=True)
    assert output.split() == ["16000", "True"] * 4 + ["False"]


@pytest.mark.parametrize(
    "lines",
    [
        ["好,东西很不错", "不好,送货太慢了", "一般,价钱还可以"] * 3,
        ["yes,it came on time", "no,it was a week late", "maybe,I do not recall"],
        ["2021-03-01 09:00:00,120 the job started", "2021-03-01 09:00:01,455 the job ended"],
        ["My list, week one", "1, buy some milk", "2, call the bank"],
        ["fine;but a little slow", "bad;and far too dear"],
    ],
)
def test_a_text_file_is_not_split_at_its_punctuation(saved, lines):
    assert list(read(saved("\n".join(lines), "a.txt"))) == lines


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tweets.js", 'window.part0 = [\n  {\n    "id": "1",\n    "text": "hi"\n  }\n]', "is not a table"),
        ("a.csv", "<!DOCTYPE html>\n<p>Please sign in</p>\n", "is a web page"),
        ("a.csv", "id, text\n1, slow, dear\n2, fine\n3, a, b, c\n", "Line 2 .* has 3 fields"),
        ("a.csv", "Survey\nid,text\n1,slow,dear\n2,fine\n3,a,b,c\n", "Line 3 .* has 3 fields"),
    ],
)
def test_a_file_that_does_not_parse_is_not_read_as_lines(saved, name, content, message):
    with pytest.raises(ValueError, match=message):
        list(read(saved(content, name)))


def test_reading_a_long_field_leaves_the_limit_of_the_csv_module_alone(saved):
    text = 'a 5" screen ' * 20_000
    assert list(read(saved(f"id,text\n1,{text}\n"), "text")) == [text]
    assert csv.field_size_limit() == 131_072


QUESTIONS = "P1. ¿Qué le gustó?,P1_otro,P10. Edad,P2a Precio,P2b Trato,idioma\nel pan,no,31,caro,,es\n,,40,,amable,es\n"


@pytest.mark.parametrize(
    ("asked", "found"),
    [("p1", "P1. ¿Qué le gustó?"), ("P10", "P10. Edad"), ("P2b", "P2b Trato"), ("idio", "idioma")],
)
def test_a_column_answers_to_a_unique_beginning(saved, asked, found):
    assert read(saved(QUESTIONS), asked).text_column == found


def test_a_beginning_that_is_shared_or_only_a_stump_is_an_error(saved):
    with pytest.raises(ValueError, match='begin with "P2": P2a Precio, P2b Trato'):
        read(saved(QUESTIONS), "P2")
    with pytest.raises(ValueError, match='no column "id"'):
        read(saved(QUESTIONS), "P1", id="id")


def test_several_columns_are_paragraphs_of_one_text(saved):
    assert list(read(saved(QUESTIONS), ["P1", "P2a", "P2b"])) == ["el pan\n\ncaro", "amable"]
