"""Random texts made of the characters that the term rules treat specially, and options to read them with."""

from hypothesis import strategies as st

PIECES = [
    *" \n\r\t\x00\xa0.,;:!?'’´\"-_@#*/=()+%<…。，·",
    *"aAzZIİıßẞΣσςéñÑйЖ019٣²½",
    *"\u0301\u0323\u0327\u0307\u0345\xad\u200c\u200d\ufe0f\u20e3\u2029\ud800\udfff",
    *"我猫がかー\u3099ｶﾞก\u0e49\u0e33\u0e38ក\u17d2कि\u094d\u093cகா\u0bc6한\u1112\u1161\u11abب\u064eﻻﷺ\ufe70",
    *"😀❤👩🔬🏽🇪🇸™ℹ\U000e0067ＷﬁǄ𝐀𝚺",
    *["http://", "HTTPS://", "www.", "a.com", "t.co/", "x@y.es", "3.14", "\n\n", " ", " ", "palabra"],
    *[
        "wi-fi",
        "c++",
        "u.s",
        "10:30",
        ":)",
        ":d",
        "<3",
        "^^",
        "@s",
        "*innen",
        "·e",
        "a&b",
        "-",
        "3",
        "ʼ",
        "well",
    ],
]
TEXT = (
    st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25)
    .map("".join)
    .filter(lambda text: "/>" not in text)
)
OPTIONS = [
    {},
    {"compounds": "split", "unify": False},
    {"compounds": "split", "unify": False, "words": (1, 2), "punctuation": "keep"},
    {"words": (1, 3)},
    {"words": (2, 2), "punctuation": "keep", "lowercase": False},
    {"words": (3, 4), "urls": "drop", "emoji": "group", "numbers": "drop", "mentions": "group"},
    {"words": None, "chars": (1, 3)},
    {"words": (1, 2), "chars": (4, 5), "min_length": 3, "urls": "group", "emoji": "drop"},
    {"min_length": 2, "numbers": "group", "mentions": "drop", "punctuation": "keep"},
]
