import subprocess
import sys

import pyarrow as pa
import pytest

from termspace import detect_language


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


def test_any_holder_of_texts_is_read_and_missing_ones_are_skipped():
    texts = [None] * 50_000 + ["La comida estaba muy buena"] + [""] * 50_000
    assert detect_language(iter(texts)) == detect_language(pa.array(texts)) == "es"


def test_an_even_mixture_has_no_language():
    sentences = [
        "The food was very good and the waiter was kind to all of us",
        "La comida estaba muy buena y el mesero fue amable con nosotros",
        "Das Essen war sehr gut und der Kellner war freundlich zu uns",
    ]
    assert detect_language([f"{text} {n}" for text in sentences for n in range(100)]) is None


def test_a_language_is_not_taken_for_its_neighbour():
    text = "A comida estaba moi boa e o camareiro foi amable con nós, pero non había unha mesa na terraza"
    assert detect_language([f"{text} {n}" for n in range(100)]) == "gl"


def test_no_room_in_the_temp_folder_does_not_matter():
    pytest.importorskip("resource")
    code = (
        "import resource, termspace as ts; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)); print(ts.detect_language(['muito bom', 'ruim']))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "pt\n"
