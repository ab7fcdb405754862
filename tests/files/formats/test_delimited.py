import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termspace.files import read, streams

HEADER = ["folio", "opinión", "sucursal"]
TEXTS = [
    "El café estaba frío, y la música muy alta.",
    "N/A",
    "",
    "Pagué 3,20 € por un té; es carísimo.\nQuizá no regrese.",
    'El niño pidió "más azúcar" y se la dieron.',
    "Prometieron “cinco minutos” y tardó media hora.",
    "8",
]
IDS = [f"00{number}" for number in range(1, 8)]
LABELS = ["Puerto", "Plaza", "Puerto", None, "Plaza", "Estación", "Puerto"]
ROWS = [HEADER, *map(list, zip(IDS, TEXTS, LABELS, strict=True))]


def table(rows=ROWS, separator=",", end="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, **options).writerows(rows)
    return text.getvalue()


FORMS = {
    "clean": table(),
    "bom and crlf": table(end="\r\n").encode("utf-8-sig"),
    "old mac line ends": table(end="\r", quoting=csv.QUOTE_ALL),
    "no final line end": table().rstrip(),
    "semicolons in cp1252": table(separator=";").encode("cp1252"),
    "tabs in utf-16": table(separator="\t").encode("utf-16"),
    "utf-16 without a bom": table().encode("utf-16-be"),
    "pipes": table(separator="|"),
    "gzipped": gzip.compress(table().encode()),
    "excel's hint": "sep=;\r\n" + table(separator=";"),
    "padded title": table([["Encuesta de mayo", "", ""], ["", "", ""], *ROWS], ";"),
    "bare title": "Encuesta de mayo, todas las sucursales\n\n" + table(separator=";"),
    "title like the column": "Opinión\n" + table(),
    "export details": "Exportado:,2024-05-01\nFilas:,7\n\n" + table(),
    "export details far above": "Exportado:,2024-05-01\n" + ",,\n" * 40 + table(),
    "group names": table([["Cliente", "", "Lugar"], *ROWS]),
    "empty rows": table([*ROWS[:3], ["", " ", ""], [], ["  "], *ROWS[3:], ["", "", ""], []]),
    "header case": table([["FOLIO", " Opinio\u0301n ", "Sucursal"], *ROWS[1:]]),
    "empty last column": table([[*row, ""] for row in ROWS]),
    "separator after each row": table([HEADER, *([*row, ""] for row in ROWS[1:])]),
    "separator after the header": table([[*HEADER, ""], *ROWS[1:]]),
    "index of pandas": table([[number - 1 if number else "", *row] for number, row in enumerate(ROWS)]),
    "space after separators": table(separator="|", quoting=csv.QUOTE_ALL).replace("|", ", "),
}


@pytest.mark.parametrize("name", ["answers.csv", "answers.txt"])
@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(saved, form, name):
    path = saved(FORMS[form], name)
    corpus = read(path, "opinión", "sucursal", "folio")
    assert (list(corpus), corpus.labels, corpus.ids, len(corpus)) == (TEXTS, LABELS, IDS, 7)
    assert list(read(path)) == TEXTS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Заказ пришёл поздно и коробка была помята"),
        ("koi8-r", "Заказ пришёл поздно и коробка была помята"),
        ("cp866", "Заказ пришёл поздно и коробка была помята"),
        ("cp1250", "Zamówienie przyszło późno a pudełko było zgniecione"),
        ("iso8859-2", "Zamówienie przyszło późno i świeże ciastka są już stare"),
        ("iso8859-5", "Заказ пришёл поздно и коробка была помята"),
        ("cp1256", "وصل الطلب متأخرا وكانت العلبة تالفة"),
        ("gbk", "快递很慢，盒子也坏了，下次不会再买"),
        ("cp932", "配達が遅くて、箱もつぶれていました"),
        ("iso2022_jp", "配達が遅くて、箱もつぶれていました"),
        ("cp949", "배송이 늦었고 상자가 찌그러져 있었어요"),
    ],
)
def test_other_code_pages_are_detected(saved, encoding, text):
    assert list(read(saved(f"id,text\n1,{text}\n2,{text}\n".encode(encoding)))) == [text, text]


