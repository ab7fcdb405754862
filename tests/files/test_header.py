import random

import pytest

from termspace.files import read, streams
from termspace.support.errors import OptionError

QUESTION = "What should we change?"
ANSWERS = A, B, C = ["The bus was late again", "Fewer stairs at the door", "Sell tickets on board"]

EXPORTS = {
    "codes above questions": (
        f"V1,V8,V10,Q1\nResponseID,StartDate,Finished,{QUESTION}\n"
        f"R_x9k,2021-03-01 09:00,1,{A}\nR_7bb,2021-03-02 09:10,1,{B}\nR_mq2z,2021-03-02 11:00,0,{C}\n",
        [2],
    ),
    "questions above codes": (f"Number,{QUESTION}\nid,Q1\n1,{A}\n2,{B}\n3,{C}\n", [2]),
    "qualtrics": (
        f'Status,Q1\nResponse Type,{QUESTION}\n"{{""ImportId"":""status""}}","{{""ImportId"":""QID1""}}"\n'
        f"Web,{A}\nWeb,{B}\nWeb,{C}\n",
        [2, 3],
    ),
    "surveymonkey": (
        f"Respondent ID,Rate us,,,{QUESTION}\n,Price,Speed,Staff,Open-Ended Response\n"
        f"11,1,2,3,{A}\n12,2,2,1,{B}\n13,5,4,3,{C}\n",
        [2],
    ),
    "short rows": (f"id,{QUESTION},line,note\n1,{A},Red,\n2,{B}\n3,{C},Blue\n", []),
    "totals": (f"id,stars,{QUESTION}\n1,2,{A}\n2,4,{B}\n3,1,{C}\nTotal,7,\n\n", [-1]),
    "short totals": (f"id;stars;{QUESTION}\n1;2;{A}\n2;4;{B}\n3;1;{C}\nTOTAL:;7,5\n", [-1]),
    "unnamed last column": (f"id,{QUESTION},\n1,{A},\n2,{B},\n3,{C},Red\n", []),
    "titles": (f"Bus survey\nExported:,2021-03-04\n\nid,{QUESTION}\n1,{A}\n2,{B}\n3,{C}\n", [1, 2]),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_reads_by_question_by_code_or_unasked_and_says_what_it_skipped(saved, export):
    content, skipped = EXPORTS[export]
    for name in [QUESTION, None, *["Q1"] * ("Q1" in content)]:
        corpus = read(saved(content), name)
        assert (list(corpus), list(corpus.skipped_lines)) == (ANSWERS, skipped)


@pytest.mark.parametrize("seed", range(40))
def test_no_row_of_data_is_skipped_however_its_cells_are_filled(saved, seed):
    draw = random.Random(seed)
    makers = {
        "id": lambda n: str(n),
        "date": lambda n: f"2021-03-{n + 1:02}",
        "name": lambda n: "".join(draw.choices("abcdefgh", k=6)),
        "line": lambda n: draw.choice(["red", "blue"]),
        "": lambda n: draw.choice(["north", "south"]),
    }
    columns = [*draw.sample(list(makers), draw.randint(1, 4))]
    columns.insert(draw.randint(0, len(columns)), "text")
    starts = {name: draw.choice([0, 0, 3, 12]) for name in columns}
    texts = [f"the parcel came late on day {n}" for n in range(25)]
    rows = [
        [text if name == "text" else makers[name](n) * (n >= starts[name]) for name in columns]
        for n, text in enumerate(texts)
    ]
    for top in ([columns], []):
        corpus = read(saved("".join(",".join(row) + "\n" for row in top + rows)))
        assert (list(corpus), corpus.skipped_lines) == (texts, {})


@pytest.mark.parametrize("first", ["test,N/A,N/A,Why so slow?", ",,,ok", "anon,,,Is it fixed?"])
def test_an_odd_first_answer_is_no_second_header(saved, first):
    corpus = read(saved(f"id,age,stars,comment\n{first}\n2,31,4,{A}\n3,45,1,{B}\n"), "comment")
    assert list(corpus) == [first.split(",")[-1], A, B]


@pytest.mark.parametrize(
    ("last", "text"), [("Total,3,Dear fuel", "Dear fuel"), ("Shell,3,", ""), (",3,Total", "Total")]
)
def test_a_last_row_with_a_text_or_another_name_is_no_row_of_totals(saved, last, text):
    assert list(read(saved(f"brand,stars,text\nRepsol,1,{A}\n{last}\n"), "text")) == [A, text]


@pytest.mark.parametrize("stars", ["4.5", "-1", "unsure"])
def test_a_first_answer_that_is_fuller_than_the_header_does_not_take_its_place(saved, stars):
    assert list(read(saved(f"text,stars,\n{A},{stars},call back\n{B},2,\n{C},3,\n"))) == ANSWERS


@pytest.mark.parametrize("block", [4, 16, 1 << 20])
def test_only_the_very_last_row_can_be_totals(saved, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block)
    corpus = read(saved(f"id,text\n1,{A}\nTotal,\n2,{B}\nTotal,\n"), "text", id="id")
    assert (list(corpus), corpus.ids) == ([A, "", B], ["1", "Total", "2"])


def test_a_given_header_ends_all_guessing(saved):
    path = saved(f"Survey,May\n7,2021\n1,{A}\nTotal,\n")
    corpus = read(path, "2021", header=2)
    assert (list(corpus), corpus.skipped_lines) == ([A, ""], {1: "Survey, May"})
    assert list(read(path, "May", header=True)) == ["2021", A, ""]
    assert list(read(path, "column 2", header=False)) == ["May", "2021", A, ""]


def test_a_given_separator_ends_all_guessing(saved):
    path = saved(f"good,{A}\nbad,{B}\n", "a.txt")
    assert list(read(path, separator=",", header=False)) == [A, B]
    assert list(read(saved(f"id~text\n1~{A}\n"), "text", separator="~")) == [A]
    assert list(read(saved("a,b\n1,2\n"), separator="none")) == ["1,2"]
    assert list(read(saved("a\tb\n1\t2\n", "a.dump"), separator="none")) == ["a\tb", "1\t2"]


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("a.csv", "header", 0),
        ("a.csv", "header", 9),
        ("a.csv", "header", "1"),
        ("a.csv", "separator", ",;"),
        ("a.csv", "separator", ""),
        ("a.csv", "sheet", "May"),
        ("a.json", "header", 1),
    ],
)
def test_an_option_that_cannot_apply_is_named(saved, name, option, value):
    with pytest.raises(OptionError) as caught:
        read(saved('["a"]' if name == "a.json" else "text\na\n", name), **{option: value})
    assert caught.value.option == option


