from math import exp, log

import pytest

import termspace as ts
from termspace.models.pretrained.frequencies import language_totals

wordfreq = pytest.importorskip("wordfreq")


@pytest.fixture(scope="module")
def spanish():
    return ts.TfIdf.pretrained("es")


def test_a_words_idf_follows_from_its_frequency(spanish):
    idf = dict(zip(spanish.terms_, spanish.idf_, strict=True))
    assert len(idf) == 2**17
    for word in ("biblioteca", "perro", "1985"):
        share = wordfreq.word_frequency(word, "es")
        assert idf[word] == pytest.approx(-log(1 - exp(-15 * share)), abs=0.02)


def test_a_shared_stem_counts_and_shared_function_words_hardly_do(spanish):
    others = ["La entrega de los pedidos fue lenta", "El gato de la abuela duerme en un sofá"]
    stem, unrelated = spanish.similarity(["Entregaron el paquete en la oficina"], others)[0]
    assert 0.1 < stem < 0.35
    assert unrelated < 0.04


def test_a_pretrained_model_is_frozen(check_frozen):
    check_frozen(ts.TfIdf.pretrained("vi"))


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("de", "Große Straße"),
        ("el", "ένας άνθρωπος"),
        ("sr", "људи ljudi"),
        ("zh", "我們 喜歡 我们"),
        ("ar", "كِتَاب"),
        ("tr", "IŞIK İstanbul"),
        ("no", "kjærlighet"),
    ],
)
def test_words_are_known_as_people_write_them(lang, text):
    analyzer, totals = language_totals(lang, 3000)
    assert set(analyzer.replace(chars=None)(text)) <= set(totals.terms.to_list())


def test_a_language_without_frequencies_lists_those_with_them():
    with pytest.raises(ValueError, match=r'does not cover "sw".* es, '):
        ts.TfIdf.pretrained("sw")
