import io
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from samples import topical_texts
from scipy.io import mmread
from scipy.sparse import csr_array, issparse, load_npz
from sklearn.feature_extraction.text import TfidfVectorizer

import termspace as ts

SPANISH = ["La comida de las tiendas llegó muy tarde y nadie nos respondió", "Los envíos son rápidos"]


def lines(path):
    return Path(path).read_text("utf-8").splitlines()


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def dense(matrix):
    return matrix.toarray() if issparse(matrix) else matrix


def from_parts(folder):
    table = pq.read_table(f"{folder}/matrix.parquet").to_pydict()
    if "indices" not in table:
        return table["id"], np.array(table["values"])
    matrix = np.zeros((len(table["id"]), len(lines(f"{folder}/terms.txt"))))
    for row, (indices, values) in enumerate(zip(table["indices"], table["values"], strict=True)):
        matrix[row, indices] = values
    return table["id"], matrix


def test_the_folder_holds_the_matrix_and_terms_of_scikit_learn_and_the_model(run, write_csv):
    texts = ["red fox red", "", "owl and fox", "año nuevo"]
    write_csv("a.csv", n=range(4), text=texts)
    outcome = run("vectorize a.csv --text text -o out")
    peer = TfidfVectorizer().fit(texts)
    assert names("out") == ["matrix.npz", "model.termspace", "terms.txt"]
    assert lines("out/terms.txt") == peer.get_feature_names_out().tolist()
    for matrix in (load_npz("out/matrix.npz"), ts.load("out/model.termspace").transform(texts)):
        np.testing.assert_allclose(matrix.toarray(), peer.transform(texts).toarray(), rtol=1e-6)
    assert not outcome.out
    assert "4 texts in 6 columns" in outcome.err


def test_a_saved_model_gives_new_texts_the_old_columns(run, posts):
    run("vectorize posts.csv -o out")
    Path("new.txt").write_text("tacos unheard\norbit\n")
    run("vectorize new.txt --model out/model.termspace -o new")
    terms = lines("new/terms.txt")
    assert terms == lines("out/terms.txt")
    assert [terms[column] for column in load_npz("new/matrix.npz").indices] == ["tacos", "orbit"]
    assert Path("new/model.termspace").read_bytes() == Path("out/model.termspace").read_bytes()


def test_a_model_in_the_output_folder_is_left_as_it_is(run, posts):
    run("vectorize posts.csv -o out")
    before = Path("out/model.termspace").stat().st_ino
    run("vectorize posts.csv --model out/model.termspace -o out")
    assert Path("out/model.termspace").stat().st_ino == before


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("--tf log --idf none --norm l1", lambda: ts.TfIdf(tf="log", idf=None, norm="l1")),
        ("--min-df 2 --max-df 0.2 --max-features 9", lambda: ts.TfIdf(min_df=2, max_df=0.2, max_features=9)),
        ("--words 0 --chars 2-3", lambda: ts.TfIdf(ts.Analyzer(words=None, chars=(2, 3)))),
        ("--words 2 --keep-case", lambda: ts.TfIdf(ts.Analyzer(words=(2, 2), lowercase=False))),
        ("--emoji group --strip-accents", lambda: ts.TfIdf(ts.Analyzer(emoji="group", strip_accents=True))),
        ("--method counts --binary", lambda: ts.BagOfWords(binary=True)),
        ("--method bm25 --k1 1.2 --b 0", lambda: ts.BM25(k1=1.2, b=0)),
        ("--method lsa --dimensions 3 --lang es", lambda: ts.LSA("es", n_components=3)),
        ("--method lda --dimensions 4 --seed 1 --lang es", lambda: ts.LDA("es", n_topics=4, random_state=1)),
        ("--method doc2vec --dimensions 6 --seed 2", lambda: ts.Doc2Vec(n_components=6, random_state=2)),
        ("--method dense --dimensions 5 --lang es", lambda: ts.DenseBagOfWords("es", keywords=5)),
    ],
)
def test_options_mean_what_they_mean_in_python(run, posts, options, model):
    run(f"vectorize posts.csv -o out {options}")
    expected = (model := model()).fit_transform(posts.texts)
    written = load_npz("out/matrix.npz") if issparse(expected) else np.load("out/matrix.npy")
    np.testing.assert_allclose(dense(written), dense(expected), atol=1e-5)
    assert lines("out/terms.txt") == model.get_feature_names_out().tolist()


def test_classes_are_learned_from_the_labelled_texts_and_every_text_gets_a_row(run, write_csv):
    write_csv("a.csv", text=["red fox", "blue owl", "an owl"], kind=["fox", "bird", ""])
    assert "1 text with no label" in run("vectorize a.csv --label kind --method classes -o out").err
    assert lines("out/terms.txt") == ["bird", "fox"]
    assert np.load("out/matrix.npy").argmax(axis=1).tolist() == [1, 0, 0]


def test_the_language_is_detected_and_named_only_where_it_is_needed(run):
    Path("a.txt").write_text("\n".join(SPANISH), "utf-8")
    assert "language" not in run("vectorize a.txt -o out").err
    assert "Spanish (es)" in run("vectorize a.txt --stop-words --reduce stem -o out").err
    assert {"tiend", "de"} & set(lines("out/terms.txt")) == {"tiend"}
    assert "language" not in run("vectorize a.txt --stop-words --lang es -o out").err


def test_an_unclear_language_is_asked_for(error):
    Path("a.txt").write_text("12\n34\n")
    assert "--lang" in error("vectorize a.txt --stop-words -o out")


