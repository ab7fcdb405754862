import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import simplemma
import Stemmer

from termspace.engine.strings import Strings
from termspace.text.languages.reducers import REDUCERS, _algorithms, reducer, reducer_versions


def on_lists(function):
    return lambda *cases: function(*map(Strings.of, cases)).to_list()


def reduce(name, lang, text):
    return " ".join(on_lists(reducer(name, lang))(text.lower().split(), text.split()))


@pytest.mark.parametrize(
    ("name", "lang", "text", "terms"),
    [
        ("stem", "ru", "книга книгами", "книг книг"),
        ("stem", "nb", "bilene", "bil"),
        ("stem", "en", "generously", "generous"),
        ("porter", None, "generously s", "gener s"),
        ("lancaster", "en", "playing maximum", "play maxim"),
    ],
)
def test_stems_are_those_of_their_algorithm(name, lang, text, terms):
    assert reduce(name, lang, text) == terms


@pytest.mark.parametrize(
    ("lang", "text", "lemmas"),
    [
        ("es", "Buscábamos tacos", "buscar taco"),
        ("es", "flores frutas reflexiones", "flor fruta reflexión"),
        ("es", "tienes quieres eres hemos", "tener querer ser haber"),
        ("es", "buenas malas amigas", "bueno malo amigo"),
        ("es", "París comprarlo asentaderas", "parís comprar asentaderas"),
        ("en", "playing gone thinking mice", "play go think mouse"),
        ("es", "Vi Nicolas Cage Bruce Turoperadores", "ver nicolas cage bruce turoperadores"),
        ("es", "aburre nadien halloween valiosísima", "aburrir nadien halloween valioso"),
        ("en", "thanking unpaid beautifuldestinations", "thank unpaid beautifuldestinations"),
        ("cs", "nemám není", "nemám není"),
        ("ru", "Раневская успевшая укреплена число́", "раневская успеть укрепить число"),
        ("en", "didn't isn't", "didn't isn't"),
        ("ru", "книгами людей Германии", "книга человек германия"),
        ("ru", "блок Принц", "блок принц"),
        ("ru", "ребёнка ребенка", "ребенок ребенок"),
        ("ru", "трансильванского", "трансильванский"),
        ("ru", "транслировался двигаешься появившись", "транслироваться двигаться появиться"),
        ("ru", "сообщив свергнутого возникшими", "сообщить свергнуть возникнуть"),
        ("ru", "сложнее менее ранее", "сложный менее ранее"),
        ("ru", "спасиииибо хочуу ммм", "спасибо хотеть ммм"),
        ("ru", "25-ый игра-то по-быстрому 79-летней", "25-ый игра-то по-быстрому 79-летний"),
        ("ru", "салатовый финансово питере", "салатовый финансово питер"),
        ("tr", "İstanbul'da", "istanbul"),
    ],
)
def test_lemmas_are_dictionary_forms_in_lower_case(lang, text, lemmas):
    assert reduce("lemma", lang, text) == lemmas


def test_a_language_without_rules_of_ours_gets_simplemma_s_lemmas():
    words = ["chevaux", "Mangeaient", "belles", "xyzzy"]
    expected = [simplemma.lemmatize(word, "fr").lower() for word in words]
    assert reduce("lemma", "fr", " ".join(words)).split() == expected


@pytest.mark.parametrize("name", REDUCERS)
def test_odd_words_keep_a_term(name):
    words = ["s", "_", "猫", "a1", "'s", "ing" * 100_000]
    terms = on_lists(reducer(name, "en"))(words, words)
    assert all(terms)
    assert terms[-1] == words[-1]


@pytest.mark.parametrize("exported", [True, False])
def test_every_snowball_stemmer_gives_pystemmers_stems(monkeypatch, exported):
    if not exported:
        monkeypatch.setattr("ctypes.CDLL", lambda _: None)
    words = [
        "straßen",
        "informações",
        "kitapları",
        "ad",
        "книгами",
        "الكتاب",
        "βιβλία",
        "running",
        "a\0b",
        "猫",
    ]
    for lang, algorithm in _algorithms().items():
        stems = Stemmer.Stemmer(algorithm).stemWords(words)
        expected = [stem or word for stem, word in zip(stems, words, strict=True)]
        assert on_lists(reducer("stem", lang))(words, words) == expected, lang


def test_threads_share_one_stemmer_function():
    words = [f"{'ab' * (n % 9)}cantábamos" for n in range(5_000)]
    stem = on_lists(reducer("stem", "es"))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(stem, [words] * 8, [words] * 8))
    assert results == [Stemmer.Stemmer("spanish").stemWords(words)] * 8


@pytest.mark.parametrize(
    ("name", "lang", "message"),
    [
        ("stems", "en", "reduce must be"),
        ("stem", None, "needs a language"),
        ("stem", "ja", 'not cover "ja".*es, et'),
        ("lemma", "zh", 'not cover "zh".*es, et'),
        ("porter", "es", "for English"),
    ],
)
def test_errors_say_what_exists(name, lang, message):
    with pytest.raises(ValueError, match=message):
        reducer(name, lang)


def test_lancaster_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk.stem.lancaster", None)
    with pytest.raises(ValueError, match=r"\[lancaster\]"):
        reducer("lancaster", "en")


def test_versions_name_the_package_behind_the_terms():
    assert reducer_versions("lemma", "es") == {"simplemma": simplemma.__version__}
