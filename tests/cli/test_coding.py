"""`train`, `predict` and `explain` on a survey that is half coded."""

import pytest
from samples import topical_texts

import termspace as ts

PARTS, TOPICS = topical_texts(201)
TEXTS = [PARTS[n] if n % 3 else f"{PARTS[n]} {PARTS[n + 1]}" for n in range(200)]
CODES = [sorted(TOPICS[n : n + 1 + (n % 3 == 0)]) for n in range(200)]


@pytest.fixture
def survey(write_csv):
    def survey(join):
        codes = [join(some) for some in CODES[:120]] + [""] * 82
        write_csv("survey.csv", key=range(202), text=[*TEXTS, "", " "], codes=codes)

    return survey


@pytest.mark.parametrize(
    ("join", "option"), [("; ".join, ""), (repr, ""), (", ".join, "--label-separator ,")]
)
def test_cells_with_several_codes_give_lists_and_blank_answers_stay_blank(run, survey, join, option):
    survey(join)
    trained = run(f"train survey.csv --text text --label codes --folds 0 -o model {option}")
    assert option or "hold several labels" in trained.err
    assert len(ts.load("model").classes_) == 4
    rows = run("predict model survey.csv --text text --json").json
    assert sum(row["label"] == codes for row, codes in zip(rows, CODES, strict=False)) > 190
    assert [(row["label"], row["probability"]) for row in rows[200:]] == [(None, None)] * 2


def test_predicted_lists_can_be_read_back_scored_and_explained(run, survey):
    survey("; ".join)
    assert "micro-F1" in run("train survey.csv --text text --label codes --folds 2 -o model").out
    assert "micro-F1" in run("predict model survey.csv --text text --label codes -o out.csv").err
    assert "; ".join(CODES[0]) in ts.read("out.csv", "text").column("label")
    assert [row["label"] for row in run("explain model -n 1 --json", TEXTS[0]).json] == CODES[0]
    assert "nearest" in run("explain model zzz").err


def test_commas_between_codes_are_asked_about(run, error, survey):
    survey(", ".join)
    assert '--label-separator ","' in error("train survey.csv --text text --label codes")
    run("train survey.csv --text text --label codes --label-separator none --folds 0 -o model")
    assert len(ts.load("model").classes_) == 8


def test_weights_suspects_and_the_least_probability(run, error, write_csv):
    labels = [TOPICS[1], *TOPICS[1:]]
    write_csv("a.csv", key=range(7, 208), text=PARTS, topic=labels, w=["0,5"] * 201)
    line = "train a.csv --text text --label topic --folds 2"
    printed = run(f"{line} --weight w --id key --suspects check.csv -o model --json").json
    assert sum(row["texts"] for row in printed["classes"]) == 100.5
    assert ts.read("check.csv", "text", id="id").ids == ["7"]
    assert "--weight must be numbers from 0 up, but text 1 of" in error(f"{line} --weight topic")
    write_csv("new.csv", text=["de la", "rocket moon orbit"])
    rows = run("predict model new.csv --text text --min-probability 0.7 --json").json
    assert [row["label"] for row in rows] == [None, "space"]