def test_a_code_page_is_detected_when_its_first_accent_comes_late(saved):
    content = "id,text\n" + "1,it was fine\n" * 50_000 + "2,I didn’t like the “café” at all\n"
    assert list(read(saved(content.encode("cp1252"))))[-1] == "I didn’t like the “café” at all"


def test_a_given_encoding_overrides_detection(saved):
    assert list(read(saved("text\né\n"), encoding="latin-1")) == ["Ã©"]
    with pytest.raises(ValueError, match="encoding='rot13' is unknown"):
        read(saved("text\n"), encoding="rot13")


def test_a_byte_that_does_not_fit_the_encoding_is_an_error_with_its_line(saved):
    with pytest.raises(ValueError, match=r"Line 10 of .* is not valid utf-8"):
        list(read(saved(table().encode() + b"008,caf\xe9,Plaza\n"), "opinión", encoding="utf-8"))


@pytest.mark.parametrize("title", ["", "Encuesta\n\n"])
def test_one_column_keeps_its_commas_and_its_blank_answers(saved, title):
    path = saved(f'{title}opinión\nBien, gracias\n\nCaro, lento\n"Sí, claro"\n""\n\n\n')
    assert list(read(path, "opinión")) == ["Bien, gracias", "", "Caro, lento", "Sí, claro", ""]


def test_commas_in_every_answer_do_not_make_one_column_two(saved):
    assert list(read(saved("opinión\nBien, gracias\nCaro, lento\nSí, claro\n"))) == [
        "Bien, gracias",
        "Caro, lento",
        "Sí, claro",
    ]


def test_a_table_without_a_header_loses_no_row(saved):
    corpus = read(saved(table(ROWS[1:])), label="column 3")
    assert (list(corpus), corpus.labels, corpus.text_column) == (TEXTS, LABELS, "column 2")


@pytest.mark.parametrize("row", ["{text},{n}", "Ana{name},2024-01-0{n},{text}", "{text}"])
def test_a_first_row_that_is_like_the_others_is_no_header(saved, row):
    texts = ["nos atendieron muy bien y sin esperar", "el café estaba frío", "todo bien como siempre"]
    rows = [row.format(text=text, n=n, name="abc"[n - 1]) for n, text in enumerate(texts, 1)]
    assert list(read(saved("\n".join(rows)))) == texts


@pytest.mark.parametrize(
    "content",
    [
        "¿Qué le pareció su visita de hoy?\nmuy buena la verdad\nun poco lenta hoy\n",
        "Comentarios del cliente\nmuy buena la verdad\nun poco lenta hoy\n",
        "name,what they told us\nAna,muy buena la verdad\nBo,un poco lenta hoy\n",
        "what they told us,2024\nmuy buena la verdad,7\nun poco lenta hoy,9\n",
        "what they told us,age,2024\nmuy buena la verdad,31,7\nun poco lenta hoy,45,9\n",
    ],
)
def test_a_header_that_is_a_phrase_is_kept_as_one_and_owned_up_to(saved, content):
    corpus = read(saved(content))
    assert (list(corpus), corpus.text_column_guessed) == (["muy buena la verdad", "un poco lenta hoy"], True)


def test_a_long_title_over_one_column_is_not_taken_for_an_answer(saved):
    with pytest.raises(ValueError, match="may be a title"):
        read(saved("Resultados de la encuesta de mayo\n\nopinión\nmuy buena la verdad\n"))


def test_a_header_of_long_questions_is_still_a_header(saved):
    corpus = read(saved(table([["folio", "Cuéntenos cómo fue su visita.", "2024"], *ROWS[1:]])))
    assert list(corpus) == TEXTS