@pytest.mark.parametrize(
    "texts", [["it was late", A, B], ["Why is my bus always late?", "Who runs this line?", "Is it free?"]]
)
@pytest.mark.parametrize("row", ["{text}", "{name},{text}"])
def test_a_first_text_that_is_like_the_others_is_no_name(saved, texts, row):
    rows = [row.format(name=name, text=text) for name, text in zip(("Ana", "Bo", "Cy"), texts, strict=True)]
    assert list(read(saved("\n".join(rows)))) == texts


def test_stray_separators_among_numbers_do_not_make_a_header_of_a_late_row(saved):
    texts = [A, B, "they said &#39;late&#39; to us", C, A, "it cost 5; 7 with tax; 9 at night", B, C] * 2
    assert list(read(saved("text\tline\n" + "".join(f"{text}\tred\n" for text in texts)))) == texts
    assert list(read(saved("\n".join(["text", *texts])))) == texts


@pytest.mark.parametrize(
    "first",
    [
        "Excelente",
        "Very good service",
        "No comment",
        "Sin comentarios",
        "客服太差",
        "@ana what now?",
        "Top 10",
        "Why would I come back?",
        "¿Dónde está mi pedido?",
        "—¿Y el postre?",
        "But who checks the orders?",
        "wow, you have an app now?",
    ],
)
def test_a_lone_column_keeps_a_short_first_text(saved, first):
    corpus = read(saved("\n".join([first, *ANSWERS])))
    assert (list(corpus), corpus.text_column_guessed) == ([first, *ANSWERS], True)


@pytest.mark.parametrize(
    "name",
    ["Comments", "Customer feedback", "Отзыв", "评论", "Q3", "P1. Motivo", "open_end", "queja", QUESTION],
)
def test_a_lone_column_s_name_is_no_text(saved, name):
    assert list(read(saved("\n".join([name, *ANSWERS])))) == ANSWERS


def test_a_word_is_a_name_over_many_texts_of_which_none_is_one_word(saved):
    texts = [f"{A} on day {day}" for day in range(30)]
    assert list(read(saved("\n".join(["Queja", *texts])))) == texts
    assert len(read(saved("\n".join(["Excelente", *texts, "Bueno"])))) == 32
    assert list(read(saved("\n".join(["Queja", *texts, "Bueno"])), "queja")) == [*texts, "Bueno"]


def test_a_question_is_a_text_among_texts_that_also_ask(saved):
    texts = ["Is there a bus on Sundays?", A, "It was late. Again? Really", B]
    assert list(read(saved("\n".join(texts)))) == texts
