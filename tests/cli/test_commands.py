"""Each command gives what the library gives, for people and for programs."""

import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from samples import COMMON, TOPICS

import termspace as ts

ANSWERS = Path(__file__).parents[2] / "examples" / "answers.csv"


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return [row[name] for row in rows]


class TestTerms:
    def test_they_go_by_the_number_of_texts_that_hold_them(self, run):
        Path("a.txt").write_text(
            "the fox fox fox\nthe owl of @user\nthe owl and 12\nhttps://example.com in a\n"
        )
        assert run("terms a.txt --lang en --json").json == [
            {"term": "owl", "texts": 2, "share": 0.5, "count": 2},
            {"term": "fox", "texts": 1, "share": 0.25, "count": 3},
        ]
        assert run("terms a.txt --lang en --no-stop-words -n 1").out.split()[4:] == ["the", "3", "75.0%", "3"]

    @pytest.mark.parametrize("command", ["terms", "terms --words 2-3", "terms --label tienda", "phrases"])
    def test_no_function_word_ends_one(self, run, command):
        outcome = run(f"{command} --json", str(ANSWERS))
        ends = {row.get("term", row.get("phrase")).split()[-1] for row in outcome.json}
        assert len(ends) > 15
        assert not ends & {"de", "la", "el", "en", "muy", "y"}
        assert "Spanish (es)" in outcome.err

    def test_the_remains_of_an_address_are_left_out_as_in_the_report(self, run):
        Path("a.txt").write_text("the fox at example com\nthe owl at t co URL\n")
        assert column(run("terms a.txt --lang en --json").json, "term") == ["example", "fox", "owl"]

    def test_people_read_a_stem_as_its_commonest_word(self, run, write_csv):
        write_csv("a.csv", text=["happy puppies", "happy puppies", "happiness puppy", "ponies"], kind="aaab")
        line = "a.csv --text text --lang en --reduce stem"
        rows = run(f"terms {line} --words 1-2 -n 3 --json").json
        assert {row["term"]: row["forms"] for row in rows} == {
            "happy": ["happy", "happiness"],
            "happy puppies": ["happy puppies", "happiness puppy"],
            "puppies": ["puppies", "puppy"],
        }
        for command in ("terms", "terms --label kind --formula centroid", "topics --examples 0"):
            assert "puppies" in run(f"{command} {line}").out

    def test_each_label_gets_its_own(self, run, posts):
        rows = run("terms posts.csv --label topic -n 5 --json").json
        assert Counter(column(rows, "label")) == dict.fromkeys(TOPICS, 5)
        assert all(row["term"] in TOPICS[row["label"]] for row in rows)

    def test_similar_labels_merge(self, run, write_csv):
        write_csv("a.csv", text=["fox owl", "fox owl", "fox owl cat", "bus car"] * 8, kind="aabc" * 8)
        for option in ("--merge 2", "--merge-above 0.05", "--merge 2 --formula centroid"):
            rows = run(f"terms a.csv --text text --label kind {option} --json").json
            assert {row["label"]: row["merged"] for row in rows} == {"a": ["a", "b"], "c": ["c"]}
        assert "a + b" in run("terms a.csv --text text --label kind --merge 2").out

    def test_numbers_as_labels_are_shown_in_their_order(self, run, write_csv):
        write_csv("a.csv", text=["fox", "owl", "cat", "bus"] * 8, stars=[10, 2, "", 9] * 8)
        lines = run("terms a.csv --text text --label stars").out.splitlines()
        assert [line.split()[:3] for line in lines[1:]] == [
            ["2", "owl", "8"],
            ["9", "bus", "8"],
            ["10", "fox", "8"],
        ]

    def test_it_says_when_nothing_sets_the_labels_apart(self, run, write_csv):
        write_csv("a.csv", text=["fox", "fox", "owl", "owl"] * 8, kind="ab" * 16)
        outcome = run("terms a.csv --text text --label kind --json")
        assert (outcome.json, "Nothing sets the labels apart" in outcome.err) == ([], True)

    def test_a_trend_has_weighted_shares_for_each_period(self, run, write_csv):
        days = ["31/01/2024", "02/01/2024", "15/02/2024"]
        write_csv("a.csv", text=["long queue", "soup", "soup"], day=days, factor=["1,5", "0,5", "1"])
        rows = run(
            "terms a.csv --text text --by day --period month --weight factor --json --terms", "long queue"
        ).json
        assert [list(row.values()) for row in rows] == [
            ["2024-01", "long queue", 1, 0.75, 1],
            ["2024-02", "long queue", 0, 0, 0],
        ]

    def test_pruning_and_a_vocabulary_choose_the_terms(self, run):
        Path("a.txt").write_text("the fox\nthe fox owl\nthe fox owl cat\n")
        Path("list.txt").write_text("cat\nthe\nbus\n")
        for options, terms in (("--min-df 2 --max-df 2", ["owl"]), ("--vocabulary list.txt", ["the", "cat"])):
            assert column(run(f"terms a.txt --lang en {options} --json").json, "term") == terms

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ("--by topic --label topic", "--label would be ignored"),
            ("--period week", "there is no --by"),
            ("--by topic --period week", "--by must hold dates"),
            ("--weight topic", "--weight must be numbers"),
            ("--by topik", 'no column "topik"'),
        ],
    )
    def test_bad_columns_are_named(self, error, posts, options, message):
        assert message in error(f"terms posts.csv {options}")

    def test_the_language_is_that_of_the_whole_file_and_not_of_its_start(self, run, monkeypatch):
        monkeypatch.setattr("termspace.text.languages.detect._SAMPLED_TEXTS", 4)
        monkeypatch.setattr("termspace.files.corpus.BLOCK_BYTES", 500)
        english = [f"The delivery number {n} was late, and nobody answered the phone" for n in range(50)]
        spanish = [" ".join(text.split()) for text in ts.read(ANSWERS)]
        Path("a.txt").write_text("\n".join(english + spanish), "utf-8")
        assert "Spanish (es)" in run("terms a.txt").err

    def test_merging_needs_labels(self, error, posts):
        assert "--merge would be ignored" in error("terms posts.csv --merge 2")


