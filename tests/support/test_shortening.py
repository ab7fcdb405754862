import pytest

from termspace.support.shortening import shortened


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" red\n\tfox ", "red fox"),
        ("exactly twelve"[:12], "exactly twel"),
        ("the red fox jumps", "the red fox…"),
        ("an old owl sleeps", "an old owl…"),
        ("a supercalifragilistic", "a supercali…"),
        ("e\u0301" * 12, "e\u0301" * 12),
        ("👩‍🔬" * 13, "👩‍🔬" * 11 + "…"),
        ("fox" + " " * 1000 + "owl", "fox…"),
    ],
)
def test_a_text_becomes_one_line_of_whole_characters(text, expected):
    assert shortened(text, 12) == expected


def test_a_path_keeps_both_ends():
    assert shortened("reviews/2020/north/17.txt", 15, mark="...", keep_end=True) == "review...17.txt"
