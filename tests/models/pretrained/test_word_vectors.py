import gzip

import numpy as np
import pytest

import termspace as ts

GLOVE = "Café 9 9\ncafé 1 0.5\ntacos -2e-1 3\nParís 0 7\nPARÍS 5 5\n. . . 4 4\nno\xa0sé 6 6\n2020 1 1\n"
FORMS = {
    "glove": GLOVE.encode(),
    "word2vec": ("8 2\n" + GLOVE.replace("\n", " \n")).encode(),
    "windows": ("\ufeff8 2\n\n" + GLOVE).replace("\n", "\r\n").encode(),
    "tabs": GLOVE.replace(" ", "\t").rstrip().encode(),
    "gzip": gzip.compress(GLOVE.encode()),
}


@pytest.fixture
def open_vectors(tmp_path):
    def write_and_open(content, *args, **options):
        (tmp_path / "vectors").write_bytes(content)
        return ts.DenseBagOfWords.from_vectors(tmp_path / "vectors", *args, **options)

    return write_and_open


@pytest.mark.parametrize("form", FORMS)
def test_a_text_is_the_sum_of_its_words_vectors(open_vectors, form):
    vectors = open_vectors(FORMS[form], norm=None).transform(["CAFÉ, tacos y tacos", "parís 2020", "nada"])
    np.testing.assert_allclose(vectors, [[0.6, 6.5], [1, 8], [0, 0]], atol=1e-6)


def test_the_analyzer_decides_which_words_are_one(open_vectors):
    cased = open_vectors(FORMS["glove"], ts.Analyzer(lowercase=False), norm=None)
    assert cased.transform(["Café", "café"]).tolist() == [[9, 9], [1, 0.5]]
    stemmed = open_vectors(FORMS["glove"], ts.Analyzer("es", reduce="stem"), norm=None)
    assert stemmed.transform(["taco"])[0, 1] == 3


def test_words_keep_their_vectors_under_an_analyzer_with_character_n_grams(open_vectors):
    model = open_vectors(FORMS["glove"], ts.Analyzer(chars=(3, 3)), norm=None)
    assert model.transform(["parís"]).tolist() == [[0, 7]]


def test_a_limit_reads_the_first_words(open_vectors):
    assert open_vectors(FORMS["word2vec"] + b"broken", limit=3).terms_ == ["café", "tacos"]


def test_a_file_that_gensim_wrote_gives_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr("termspace.models.pretrained.word_vectors._NUMBERS_AT_A_TIME", 100)
    peer = pytest.importorskip("gensim.models").KeyedVectors(12)
    peer.add_vectors([f"w{n}" for n in range(90)], np.random.default_rng(0).normal(size=(90, 12)))
    peer.save_word2vec_format(tmp_path / "text")
    similar = ts.DenseBagOfWords.from_vectors(tmp_path / "text").similar_terms("w7")
    assert dict(similar) == pytest.approx(dict(peer.most_similar("w7")), abs=1e-5)
    peer.save_word2vec_format(tmp_path / "binary", binary=True)
    assert ts.DenseBagOfWords.from_vectors(tmp_path / "binary").similar_terms("w7") == similar


def test_imported_vectors_are_frozen(open_vectors, check_frozen):
    check_frozen(open_vectors(FORMS["glove"]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no word vectors"),
        (b"\n0 3\n", "holds no word vectors"),
        (b"3 2\na 1 2\nb 1 2\n", "Line 1 .* promises 3 words, but 2 follow"),
        (b"a 1 2\n\nb 1\n", "Line 3 .* is not a word and 2 finite numbers"),
        (b"a 1 2\nb 1 2 3\n", "Line 2"),
        (b"a 1 2\nb\n", "Line 2"),
        (b"a 1 2\nb 1 nan\n", "Line 2"),
        (b"a 1 2\nb 1 1e99\n", "Line 2"),
        (b"a 1,5 2\n", "Line 1"),
        (b"word\n", "Line 1"),
        (b"word \xc2\x85\n", "Line 1"),
        (b"1 999999999\na 1\n", "Line 2"),
        (b"a 1 2\ncaf\xe9 1 2\n", "Line 2 .* is not UTF-8"),
        (FORMS["gzip"][:-9], "truncated gzip"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_broken_file_is_refused_with_its_line(open_vectors, content, message):
    with pytest.raises(ValueError, match=message):
        open_vectors(content)