class TestTopics:
    def test_planted_topics_come_with_typical_texts_and_their_ids(self, run, posts):
        rows = run("topics posts.csv --topics 4 -n 5 --id key --json").json
        by_id = dict(zip(posts.ids, zip(posts.texts, posts.labels, strict=True), strict=True))
        found = set()
        for row in rows:
            (label,) = {by_id[id][1] for id in row["ids"]}
            assert row["texts"] == [by_id[id][0] for id in row["ids"]]
            assert set(row["terms"]) <= set(TOPICS[label].split()) - set(COMMON.split())
            found.add(label)
        assert found == set(TOPICS)
        assert sum(column(rows, "share")) == pytest.approx(1)

    def test_each_text_is_assigned_its_topic_and_a_blank_one_none(self, run, posts, write_csv):
        write_csv("a.csv", key=[*posts.ids, "blank"], text=[*posts.texts, ""])
        run("topics a.csv --topics 4 --id key --assign each.csv")
        *rows, blank = read_csv("each.csv")
        assert column(rows, "id") == posts.ids
        assert len(set(zip(column(rows, "topic"), posts.labels, strict=True))) == 4
        assert (blank["id"], blank["topic"]) == ("blank", "")

    def test_a_few_texts_need_no_options(self, run):
        Path("a.txt").write_text("red fox\n\nblue owl\n")
        assert "fox" in run("topics a.txt").out
        assert "NaN" not in run("topics a.txt --json").out

    @pytest.mark.parametrize(
        ("texts", "n_topics"),
        [
            (["the same text again"] * 120, 1),
            ([f"{('red fox', 'blue owl')[n % 2]} {n}" for n in range(400)], 2),
        ],
    )
    def test_the_default_number_suits_texts_with_few_terms(self, run, write_csv, texts, n_topics):
        write_csv("a.csv", text=texts)
        assert len(run("topics a.csv --text text --lang en --json").json) == n_topics

    def test_it_shows_what_the_library_finds_and_marks_the_weak(self, run):
        texts = list(ts.read(ANSWERS, text="respuesta"))
        table = ts.explore.topics(texts, 12).describe(texts)
        rows = run("topics --topics 12 --json", str(ANSWERS)).json
        for name in ("name", "size", "terms", "weak"):
            assert column(rows, name) == table[name].tolist()
        assert run("topics --topics 12", str(ANSWERS)).out.count("(weak)") == table["weak"].sum() > 0

    @pytest.mark.parametrize("method", ["clusters", "lda"])
    def test_by_gives_the_shares_in_each_group(self, run, posts, method):
        rows = run(f"topics posts.csv --topics 4 --by topic --method {method} --json").json
        largest = [row for row in rows if row["share"] > 0.9]
        assert (len(rows), column(largest, "group")) == (16, sorted(TOPICS))
        assert sum(column(rows, "texts")) == len(posts.texts)

    def test_by_groups_dates_into_periods(self, run, error, posts, write_csv):
        write_csv(
            "a.csv", text=posts.texts, day=[f"2024-0{1 + n % 2}-1{n % 9}" for n in range(len(posts.texts))]
        )
        rows = run("topics a.csv --text text --by day --period month --json").json
        assert set(column(rows, "group")) == {"2024-01-01", "2024-02-01"}
        assert "--by" in error("topics a.csv --period month")

    def test_too_many_topics_are_refused_under_the_command_s_flag(self, error):
        assert "--topics 200 is more than the data has" in error("topics --topics 200", str(ANSWERS))

    def test_two_outputs_cannot_be_one_file(self, error, posts):
        assert "its own file" in error("topics posts.csv -o a.csv --assign ./a.csv")


