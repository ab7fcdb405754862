import unicodedata

import pytest
import stopwordsiso
from hypothesis import given, settings
from hypothesis import strategies as st

from termspace import Analyzer
from termspace.text.languages.stop_words import function_words, listed_languages, split_elision, stop_list
from termspace.text.languages.word_lists import words_of

# language: (removed, kept)
WORDS = {
    "en": ("the is it's of", "not no never didn't can't without fire system good very but"),
    "es": ("el me es de él", "no nunca sin ni nada estado trabajo malo bien muy té"),
    "ru": ("и в её ее ещё еще", "не ни нет без никогда год человек хорошо очень"),
    "pt": ("o de é", "não nunca sem nem nada estado bom muito"),
    "fr": ("le l' qu' est", "ne n' pas jamais sans rien plus été or bon très"),
    "de": ("der und ist daß", "nicht kein nie ohne gut sehr zeit"),
    "it": ("il dell' è", "non mai senza niente stato bene molto"),
    "nl": ("de het is", "niet geen nooit zonder goed weer"),
    "ca": ("el l' 'm és", "no mai sense cap estat bé"),
    "ar": ("في من هذا", "لا لم لن ليس غير جيد"),
    "zh": ("的 我们", "不 没 没有 好 很"),
    "ja": ("の です", "ない ません 良い"),
}


@pytest.mark.parametrize("lang", WORDS)
def test_our_lists_hold_function_words_and_keep_negations_nouns_and_opinions(lang):
    removed, kept = map(str.split, WORDS[lang])
    assert set(removed) <= stop_list(lang)
    assert not set(kept) & stop_list(lang)


@pytest.mark.parametrize("lang", [*WORDS, "tr", "vi"])
def test_lists_are_written_as_words_are(lang):
    for word in stop_list(lang):
        assert [word] == unicodedata.normalize("NFC", word.lower().replace("’", "'")).split()


@pytest.mark.parametrize("lang", listed_languages())
def test_every_language_with_a_list_has_negations_and_none_is_removed(lang):
    negations = words_of("negations", lang)
    assert negations
    assert not negations & (stop_list(lang) | function_words(lang))
    text = " ".join(sorted(negations))
    assert Analyzer(lang, stop_words=True, tokenizer=str.split)(text) == Analyzer(lang, tokenizer=str.split)(
        text
    )


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("pl", "nie nigdy bez"),
        ("id", "tidak bukan"),
        ("tr", "değil yok"),
        ("el", "δεν ΟΧΙ"),
        ("hi", "नहीं"),
    ],
)
def test_a_published_list_keeps_negations(lang, text):
    assert Analyzer(lang, stop_words=True)(text) == text.lower().split()


def test_other_languages_take_the_published_list():
    assert stop_list("nb") == stopwordsiso.stopwords("no") - {
        "ikke",
        "ikkje",
        "inkje",
        "nei",
        "ingen",
        "ingi",
        "uten",
    }


@pytest.mark.parametrize(("lang", "message"), [(None, "needs a language"), ("qu", 'not cover "qu".*es, et')])
def test_a_missing_list_says_which_exist(lang, message):
    with pytest.raises(ValueError, match=message):
        stop_list(lang)


@pytest.mark.parametrize(
    ("lang", "parts"),
    [
        ("fr", "L' amour"),
        ("fr", "QU' IL"),
        ("fr", "aujourd'hui"),
        ("fr", "jusqu' aujourd'hui"),
        ("fr", "d' O'Neill"),
        ("fr", "l'"),
        ("it", "dell' arte"),
        ("it", "c' è"),
        ("ca", "d' aigua"),
        ("ca", "porta 'm"),
        ("en", "d'Arcy"),
        (None, "l'amour"),
    ],
)
def test_elided_words_split_where_the_language_expects_it(lang, parts):
    assert split_elision(parts.replace(" ", ""), lang) == parts.split()


@settings(derandomize=True)
@given(st.text("lLdam'", min_size=1), st.sampled_from(["fr", "it", "ca"]))
def test_the_parts_of_a_word_join_to_it(word, lang):
    parts = split_elision(word, lang)
    assert "".join(parts) == word
    assert all(parts)