def test_a_stop_list_adds_to_the_language_s_and_a_vocabulary_keeps_its_order(run):
    Path("a.txt").write_text("the red fox\nan owl")
    Path("words.txt").write_text("\ufeffowl\r\n\r\nfox\r\n", "utf-8")
    run("vectorize a.txt --stop-list words.txt --stop-words --lang en -o out")
    assert lines("out/terms.txt") == ["red"]
    run("vectorize a.txt --vocabulary words.txt -o out")
    assert lines("out/terms.txt") == ["owl", "fox"]


def test_a_folder_of_pages_is_read_as_html_with_its_paths_as_ids(run):
    Path("pages").mkdir()
    Path("pages/a.html").write_text("<h1>red</h1><p>fox</p><script>hidden</script>")
    run("vectorize pages -o out")
    assert (lines("out/terms.txt"), lines("out/ids.txt")) == (["fox", "red"], ["a.html"])
    run("vectorize pages --select h1 -o out")
    assert lines("out/terms.txt") == ["red"]


def test_standard_input_can_be_read_twice_for_parts(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"red fox\nfox\n")))
    run("vectorize - --method counts --format parquet -o out")
    assert from_parts("out")[1].tolist() == [[1, 1], [1, 0]]


def test_line_n_of_the_ids_is_row_n_whatever_they_hold(run, write_csv):
    write_csv("a.csv", key=["007", "a\nb", "", "c\u2028d"], text=["red fox"] * 4)
    run("vectorize a.csv --id key -o out")
    assert lines("out/ids.txt") == ["007", "a b", "", "c d"]


def test_matrix_market_holds_the_same_matrix(run, posts):
    run("vectorize posts.csv --format mtx -o out")
    expected = ts.TfIdf().fit_transform(posts.texts).toarray()
    np.testing.assert_allclose(csr_array(mmread("out/matrix.mtx")).toarray(), expected, rtol=1e-6)


@pytest.mark.parametrize("method", ["tfidf", "counts", "lsa --dimensions 3"])
def test_parts_hold_the_same_rows_in_order_with_their_ids(run, posts, small_batches, monkeypatch, method):
    monkeypatch.setattr("termspace.files.corpus.BLOCK_BYTES", 1000)
    monkeypatch.setattr("termspace.files.writers.parquet.ROW_GROUP_BYTES", 1)
    monkeypatch.setattr("termspace.files.matrices.ROW_GROUPS_IN_A_PART", 2)
    run(f"vectorize posts.csv --id key --format parquet -o out --method {method}")
    ids, matrix = from_parts("out")
    assert ids == posts.ids
    np.testing.assert_allclose(
        matrix, dense(ts.load("out/model.termspace").transform(posts.texts)), atol=1e-6
    )
    assert len(names("out/matrix.parquet")) > 2


def test_parts_without_ids_number_the_rows(run, posts, small_batches):
    run("vectorize posts.csv --format parquet -o out")
    assert from_parts("out")[0] == list(range(200))


def test_a_table_with_no_rows_gives_an_empty_part(run, posts):
    run("vectorize posts.csv -o out")
    Path("none.csv").write_text("key,text\n")
    run("vectorize none.csv --text text --model out/model.termspace --format parquet -o new")
    assert from_parts("new")[0] == []


def test_the_memory_for_parts_does_not_grow_with_the_corpus(run, write_csv, monkeypatch):
    monkeypatch.setattr("termspace.files.writers.parquet.ROW_GROUP_BYTES", 1 << 20)
    texts, peaks = [" ".join(topical_texts(10, seed)[0]) for seed in range(100)], []
    for copies in (1, 100, 300):
        write_csv("a.csv", key=range(100 * copies), text=texts * copies)
        tracemalloc.start()
        run("vectorize a.csv --text text --id key --format parquet -o out --jobs 1")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_a_new_run_removes_the_last_one_s_files_and_no_others(run, posts):
    run("vectorize posts.csv --id key -o out")
    Path("out/notes.txt").write_text("mine")
    written = run("vectorize posts.csv --format parquet -o out --json").json
    assert names("out") == ["matrix.parquet", "model.termspace", "notes.txt", "terms.txt"]
    assert (written["texts"], len(written["files"])) == (200, 3)


@pytest.mark.parametrize(
    "line",
    [
        "out/terms.txt",
        "out/ids.txt",
        "link.txt",
        "posts.csv --vocabulary out/terms.txt",
        "posts.csv --stop-list out/terms.txt",
    ],
)
def test_an_input_is_never_replaced(run, error, posts, line):
    run("vectorize posts.csv --id key -o out")
    Path("link.txt").symlink_to("out/terms.txt")
    assert "would replace the input" in error(f"vectorize {line} -o out")
    assert lines("out/ids.txt") == posts.ids


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o posts.csv", "it is a file"),
        ("--output=", "--output is empty"),
        ("-o no/where", "there is no folder"),
        ("-o x --model out/model.termspace --words 1-2", "--words would be ignored"),
        ("-o x --model posts.csv", "posts.csv"),
        ("-o x --model lsa", "--method lsa"),
        ("-o x --k1 2", "--k1"),
        ("-o x --dimensions 2", "--dimensions"),
        ("-o x --label topic", "--label would be ignored"),
        ("-o x --method classes", "--label"),
        ("-o x --min-df 500", "--min-df 500"),
        ("-o x --text txet", 'Did you mean "text"?'),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(run, error, posts, options, message):
    run("vectorize posts.csv -o out")
    assert message in error(f"vectorize posts.csv {options}")
    assert names(".") == ["out", "posts.csv"]
