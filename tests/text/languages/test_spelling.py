import string
import sys

import pytest

from termspace.text.languages.spelling import speller


@pytest.mark.parametrize(
    ("lang", "typos", "words"),
    [
        ("es", "exelente resturante cancion espanol", "excelente restaurante canción español"),
        ("en", "recieve definately becuase amazng", "receive definitely because amazing"),
        ("ru", "спосибо здраствуйте", "спасибо здравствуйте"),
        ("de", "strße fußbal", "straße fußball"),
        ("el", "άνθρωπς", "άνθρωπος"),
    ],
)
def test_common_typos_are_mended(lang, typos, words):
    assert speller(lang)(typos.split()) == words.split()


def test_every_edit_at_every_place_is_undone():
    word = "neighborhood"
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    typos = {head + tail[1:] for head, tail in cuts} | {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    typos |= {head + letter + tail[skip:] for head, tail in cuts for letter in "qzé" for skip in (0, 1)}
    assert set(speller("en")(sorted(typos))) == {word}


def test_rare_words_short_words_and_non_words_stay():
    words = [
        "suadero",
        "cantábamos",
        "esta",
        "qe",
        "casa123",
        "l'amuor",
        "我喜欢猫我喜欢",
        "a" * 10_000,
        "ß" * 30,
    ]
    assert speller("es")(words) == words


def test_a_correction_does_not_depend_on_the_other_words():
    words = [f"{letter}ouse{end}" for letter in string.ascii_lowercase for end in ("", "s", "hold")]
    mend = speller("en")
    assert mend(words) == [mend([word])[0] for word in words] != words
    assert mend([]) == []


@pytest.mark.parametrize(("lang", "message"), [(None, "needs a language"), ("zh", 'not cover "zh".*en, es')])
def test_errors_say_which_languages_exist(lang, message):
    with pytest.raises(ValueError, match=message):
        speller(lang)


def test_spelling_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    with pytest.raises(ValueError, match=r"\[spelling\]"):
        speller("es")