class TestSearch:
    def test_it_shows_the_library_s_hits_with_their_texts_after_the_file_is_gone(self, run, posts):
        run("index posts.csv --id key -o posts.index")
        Path("posts.csv").unlink()
        hits = ts.Index(ts.detect_language(posts.texts)).add(posts.texts, posts.ids).search("rocket moon", 3)
        assert run("search posts.index rocket moon -n 3 --json").json == [
            {"id": id, "score": pytest.approx(score), "text": posts.texts[posts.ids.index(id)]}
            for id, score in hits
        ]
        shown = run("search posts.index", "rocket moon").out
        assert "[moon]" in shown
        assert posts.texts[posts.ids.index(hits[0].id)] in shown.replace("[", "").replace("]", "")
        assert ts.load("posts.index").search("rocket moon", 3) == hits

    def test_a_long_text_is_shown_where_it_matches(self, run):
        Path("a.txt").write_text("filler " * 500 + "a Needle here" + " filler" * 500)
        run("index a.txt -o a.index")
        line = run("search a.index needle").out.splitlines()[1]
        assert "filler a [Needle] here filler" in line
        assert len(line) < 250

    def test_no_match_is_no_error(self, run, posts):
        run("index posts.csv -o posts.index")
        assert run("search posts.index zebra")[1:] == ("", "No text matches.\n")
        assert run("search posts.index zebra --json").json == []

    def test_a_query_may_start_with_a_dash(self, run, posts):
        run("index posts.csv -o posts.index")
        assert len(run("search posts.index -n 2 --json --no-syntax -- -moon").json) == 2

    def test_a_query_has_syntax_and_finds_other_forms(self, run):
        Path("a.txt").write_text(
            'La canción llegó tarde\nTarde llegó la canción\nUn pedido de 5" roto\n', "utf-8"
        )
        run("index a.txt --lang es -o a.index")
        assert "La [canción] [llegó] tarde" in run("search a.index", '"canciones llego"').out
        for query, expected in [
            ('"llego tarde"', 1),
            ("tard*", 2),
            ('tarde -"llego tarde"', 1),
            ('5" "pedidos', 1),
        ]:
            assert len(run("search a.index --json", query).json) == expected

    def test_queries_from_a_file_keep_their_ids(self, run, posts, write_csv):
        run("index posts.csv -o posts.index")
        write_csv("q.csv", n=["q1", "q2", "q3"], question=["tacos", "zebra", "orbit"])
        run("search posts.index --file q.csv --id n -n 1 -o found.csv")
        found = [(row["query"], posts.labels[int(row["id"])]) for row in read_csv("found.csv")]
        assert found == [("q1", "comida"), ("q3", "space")]

    def test_a_missing_id_is_named_by_its_row(self, error, write_csv):
        write_csv("a.csv", key=["a", ""], text=["red fox", "old owl"])
        assert 'Row 2 of a.csv has no "key"' in error("index a.csv --text text --id key -o index")

    def test_an_index_without_texts_holds_none(self, run, posts):
        run("index posts.csv --no-texts -o posts.index")
        assert list(run("search posts.index moon --json").json[0]) == ["id", "score"]
        assert posts.texts[0].encode() not in Path("posts.index").read_bytes()

    def test_an_index_can_use_a_saved_model(self, run, posts):
        run("vectorize posts.csv --max-features 20 -o out")
        run("index posts.csv --model out/model.termspace -o posts.index")
        assert len(ts.load("posts.index").model_.terms_) == 20

    def test_mistakes_say_what_to_give(self, run, error, posts):
        run("vectorize posts.csv -o out")
        run("index posts.csv -o posts.index")
        assert "`termspace index`" in error("search out/model.termspace moon")
        assert "either a query or --file" in error("search posts.index")
        assert "is repeated" in error("index posts.csv --id topic -o other.index")
        assert "would replace the input" in error("index posts.csv -o posts.csv")


