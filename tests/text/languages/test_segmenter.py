import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from termspace.text.languages.segmenter import BOUNDARY, segmenter


@pytest.mark.parametrize(
    "marked",
    [
        "我|喜欢|猫",
        "ฉัน|กิน|ข้าว",
        "iPhone手机，我|喜欢|猫 e-mail 3.14",
        "👩‍🔬\ud800我|喜欢\0𠮷",
        "https://example.com/我喜欢猫 我|喜欢",
        "http://t.cn/abc我|喜欢|猫",
        "好#我喜欢猫 @我喜欢猫 #tag我|喜欢",
    ],
)
@pytest.mark.parametrize("lang", [None, "zh"])
def test_boundaries_fall_between_dictionary_words_only(marked, lang):
    assert segmenter(lang)(marked.replace("|", "")) == marked.replace("|", BOUNDARY)


def test_many_runs_get_the_words_that_icu_gives_each_alone():
    runs = ["私は東京でラーメンを食べました", "猫", "ខ្ញុំស្រលាញ់អ្នក", "ຂ້ອຍກິນເຂົ້າ", "ကျွန်တော်စာဖတ်တယ်"] * 150
    assert segmenter("ja")("。".join(runs)) == "。".join(
        BOUNDARY.join(WordBreaker(run, "ja")) for run in runs
    )


def test_an_endless_run_is_segmented_to_its_end():
    assert (
        segmenter("zh")("我喜欢猫" * 10_000).strip(BOUNDARY).split(BOUNDARY) == ["我", "喜欢", "猫"] * 10_000
    )


@settings(derandomize=True)
@given(st.text("我喜欢カｶﾞー\u3099ก้ำ္\ufe00𠮷😀 \n\r#a。"))
def test_nothing_but_boundaries_is_added(text):
    assert segmenter(None)(text).replace(BOUNDARY, "") == text


def test_segmenting_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    with pytest.raises(ValueError, match=r"\[segment\]"):
        segmenter("zh")
