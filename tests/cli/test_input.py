from pathlib import Path

ROWS = "1;El café llegó frío y sin azúcar\n2;La señora fue muy amable con el niño\n"


def test_a_command_says_what_it_skipped_and_which_encoding_it_took(run):
    Path("a.csv").write_text(f"Encuesta de mayo\nid;opinión\n{ROWS}Total;\n", "cp1252")
    outcome = run("vectorize a.csv -o out --json")
    assert outcome.json["texts"] == 2
    for said in ('line 1 ("Encuesta de mayo")', 'the last row ("Total")', "Reading a.csv as "):
        assert outcome.err.count(said) == 1


def test_a_command_counts_the_files_that_it_leaves_out(run):
    Path("in").mkdir()
    for name in ("a.txt", "b.jpg", "c.rtf"):
        Path("in", name).write_text("some words")
    assert "2 files, hidden or of another kind: b.jpg, c.rtf" in run("vectorize in -o out").err


def test_the_separator_and_the_header_can_be_given(run, error):
    Path("a.dump").write_text(ROWS.replace(";", "~"), "utf-8")
    assert "--separator none" in error("vectorize a.dump -o out")
    assert run("vectorize a.dump -o out --json --separator ~ --header none").json["texts"] == 2
    assert run("vectorize a.dump -o out --json --separator ~ --header 1").json["texts"] == 1
    assert "counted from 1" in error("vectorize a.dump -o out --header 0", status=2)


def test_a_command_says_which_labels_it_takes_for_one(run, write_csv):
    write_csv("a.csv", text=["red fox", "old fox", "big fox", "an owl"], shop=["Sur", "sur.", "Sur", "Este"])
    outcome = run("train a.csv --text text --label shop --folds 0 -o model")
    assert 'Taking "sur." as "Sur".' in outcome.err


def test_text_may_be_given_several_times_and_by_its_beginning(run, write_csv):
    write_csv(
        "a.csv", **{"P1. Liked?": ["red fox", ""], "P10. Other": ["x", "y"], "P2. Why?": ["owl", "cat"]}
    )
    both = run("vectorize a.csv --text P1 --text p2 -o out")
    assert Path("out/terms.txt").read_text().split() == ["cat", "fox", "owl", "red"]
    assert 'Joining "P1. Liked?", "P2. Why?" into one text' in both.err
    assert 'Reading the column "P1. Liked?".' in run("vectorize a.csv --text P1 -o out").err
