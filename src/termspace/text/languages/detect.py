"""Guessing the language of a corpus as a whole."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from termspace.text.languages.codes import NAMES

_SAMPLED_TEXTS = 300
_READ_CHARACTERS, _KEPT_CHARACTERS = 2_000, 300  # of each text, before and after cleaning
_PASSAGE_BYTES = 200  # short texts are judged together
_NOT_PROSE = re.compile(
    r"<[^<>]*>|&\w+;|(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]*[@#][\w.]+"
    r"|[\d_!-&(-/:-@\[-`{-~\u2190-\u2bff\ud800-\udfff\ufe0f\U0001f000-\U0001faff]"
)
_DIALECTS = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh"}
_NO_LANGUAGE = "zxx"

# In log likelihood. A few words of Spanish often look as much like Aragonese, but they seldom are.
_WIDESPREAD = (
    "ar bg bn ca cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk ur vi zh"
)
_HEAD_START = 10.0
_CLEAR_LEAD = 6.0


def detect_language(texts: Sequence[str]) -> str | None:
    """Return the code of the language that most of `texts` are in, or None if they do not show one."""
    votes = Counter(filter(None, map(_passage_language, _passages(texts))))
    winner = max(votes, key=votes.__getitem__, default=None)
    return winner if winner in NAMES and 2 * votes[winner] > votes.total() else None


def spread_sample(batches: Iterable[Any]) -> list[str]:
    """As many texts as `detect_language` looks at, evenly from all over some Arrow arrays."""
    sample: list[str] = []
    step, done = 1, 0
    for batch in batches:
        rows = range(-done % step, len(batch), step)
        sample += [(batch[row].as_py() or "")[:_READ_CHARACTERS] for row in rows]
        done += len(batch)
        while len(sample) > 20 * _SAMPLED_TEXTS:
            sample, step = sample[::2], 2 * step
    return sample


def _passages(texts: Sequence[str]) -> Iterator[str]:
    """Yield the prose of texts from all over the corpus, which may be sorted or mostly empty."""
    sample = (texts[row] for row in range(0, len(texts), max(1, len(texts) // (10 * _SAMPLED_TEXTS))))
    distinct = list(dict.fromkeys(text[:_READ_CHARACTERS] for text in sample if isinstance(text, str)))
    passage = ""
    for text in distinct[:: 1 + len(distinct) // _SAMPLED_TEXTS]:
        passage = " ".join([passage, *_NOT_PROSE.sub(" ", text).lower().split()])[:_KEPT_CHARACTERS]
        if len(passage.encode()) >= _PASSAGE_BYTES:
            yield passage
            passage = ""
    if passage:
        yield passage


def _passage_language(passage: str) -> str | None:
    favoured = {*_WIDESPREAD.split(), _NO_LANGUAGE}
    scores: dict[str, float] = {}
    for label, score in _identifier().rank(passage + " "):
        code = _DIALECTS.get(label, label)
        scores.setdefault(code, score + _HEAD_START * (code in favoured))
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    return best if scores[best] - scores[second] >= _CLEAR_LEAD else None


@cache
def _identifier() -> Any:
    # Our own instance: the package's global one may have been narrowed to a few languages.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
