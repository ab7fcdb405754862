import gzip
import json

import pytest

from termspace.files import read
from termspace.files.rows import write_rows

TEXTS = ["The soup was cold again", "", "N/A", "Très bon\u2028service, merci à tous"]
RECORDS = [{"n": n, "text": text or None, "shop": "007"} for n, text in enumerate(TEXTS)]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
COLUMNS = {key: [record[key] for record in RECORDS] for key in RECORDS[0]}

FORMS = {
    "lines": LINES.encode(),
    "lines with a bom and gaps": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "lines in utf-16": LINES.encode("utf-16"),
    "gzipped lines": gzip.compress(LINES.encode()),
    "lines that omit a null": LINES.replace('"text": null, ', "").encode(),
    "lines of varying case": LINES.replace('"text": "N', '"Text": "N').encode(),
    "list": json.dumps(RECORDS, indent=2).encode(),
    "wrapped list": json.dumps({"count": 4, "data": RECORDS}).encode(),
    "columns": json.dumps(COLUMNS).encode(),
    "pandas columns": json.dumps({key: dict(enumerate(values)) for key, values in COLUMNS.items()}).encode(),
    "pandas index": json.dumps(dict(enumerate(RECORDS))).encode(),
    "pandas split": json.dumps({"columns": [*COLUMNS], "data": [[*r.values()] for r in RECORDS]}).encode(),
}


@pytest.mark.parametrize("name", ["a.json", "a"])
@pytest.mark.parametrize("form", FORMS)
def test_records_read_the_same_in_any_shape(tmp_path, form, name):
    (tmp_path / name).write_bytes(FORMS[form])
    corpus = read(tmp_path / name, label="Shop", id="n")
    assert (list(corpus), corpus.labels, corpus.ids) == (TEXTS, ["007"] * 4, [0, 1, 2, 3])


def read_text(tmp_path, content, *columns):
    (tmp_path / "a.json").write_text(content)
    return read(tmp_path / "a.json", *columns)


def test_nested_fields_have_dotted_names(tmp_path):
    corpus = read_text(tmp_path, '{"post": {"body": "hi"}, "by": {"id": 3}}\n' * 2, "post.body", "by.id")
    assert (list(corpus), corpus.labels) == (["hi", "hi"], [3, 3])


def test_a_list_of_strings_is_one_column(tmp_path):
    assert list(read_text(tmp_path, '["a", null, "b"]')) == ["a", "", "b"]


def test_numbers_and_half_an_emoji_among_the_texts_are_read(tmp_path):
    corpus = read_text(tmp_path, '{"t": 5}\n{"t": "cut \\ud83d"}\n{"t": NaN}\n')
    assert list(corpus) == ["5", "cut \ufffd", ""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"t": "a"}\n\n{"t": "b\n{"t": "c"}\n', "Line 3 of .* is not valid JSON"),
        ('[\n{"t": "a"}\n{"t": "b"}]', "Line 3 of .* is not valid JSON"),
        ('{"t": "a"}\n{"t": ["b"]}\n', 'Row 2 of .* several values in the column "t"'),
        ('{"t": "a"}\n{"t": {"en": "b"}}\n', 'Row 2 of .* several values in the column "t"'),
        ('{"train": [{"t": "a"}], "test": [{"t": "b"}]}', "several tables: train, test"),
        ('{"t": ["a"], "u": []}', "differ in length"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "holds no records"),
    ],
    ids=range(8),
)
def test_what_is_no_table_is_an_error_that_says_why(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        list(read_text(tmp_path, content, "t"))


def test_labels_may_be_lists_but_ids_and_their_items_may_not(tmp_path):
    path = tmp_path / "coded.jsonl"
    path.write_text('{"t": "a", "k": "x", "deep": []}\n{"t": "b", "k": ["x", "y"], "deep": ["x", ["y"]]}\n')
    assert read(path, "t", "k").labels == ["x", ["x", "y"]]
    with pytest.raises(ValueError, match=r'Row 2 of .* several values in the column "k"'):
        _ = read(path, "t", id="k").ids
    with pytest.raises(ValueError, match=r'Row 2 of .* several values in the column "deep"'):
        _ = read(path, "t", "deep").labels


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("order", [1, -1])
def test_an_object_that_is_sometimes_something_else_is_written_once(saved, tmp_path, name, order):
    records = [
        {"text": "a", "user": None, "place": "Lima"},
        {"text": "b", "user": {"name": "Ana", "home": None}, "place": {"city": "Quito"}},
        {"text": "c", "user": {"name": "Bo", "home": {"zip": 7}}, "place": {}},
    ][::order]
    content = json.dumps(records) if name == "a.json" else "\n".join(map(json.dumps, records))
    write_rows(tmp_path / "out.json", read(saved(content, name), "text"))
    blank = dict.fromkeys(["place", "place.city", "user.name", "user.home.zip"])
    assert json.loads((tmp_path / "out.json").read_text())[::order] == [
        blank | {"text": "a", "place": "Lima"},
        blank | {"text": "b", "user.name": "Ana", "place.city": "Quito"},
        blank | {"text": "c", "user.name": "Bo", "user.home.zip": 7},
    ]
