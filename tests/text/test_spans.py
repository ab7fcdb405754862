import pytest
from hard_texts import OPTIONS, PIECES, TEXT
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts

MARKUP = [
    "<p>",
    "</p>",
    "<b>",
    "<br>",
    "<br />",
    "&amp;",
    "&eacute;",
    "<script>",
    "</script>",
    "<i hidden>",
    "l'",
    "-il",
]
MARKED_TEXT = st.lists(st.sampled_from(PIECES) | st.sampled_from(MARKUP), max_size=20).map("".join)
MORE_OPTIONS = [
    {"lang": "fr", "compounds": "both", "reduce": "stem", "stop_words": True, "strip_accents": True},
    {"compounds": "both", "words": (1, 2), "chars": (2, 2)},
    {"html": True, "words": (1, 2)},
    {"html": "b", "segment": True},
    {"tokenizer": str.split, "words": (1, 2)},
    {"tokenizer": lambda text: text.upper().split("a"), "html": True},
]


def written(analyzer, text):
    return [(term, text[start:end]) for term, start, end in analyzer.spans(text)]


@pytest.mark.parametrize("options", OPTIONS + MORE_OPTIONS, ids=lambda options: " ".join(options))
@settings(max_examples=60)
@given(text=TEXT | MARKED_TEXT)
def test_spans_have_the_terms_of_a_call_and_lie_in_the_text(options, text):
    analyzer = ts.Analyzer(**options)
    spans = analyzer.spans(text)
    assert [term for term, _, _ in spans] == analyzer(text)
    assert all(0 <= start <= end <= len(text) for _, start, end in spans)


@pytest.mark.parametrize(
    "options", [{}, {"lowercase": False, "strip_accents": True}, {"segment": True}], ids=str
)
@settings(max_examples=150)
@given(text=MARKED_TEXT)
def test_what_stands_in_a_span_gives_its_term_again(options, text):
    analyzer = ts.Analyzer(**options)
    again = analyzer.replace(segment=False, tokenizer=lambda text: [text])
    for term, piece in written(analyzer, text):
        # One character may become several words, and an emoticon is told by what stands around it.
        if "ﷺ" not in piece and term.isalnum():
            assert term in again(piece) + analyzer(piece)


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({}, "İzmir ﬁn co\xadmida cafe\u0301 😀 R&amp;D", ["İzmir", "ﬁn", "co\xadmida", "cafe\u0301", "😀", "R&amp;D"]),
        ({"lang": "fr", "reduce": "lemma"}, "L’amour, dit-il", ["L’", "amour", "dit", "il"]),
        ({"lang": "en", "spelling": True, "reduce": "stem"}, "Recieved twice", ["Recieved", "twice"]),
        ({"words": (2, 2)}, "Rico,  barato. Sí", ["Rico,  barato"]),
        ({}, "ｶﾞ猫", ["ｶﾞ", "猫", "ｶﾞ猫"]),
        ({"lang": "zh", "segment": True}, "我喜欢猫 ok", ["我", "喜欢", "猫", "ok"]),
        ({"compounds": "both"}, "AT&T #sol", ["AT&T", "AT&T", "AT", "T", "#sol", "sol"]),
        ({"html": True}, "<p title='a>b'>d<b>o</b>s caf&eacute;</p>", ["d<b>o</b>s", "caf&eacute;"]),
        ({"tokenizer": lambda _: ["she", "be", "here"]}, "She was here, to be", ["She", "was", "here"]),
    ],
)  # fmt: skip
def test_a_span_holds_what_was_written(options, text, expected):
    assert [piece for _, piece in written(ts.Analyzer(**options), text)] == expected


def test_a_word_is_found_where_it_was_read_and_not_where_it_first_occurs():
    page = "<script>sol</script><i hidden>sol</i><p>sol</p><a title=sol>sol</a>"
    assert ts.Analyzer(html="a").spans(page) == [("sol", len(page) - 7, len(page) - 4)]
    assert ts.Analyzer(tokenizer=lambda text: text.split()[1:]).spans("the he") == [("he", 4, 6)]


def test_a_missing_text_has_no_spans_and_a_recipe_says_that_it_has_none():
    assert ts.Analyzer().spans(None) == ts.Analyzer().spans(" ,") == []
    with pytest.raises(ts.OptionError, match="cannot say where"):
        ts.Analyzer.evomsa("es").spans("hola")
