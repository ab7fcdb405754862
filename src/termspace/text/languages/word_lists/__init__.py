"""Short lists of words. A file holds one kind, and each of its lines is a key, then words."""

from functools import cache
from pathlib import Path


def read_rows(path: Path) -> list[list[str]]:
    """The words of each line that is no comment."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


@cache
def word_lists(kind: str) -> dict[str, frozenset[str]]:
    """The words of this kind, such as "negations", by language."""
    lists: dict[str, frozenset[str]] = {}
    for lang, *words in read_rows(Path(__file__).with_name(f"{kind}.txt")):
        lists[lang] = lists.get(lang, frozenset()).union(words)
    return lists


def words_of(kind: str, *languages: str) -> frozenset[str]:
    """The words of this kind in any of these languages."""
    return frozenset(word for lang in languages for word in word_lists(kind).get(lang, ()))
