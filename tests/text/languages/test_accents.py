import unicodedata

import pytest

import termspace as ts

# Each group is forms of one word, which the stemmer joins when they have their accents.
STEM_GROUPS = {
    "es": "canción canciones, información informaciones, comía comer comió comíamos, policía policías",
    "pt": "informação informações informar, falávamos falar, aparência aparências",
    "fr": "mangé mangée mangées manger, activité activités activer, associé associer",
    "it": "parlò parlare, città",
    "de": "häuser haus, schön schöne",
    "ru": "ёлка ёлки",
    "el": "άνθρωπος ανθρώπων",
    "pl": "czytać czytał czytają, domów domy",
    "cs": "mladý mladého mladých, hradům hrady",
    "ro": "lucrează lucrând",
    "tr": "günler günlerde gün, gelmiş geldi, başında baş, çocuğu çocuk",
}
LEMMA_GROUPS = {
    "es": "canción canciones, comía comer, había haber, creo creer, música, "
    "última último, línea líneas, país países, París, jamás",
    "fr": "élève élèves, mangeâmes manger",
    "it": "parlò parlare",
    "el": "άνθρωπος ανθρώπων",
    "cs": "město městech",
}


def bare(word):
    letters = unicodedata.normalize("NFD", word) if "ё" not in word else word
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@pytest.mark.parametrize(
    ("reduce", "lang", "groups"),
    [("stem", *item) for item in STEM_GROUPS.items()] + [("lemma", *item) for item in LEMMA_GROUPS.items()],
)
def test_the_forms_of_a_word_share_a_term_with_and_without_accents(reduce, lang, groups):
    analyzer = ts.Analyzer(lang, reduce=reduce, strip_accents=True)
    terms = [set(analyzer(f"{group} {bare(group)}")) for group in groups.split(",")]
    assert [len(found) for found in terms] == [1] * len(terms), terms
    assert len(set.union(*terms)) == len(terms)


def test_a_bare_word_gets_the_lemma_of_its_likeliest_spelling():
    analyzer = ts.Analyzer("es", reduce="lemma", strip_accents=True)
    assert analyzer("musica envio lineas jamas Paris") == ["musica", "envio", "linea", "jamas", "paris"]


@pytest.mark.parametrize("reduce", ["stem", "lemma"])
def test_an_accented_capital_keeps_its_case(reduce):
    analyzer = ts.Analyzer("es", reduce=reduce, strip_accents=True, lowercase=False)
    assert analyzer("Árboles Arboles") == ["Arbol", "Arbol"]


def test_a_function_of_the_user_s_gets_the_accents():
    assert ts.Analyzer(reduce={"sí": "yes", "si": "if"}.get, strip_accents=True)("sí si") == ["yes", "if"]
