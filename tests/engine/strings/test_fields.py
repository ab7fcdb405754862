import csv
import io
import random
import re
from itertools import product

import pytest

from termspace.engine.strings.fields import split_fields

FIELD = r'(?:"(?:[^"]|"")*"|[^",\r\n]*)'
ROW = rf"{FIELD}(?:,{FIELD})*(?:\r\n|\r|\n)"


def rows_of(fields, width):
    columns = []
    for present, offsets, data in map(fields.column, range(width)):
        spans = zip(present, offsets[:-1], offsets[1:], strict=True)
        columns.append([bytes(data[start:end]).decode() if here else None for here, start, end in spans])
    return [list(row) for row in zip(*columns, strict=True)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_rows_are_those_that_pythons_csv_wrote(end):
    draw = random.Random(0)
    pieces = [*'ab é😀",\n\r\0', "x" * 61]
    for _ in range(200):
        rows = [["".join(draw.choices(pieces, k=draw.randrange(9))) for _ in "abc"] for _ in range(9)]
        lines = []
        for row in rows:
            csv.writer(line := io.StringIO()).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n"))
        content = (end.join(lines) + draw.choice([end, ""])).encode()
        fields = split_fields(content, ",", quoted=True)
        assert (fields.size, fields.have_width(3), fields.have_width(2)) == (len(content), True, False)
        assert rows_of(fields, 3) == [[cell or None for cell in row] for row in rows]


def test_quotes_are_in_order_where_the_grammar_says_so():
    for margin, marks in product((0, 61), product('a",\n\r', repeat=5)):
        text = "," * margin + "".join(marks) + "\n"
        tidy = re.fullmatch(rf'((?:{ROW})*)((?:{FIELD},)*"(?:[^"]|"")*)?', text)
        fields = split_fields(text.encode(), ",", quoted=True)
        assert (fields and fields.size) == (tidy and tidy.end(1)), text


def test_an_empty_line_fits_any_width_and_only_quotes_make_an_empty_value():
    fields = split_fields(b'a,""\r\r\n\n,b', ",", quoted=True)
    assert fields.have_width(2)
    assert rows_of(fields, 2) == [["a", ""], [None, None], [None, None], [None, "b"]]
    assert not split_fields(b"a,b\n,\n", ",", quoted=True).have_width(3)
    assert not split_fields(b"a,b,c\n,\n", ",", quoted=True).have_width(3)


def test_without_quoting_quotes_are_text():
    assert rows_of(split_fields(b'"a\t""b"\n', "\t", quoted=False), 2) == [['"a', '""b"']]


def test_utf8_is_what_python_decodes():
    firsts = b"\x7f\x80\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xff"
    for margin, *sequence in product(
        (0, 61, 62, 63), firsts, b"a\x80\x8f\x90\x9f\xa0\xbf\xc2", *[b"a\x80"] * 3
    ):
        content = (b"a" * margin + bytes(sequence)).rstrip(b"a")
        is_valid = content.decode(errors="ignore").encode() == content
        assert split_fields(content, ",", quoted=True).is_utf8() == is_valid, content