class TestDuplicates:
    def test_groups_come_largest_first_with_ids_that_may_repeat(self, run, write_csv):
        texts = ["red fox", "blue owl", "", "Blue owl!", "Red fox.", "", "blue  owl", "old cat"]
        write_csv("a.csv", key=list("aabbccdd"), text=texts)
        rows = run("duplicates a.csv --id key --json").json
        assert [(row["group"], row["id"]) for row in rows] == [
            (1, "a"),
            (1, "b"),
            (1, "d"),
            (2, "a"),
            (2, "c"),
        ]
        shown = run("duplicates a.csv --id key -n 1").out
        assert ("Blue owl!" in shown, "fox" in shown) == (True, False)

    def test_one_repeated_word_does_not_make_texts_alike(self, run):
        Path("a.txt").write_text("ja " * 20 + "red fox\n" + "ja " * 20 + "blue owl\n")
        assert run("duplicates a.txt --json").json == []

    def test_lines_that_differ_only_by_a_number_are_one_group(self, run):
        line = "ERROR connection to the database timed out after retry on primary host please check request"
        Path("a.txt").write_text("".join(f"{line} {n}\n" for n in range(2000)))
        assert column(run("duplicates a.txt --threshold 0.9 --json").json, "group") == [1] * 2000

    def test_others_are_matched_with_their_own_ids(self, run, error, write_csv):
        write_csv("test.csv", key=["t1", "t2"], text=["an old cat", "the red fox"])
        write_csv("train.csv", key=["a", "b"], text=["a blue owl", "The red fox!"])
        line = "duplicates test.csv --text text --id key --others train.csv"
        assert [list(row.values()) for row in run(f"{line} --json").json] == [
            ["t2", "b", 1.0, "the red fox", "The red fox!"]
        ]
        assert "The red fox!" in run(line).out
        assert "would replace the input" in error(f"{line} -o train.csv")

    def test_python_the_command_and_the_report_agree(self, run):
        found = ts.explore.duplicates(ts.read(ANSWERS, id="id"))
        rows = [row for row in run("duplicates --id id --json", str(ANSWERS)).json if row["duplicate_of"]]
        assert len(found) > 1
        assert sorted([row[name] for name in found.columns] for row in rows) == found.to_numpy().tolist()
        run("report --page-lang en -o page.html", str(ANSWERS))
        assert f"Dropping {len(found)} duplicates" in Path("page.html").read_text("utf-8")


