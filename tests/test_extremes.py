"""Inputs and surroundings that break careless code. A quadratic step would make these hang."""

import os
import signal
import subprocess
import sys
import time

import pytest

import termspace as ts


def test_a_huge_text_is_counted_exactly():
    model = ts.BagOfWords(ts.Analyzer(words=(1, 2)))
    assert model.fit_transform(["año nuevo " * 1_000_000]).toarray().tolist() == [[10**6] * 3 + [10**6 - 1]]


@pytest.mark.parametrize("options", [{}, {"lang": "fr", "reduce": "lemma", "strip_accents": True}])
def test_a_huge_token_is_a_term(options):
    model = ts.BagOfWords(ts.Analyzer(**options))
    assert model.fit_transform(["Ab" * 2_000_000] * 2).toarray().tolist() == [[1], [1]]
    assert model.terms_ == ["ab" * 2_000_000]


def test_what_almost_is_an_address_is_not_read_again_and_again():
    assert (
        ts.Analyzer().count(["abc." * 300_000, "abc-" * 300_000]).matrix.toarray().tolist() == [[300_000]] * 2
    )


def test_a_pile_of_combining_marks_is_one_word():
    text = "a" + "\u0301\u0316\u0327\u0345" * 25_000
    assert len(ts.Analyzer()(text)) == 1
    assert ts.Analyzer(strip_accents=True)(text) == ["a"]


def test_two_million_empty_texts_are_rows():
    matrix = ts.TfIdf().fit_transform([""] * 2_000_000 + ["word"])
    assert (matrix.shape, matrix.nnz) == ((2_000_001, 1), 1)


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_an_endless_fit():
    code = """
import itertools, signal, termspace as ts
signal.signal(signal.SIGINT, signal.default_int_handler)
def texts():
    for number in itertools.count():
        if number == 200_000:
            print("busy", flush=True)
        yield "some words to count " * 10
ts.TfIdf(n_jobs=2).fit(texts())
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            time.sleep(0.1)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()
