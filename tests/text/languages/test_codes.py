import pytest
import wordfreq

from termspace import Analyzer
from termspace.support.errors import Option, OptionError
from termspace.support.language_names import NAMES
from termspace.text.languages.codes import check_language, covered_code


@pytest.mark.parametrize(
    ("given", "code"), [("pt-BR", "pt"), ("ES", "es"), ("zh_Hant_TW", "zh"), ("qu", "qu")]
)
def test_case_and_region_are_ignored(given, code):
    assert check_language(given) == code


def test_every_language_of_wordfreq_is_known():
    assert all(check_language(code) == code for code in wordfreq.available_languages())


@pytest.mark.parametrize(
    ("given", "code"), [("spanish", "es"), ("Español", "es"), ("eng", "en"), ("rusian", "ru"), ("jp", "ja")]
)
def test_a_name_gets_its_code_suggested(given, code):
    with pytest.raises(ValueError, match=f'Did you mean "{code}"'):
        check_language(given)


@pytest.mark.parametrize("given", ["xx", ""])
def test_an_unknown_code_gets_the_list(given):
    with pytest.raises(ValueError, match="en, eo, es"):
        check_language(given)


def test_a_language_must_be_text():
    with pytest.raises(TypeError, match="ISO 639-1"):
        check_language(3)


def test_a_language_is_found_under_a_library_s_own_code():
    assert covered_code("no", {"nb", "es"}, "x", "") == "nb"
    with pytest.raises(ValueError, match=r'x does not cover "fr"\. It covers: es, nb, no\.'):
        covered_code("fr", {"nb", "es"}, "x", "")


OPTIONS = [
    *(Option("reduce", name) for name in ("stem", "lemma", "porter", "lancaster")),
    Option("stop_words", True),
    Option("spelling", True),
]


@pytest.mark.parametrize("option", OPTIONS, ids=str)
def test_an_error_names_its_option_and_every_option_that_it_suggests_works(option):
    suggestions = 0
    for lang in (None, *NAMES):
        try:
            Analyzer(lang, **dict([option]))
        except OptionError as error:
            blamed, *suggested = (part for part in error.args if isinstance(part, Option))
        else:
            continue
        assert blamed == option
        for name, value in suggested:
            Analyzer(**{"lang": lang} | (dict([option]) if name == "lang" else {}) | {name: value})
            suggestions += 1
    assert suggestions