class TestClassifier:
    @pytest.fixture
    def trained(self, run):
        run("train --label satisfaccion --folds 0 -o model", str(ANSWERS))
        return ts.load("model")

    def test_train_prints_the_cross_validated_scores(self, run):
        scores = ts.Classifier().cross_validate(ts.read(ANSWERS, label="tienda"), folds=2)
        printed = run("train --label tienda --folds 2 --json", str(ANSWERS)).json
        assert (printed["accuracy"], printed["macro_f1"]) == (scores.accuracy, scores.macro_f1)
        assert column(printed["classes"], "f1") == scores.f1.tolist()
        assert f"Accuracy {scores.accuracy:.3f}" in run("train --label tienda --folds 2", str(ANSWERS)).out

    def test_predict_gives_the_classifier_s_labels_and_probabilities(self, run, trained):
        corpus = ts.read(ANSWERS, id="id")
        run("predict model --id id --probabilities -o out.csv", str(ANSWERS))
        rows = read_csv("out.csv")
        assert (column(rows, "id"), column(rows, "respuesta")) == (corpus.ids, list(corpus))
        assert {row["label"] for row in rows if not row["respuesta"].strip()} == {""}
        rows = [row for row in rows if row["respuesta"].strip()]
        assert column(rows, "label") == trained.predict(column(rows, "respuesta")).tolist()
        shares = [[float(row[f"p({label})"]) for label in trained.classes_] for row in rows]
        np.testing.assert_allclose(shares, trained.predict_proba(column(rows, "respuesta")))

    def test_predict_scores_labels_of_another_type_and_skips_missing_ones(self, run, write_csv):
        ts.Classifier().fit(["red fox", "blue owl"] * 3, [1, 2] * 3).save("model")
        write_csv("a.csv", text=["red fox", "blue owl", "red fox"], kind=["1", "1", ""])
        assert "Accuracy 0.500" in run("predict model a.csv --label kind").err

    def test_predict_scores_against_a_folder_s_sub_folders(self, run):
        for label, text in {"good": "a fine meal", "bad": "an awful wait"}.items():
            Path("reviews", label).mkdir(parents=True)
            Path("reviews", label, "1.txt").write_text(text)
        run("train reviews --folds 0 -o model")
        outcome = run("predict model reviews --json")
        assert column(outcome.json, "true label") == ["bad", "good"]
        assert "Accuracy 1.000" in outcome.err

    def test_explain_gives_the_evidence_for_any_label(self, run, trained):
        rows = run("explain model --for 5 -n 3 --json", "Llegó tarde").json
        assert [(row["term"], row["weight"]) for row in rows] == trained.explain("Llegó tarde", 3, label="5")
        assert (
            run("explain model --json", "Llegó tarde").json[0]["label"] == trained.predict(["Llegó tarde"])[0]
        )

    def test_train_needs_labels_and_lists_the_columns(self, error, posts):
        assert "--label. Its columns are: key, text, topic." in error("train posts.csv -o model")


def test_explain_gives_the_heaviest_terms_of_a_model_or_an_index(run, error, posts):
    run("vectorize posts.csv -o out")
    run("index posts.csv --method tfidf -o posts.index")
    expected = ts.TfIdf().fit(posts.texts).explain("the moon")
    for saved in ("out/model.termspace", "posts.index"):
        assert [tuple(row.values()) for row in run(f"explain {saved} the moon --json").json] == expected
    assert column(run("explain posts.index --file posts.csv --id key -n 1 --json").json, "id") == posts.ids
    assert "for a classifier" in error("explain posts.index moon --for space")


def test_report_writes_the_page_and_says_what_it_read(run):
    outcome = run("report --label tienda --title Encuesta --topics 3 -o page.html --json", str(ANSWERS))
    assert [outcome.json[name] for name in ("n_texts", "n_labels", "n_topics", "lang")] == [150, 5, 3, "es"]
    assert outcome.err.count("Spanish (es)") == 1
    assert "Encuesta" in Path("page.html").read_text("utf-8")


def test_a_report_takes_no_name_of_another_format(error, posts):
    assert "End it with .html" in error("report posts.csv -o report.pdf")


@pytest.mark.parametrize("command", ["terms", "topics", "vectorize -o out", "train --label kind"])
def test_a_header_alone_is_blamed_on_the_file(error, write_csv, command):
    write_csv("a.csv", text=[], kind=[])
    assert "rows below its header" in error(f"{command} a.csv --text text")
