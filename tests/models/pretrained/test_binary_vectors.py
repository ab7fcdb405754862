import gzip

import numpy as np
import pytest

import termspace as ts

#: Numbers whose bytes look like a line of text, a space and a line break.
TRICKY = np.frombuffer(b"5\n\x80? \n @", "<f4").tolist()
ROWS = {"año": TRICKY, "чай": [1, 0.5], "zero": [0, 0]}


def binary(rows, end=b"\n", count=None):
    words = (word if isinstance(word, bytes) else word.encode() for word in rows)
    records = (
        b"%b %b%b" % (word, np.array(row, "<f4").tobytes(), end)
        for word, row in zip(words, rows.values(), strict=True)
    )
    return b"%d 2\n" % (count or len(rows)) + b"".join(records)


@pytest.fixture
def open_vectors(tmp_path):
    def write_and_open(content, **options):
        (tmp_path / "vectors").write_bytes(content)
        return ts.DenseBagOfWords.from_vectors(tmp_path / "vectors", norm=None, **options)

    return write_and_open


@pytest.mark.parametrize("block", [1, 7, 1000])
@pytest.mark.parametrize(
    "content", [binary(ROWS), binary(ROWS, b""), gzip.compress(binary(ROWS), mtime=0)], ids=range(3)
)
def test_each_word_has_its_numbers(open_vectors, content, block, monkeypatch):
    monkeypatch.setattr("termspace.models.pretrained.binary_vectors.BLOCK_BYTES", block)
    assert open_vectors(content).transform(list(ROWS)).tolist() == list(ROWS.values())


def test_a_word_that_was_cut_within_a_character_is_passed_over(open_vectors):
    cut = "привет".encode()[:-1]
    assert open_vectors(binary({cut: [9, 9]} | ROWS | {b"caf\xc3": [8, 8]})).terms_ == sorted(ROWS)
    assert open_vectors(b"2 2\n%b 9 9\ntea 1 2\n" % cut).terms_ == ["tea"]


def test_a_limit_reads_the_first_words(open_vectors):
    assert open_vectors(binary(ROWS)[:-5], limit=2).terms_ == ["año", "чай"]


def test_a_text_file_with_control_characters_in_its_words_is_still_text(open_vectors):
    assert open_vectors(b"2 2\na 1 2\n\x01 3 4\n").transform(["a"]).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (binary(ROWS)[:-5], "cut short or damaged"),
        (binary(ROWS, count=4), "promises 4 words, but 3 follow"),
        (binary(ROWS, count=2), "promises 2 words, but 3 follow"),
        (binary(ROWS | {b"a\xf1o": [1, 2]}), "Word 4 of .* is not UTF-8"),
        (binary(ROWS | {"nan": [1, np.nan]}), "'nan' does not have 2 finite numbers"),
        (binary({b"caf\xc3": [1, 2]}), "holds no word vectors"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_refused_with_its_cause(open_vectors, content, message):
    with pytest.raises(ValueError, match=message):
        open_vectors(content)