def test_a_tsv_that_quotes_nothing_keeps_its_quotes(saved):
    texts = ['"Never again', "so slow", 'what a day"', '"Great" they said']
    path = saved("id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)), "a.tsv")
    assert list(read(path, "text")) == texts


def test_a_quote_inside_an_unquoted_text_is_text(saved):
    assert list(read(saved('id,text\n1,a 5" screen\n2,"a, b"\n3,7" too\n'))) == [
        'a 5" screen',
        "a, b",
        '7" too',
    ]


@pytest.mark.parametrize("block", [16, 1 << 20])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("008,too,many,fields", "has 4 fields, but the table has 3"),
        ("008,shifted, by a comma,", "has 4 fields"),
        ("the rest of a text,Plaza", "has 2 fields"),
        ('008,text,"never closed', "has a quote that is not closed"),
        ('008,"swallows,Plaza\n009,"the next row",Plaza', "has a quote that is not closed"),
    ],
)
def test_a_broken_row_is_an_error_with_its_line(saved, monkeypatch, row, cause, end, block):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block)
    path = saved(("Título\n" + table() + row + "\n010,fine,Plaza\n").replace("\n", end))
    with pytest.raises(ValueError, match=f"Line 11 of .*answers.csv {cause}"):
        list(read(path, "opinión"))


cells = st.text(st.sampled_from('ab é😀",;\t\n\r'), max_size=8)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(cells, cells), max_size=20), st.sampled_from(",;"), st.integers(1, 60))
def test_what_pythons_csv_writes_is_read_back_in_blocks_of_any_size(tmp_path_factory, rows, separator, block):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(table([("text", "other"), *rows], separator, "\r\n").encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "BLOCK_BYTES", block)
        assert list(read(path, "text")) == [text for text, other in rows if (text + other).strip()]


def test_a_text_far_longer_than_a_block_is_read_whole(saved):
    text = 'a "long" line,\n' * 400_000
    assert list(read(saved(table([("id", "text"), (1, text), (2, "end")])))) == [text, "end"]


def test_an_open_quote_stops_at_the_limit_of_a_row(saved, monkeypatch):
    monkeypatch.setattr(streams, "MAX_ROW_BYTES", 1 << 20)
    with pytest.raises(ValueError, match=r"Line 3 of .* starts a row of over 1 MB"):
        list(read(saved('id,text\n1,a\n2,"b\n' + "3,c\n" * 1_000_000), "text"))


def test_a_truncated_gzip_file_is_an_error(saved):
    with pytest.raises(ValueError, match="truncated gzip"):
        list(read(saved(FORMS["gzipped"][:-20], "a.csv.gz")))


def test_the_extra_header_rows_of_qualtrics_are_not_answers(saved):
    extra = [["Folio", "¿Cómo fue su visita?", "Sucursal"], ['{"ImportId":"QID1"}'] * 3]
    assert list(read(saved(table([HEADER, *extra, *ROWS[1:]])), "opinión")) == TEXTS


def test_a_few_answers_with_a_separator_do_not_make_one_column_a_table(saved):
    texts = ["fine"] * 5 + ["it was slow|cold|dear"] * 2 + ["fine"] * 50 + ["a;b"] * 2
    assert list(read(saved("\n".join(["text", *texts])))) == texts


def test_a_tsv_whose_first_bare_quote_comes_late_keeps_it(saved):
    path = saved("id\ttext\n" + "1\tall was well\n" * 30_000 + '2\t"Great" they said\n', "a.tsv")
    assert list(read(path))[-1] == '"Great" they said'


def test_utf8_with_a_bad_byte_past_its_start_is_an_error_and_not_a_code_page(saved):
    rows = "1,El envío llegó tarde\n".encode() * 800
    with pytest.raises(ValueError, match=r"Line 802 of .* is not valid utf-8"):
        list(read(saved(b"id,text\n" + rows + b"2,caf\xe9\n" + rows), "text"))


@pytest.mark.parametrize("before_the_end", [1, 2])
def test_utf8_whose_first_accent_ends_a_block_is_utf8(saved, before_the_end):
    text = "a" * (streams.HEAD_BYTES - len("text\n") - before_the_end) + "é"
    assert list(read(saved(f"text\n{text}\n"), "text")) == [text]


def test_one_column_may_have_a_separator_after_each_text(saved):
    path = saved('respuesta,\nTodo estuvo muy bien,\n"Caro, lento y frío",\nNo pienso volver nunca,\n')
    assert list(read(path)) == ["Todo estuvo muy bien", "Caro, lento y frío", "No pienso volver nunca"]
