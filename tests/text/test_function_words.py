import numpy as np
import pytest

import termspace as ts
from termspace.text.function_words import function_word_terms


def kept(texts, **options):
    counts = ts.Analyzer(**options).count(texts)
    return set(np.array(counts.terms)[~function_word_terms(counts.analyzer, counts.totals)])


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("The war is not over, but a man may die of it", "war not man die"),
        ("El trabajo no es muy bueno, pero la comida sí", "trabajo no bueno comida sí"),
        ("C'est le prix qui ne va pas, mais j'ai un colis", "prix ne pas colis"),
        ("Der Preis ist nicht gut und die Lieferung auch", "preis nicht gut lieferung"),
        ("Это не книга, а фильм, и он был о море", "не книга фильм море"),
        ("Kahvi ja se ovat pöydällä, mutta se ei ole kakku", "kahvi pöydällä ei kakku"),
    ],
)
def test_the_language_is_found_and_only_its_function_words_go(text, subjects):
    assert kept([text]) == set(subjects.split())


def test_a_negation_stays_as_a_stem_in_any_case_and_before_a_word():
    assert kept(["sino sin la nada"], lang="es", reduce="stem") == {"sin", "nad"}
    assert kept(["It is NOT the end"], lowercase=False) == {"NOT", "end"}
    assert kept(["it is not good"], words=(1, 2)) == {"not", "good", "not good"}
    assert kept(["c'est le prix, il n'est pas à nous"]) == {"prix", "n'est", "pas"}
    assert "不是" in kept(["我的酒店不是好的"])


def test_a_negation_of_a_rarer_language_does_not_keep_a_function_word():
    texts = ["o livro está no carro com ela e não em casa"] * 20 + ["the book is not in the car with her"] * 5
    assert kept(texts) == {"livro", "carro", "não", "casa", "book", "not", "car"}


def test_the_names_of_html_entities_go_unless_they_are_words():
    assert kept(["the &ldquo;acute&rdquo; image of &mdash; trade &hellip;"]) == {"acute", "image", "trade"}


def test_one_word_of_a_list_shows_no_language():
    assert kept(["war peace", "war treaty"]) == {"war", "peace", "treaty"}


def test_a_given_language_needs_no_evidence():
    assert kept(["the treaty"], lang="en") == {"treaty"}


def test_phrases_go_if_they_start_or_end_with_a_function_word():
    assert kept(["the bank of england"], words=(1, 3)) == {"bank", "england", "bank of england"}


def test_pairs_of_characters_go_if_one_is_a_particle():
    assert {term for term in kept(["我的酒店是好的"]) if len(term) == 2} == {"酒店"}


def test_function_words_go_as_stems_without_accents_and_in_any_case():
    assert kept(["porque nosotros tenemos gatos"], lang="es", reduce="stem") == {"gat"}
    assert kept(["él está aquí, quién será Ramón"], strip_accents=True) == {"ramon"}
    assert kept(["The cat AND the Dog of it"], lowercase=False) == {"cat", "Dog"}


def test_a_stem_stays_if_the_analyzer_has_removed_the_stop_word_that_shares_it():
    assert kept(["como la comida"], lang="es", reduce="stem", stop_words=True) == {"com"}


def test_in_a_language_with_no_list_short_frequent_words_go():
    terms = kept([f"zq xochitl{row} calli" for row in range(60)])
    assert "zq" not in terms
    assert len(terms) == 61
