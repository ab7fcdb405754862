import pytest

from termspace.text.languages.detect import detect_language


@pytest.mark.parametrize(
    ("lang", "answers"),
    [
        ("es", ["bueno", "malo", "muy caro", "sí", "no", "todo bien"]),
        ("en", ["good", "too slow", "ok", "great service"]),
        ("pt", ["muito bom", "ruim"]),
        ("ru", ["хорошо", "плохо", "нет", "очень долго", "всё отлично"]),
        ("uk", ["дуже добре", "дякую за смачну їжу"]),
        ("zh", ["很好", "不错"]),
    ],
)
def test_a_few_short_answers_are_enough(lang, answers):
    assert detect_language(answers) == lang


@pytest.mark.parametrize(
    "texts",
    [[], [""], ["12", "4.5"], ["😀\ud800"], ["asdf", "qwer"], ["https://example.com/the-best @the_shop"]],
)
def test_texts_without_prose_have_no_language(texts):
    assert detect_language(texts) is None


def test_a_close_call_between_two_languages_is_no_answer():
    assert detect_language(["много добре, благодаря ви"]) in (None, "bg")


def test_addresses_do_not_outvote_the_words():
    assert detect_language(["@the_weather_channel muy bueno todo https://example.com/what-we-think"]) == "es"


def test_the_whole_corpus_is_sampled():
    english = [f"The food was very good and the waiter was kind {n}" for n in range(3_000)]
    spanish = [f"La comida estaba muy buena y el mesero fue amable {n}" for n in range(7_000)]
    assert detect_language(english + spanish) == "es"
