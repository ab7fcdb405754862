from pathlib import Path

import pytest

import termspace as ts


@pytest.fixture(autouse=True)
def files(in_a_scratch_folder):
    Path("a.csv").write_text("n,text\nx,Very high price for a soup\ny,Kind waiters\nz,The PRICES rose\n")
    Path("c.csv").write_text("category,entry\nprice,price*\nprice,high price\nstaff,waiter*\nstaff,cook\n")


def test_context_gives_the_librarys_rows_and_lines_the_matches_up(run):
    expected = ts.explore.concordance(ts.read("a.csv", text="text", id="n"), "price*", 2)
    assert run("context a.csv price* --text text --id n --window 2 --json").json == expected.to_dict(
        "records"
    )
    assert run("context a.csv price* --text text").out.splitlines() == [
        "0  Very high  price  for a soup",
        "2        The  PRICES  rose",
    ]


def test_context_says_when_there_is_nothing_to_find(run, error):
    assert "0 uses" in run("context a.csv zebra --text text").err
    assert "QUERY '!' has no word" in error("context a.csv ! --text text")


def test_code_gives_totals_a_row_for_each_text_or_the_matches(run):
    line = "code a.csv --text text --dictionary c.csv"
    assert run(line).out.splitlines()[1].split() == ["price", "2", "66.7%", "2"]
    rows = run(f"{line} --id n --json").json
    assert [(row["id"], row["price"], row["staff"]) for row in rows] == [
        ("x", 1, 0),
        ("y", 0, 1),
        ("z", 1, 0),
    ]
    expected = ts.Dictionary("c.csv").matches(ts.read("a.csv", text="text"))
    assert run(f"{line} --matches --json").json == expected.to_dict("records")


def test_code_leaves_blank_texts_out_of_its_shares_as_terms_does(run):
    Path("a.csv").write_text("n,text\nv,\nw,\u00a0\nx,A high price\ny,Kind waiters\n", "utf-8")
    coded = run("code a.csv --text text --dictionary c.csv")
    assert coded.out.splitlines()[1].split() == ["price", "1", "50.0%", "1"]
    assert "Coded 2 texts of 2, not counting 2 blank ones." in coded.err
    assert run("terms a.csv --text text --terms price --json").json[0]["share"] == 0.5


def test_code_overwrites_neither_its_codebook_nor_a_column(error):
    before = Path("c.csv").read_text()
    error("code a.csv --text text --dictionary c.csv -o c.csv")
    assert Path("c.csv").read_text() == before
    Path("c.csv").write_text("category,entry\ntext,soup\n")
    assert "another name" in error("code a.csv --text text --dictionary c.csv --json")


def test_context_and_code_find_a_word_after_an_elision(run):
    lines = "Le prix de l'eau est dans les journaux et à la une\nNous avons une eau qui est pour vous\n"
    Path("fr.txt").write_text(lines * 5, "utf-8")
    Path("c.csv").write_text("category,entry\nwater,eau\n")
    assert len(run("context fr.txt eau --json").json) == 10
    assert [row["water"] for row in run("code fr.txt --dictionary c.csv --json").json] == [1] * 10
