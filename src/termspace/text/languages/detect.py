"""Which languages some texts are in.

Function words tell it, even in a mixture, and from counts alone. Where they do not settle which language most
texts are in, as in a few short answers or a language with no list of ours, py3langid reads the letters.
"""

import io
import lzma
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from termspace.counts.totals import Totals
from termspace.support.language_names import NAMES
from termspace.text.inputs import Texts, batches
from termspace.text.languages.codes import filed_under
from termspace.text.languages.stop_words import OWN_LISTS, function_words, listed_languages, negations

_JUDGED_WORDS = 2000
# The share of tokens that shows a language. Lists that are not ours are long, and match more by chance.
_EVIDENCE_FOR_OURS, _EVIDENCE_FOR_OTHERS = 0.01, 0.04
# A list holds about half of the tokens of its language, so this share of enough tokens shows a majority.
_MAJORITY, _ENOUGH_TOKENS = 0.4, 200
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


def detect_language(texts: Texts) -> str | None:
    """Find the language that most of some texts are in.

    Parameters
    ----------
    texts : list, generator, column or Corpus of str
        They are read once, and a few hundred from all over are judged.

    Returns
    -------
    str or None
        An ISO 639-1 code, as `Analyzer` takes it. None if the texts are too mixed, or have too little prose.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.detect_language(["La comida estaba muy buena", "Tardaron mucho"])
    'es'
    """
    passages = list(_passages(_spread_sample(texts)))
    words = Counter(" ".join(passages).split())
    likeliest = max(listed_languages(), key=lambda lang: _listed_tokens(words, lang))
    clear = words.total() >= _ENOUGH_TOKENS and _listed_tokens(words, likeliest) >= _MAJORITY * words.total()
    if clear and likeliest in OWN_LISTS:
        return likeliest
    votes = Counter(filter(None, map(_passage_language, passages)))
    winner = max(votes, key=votes.__getitem__, default=None)
    return winner if winner in NAMES and 2 * votes[winner] > votes.total() else None


def languages_in(totals: Totals, given: str | None) -> list[str]:
    """Take, one by one, the language whose list explains the most tokens that are not explained yet."""
    counts = np.where(totals.kinds == 1, totals.counts, 0)
    frequent, tokens = np.argsort(-counts, kind="stable")[:_JUDGED_WORDS], max(1, int(counts.sum()))
    left: Counter[str] = Counter()
    for word, count in zip(totals.terms[frequent].to_list(), counts[frequent].tolist(), strict=True):
        if not (word.isdigit() or (word.isascii() and len(word) == 1)):
            left[word.lower()] += count
    languages: list[str] = []

    def evidence(lang: str) -> float:
        needed = tokens * (_EVIDENCE_FOR_OURS if lang in OWN_LISTS else _EVIDENCE_FOR_OTHERS)
        return _listed_tokens(left, lang) / max(needed, 5 if languages else 1)

    while True:
        told = not languages and filed_under(given, listed_languages())
        best = told or max(listed_languages(), key=evidence)
        if not told and evidence(best) < 1:
            return languages
        languages.append(best)
        for word in _telling_words(best):
            del left[word]


@cache
def _telling_words(lang: str) -> frozenset[str]:
    return function_words(lang) | negations(lang)


def _listed_tokens(words: Counter[str], lang: str) -> int:
    """Without the commonest, since one word shows nothing: "war" and "die" are German too."""
    return sum(sorted(words[word] for word in words.keys() & _telling_words(lang))[:-1])


def _spread_sample(texts: Texts) -> list[str]:
    """The beginnings of texts from all over the corpus, which may be sorted or mostly empty."""
    sample: list[str] = []
    step, done = 1, 0
    for batch in batches(texts):
        filled = np.flatnonzero(batch.ends > batch.starts)
        sample += [text[:_READ_CHARACTERS] for text in batch[filled[-done % step :: step]].to_list()]
        done += len(filled)
        while len(sample) > 20 * _SAMPLED_TEXTS:
            sample, step = sample[::2], 2 * step
    return sample


def _passages(texts: list[str]) -> Iterator[str]:
    distinct = list(dict.fromkeys(texts))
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
    """Our own instance, unpacked in memory: the package's loader needs 68 MB in the temp folder."""
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    with np.load(io.BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as model:
        weights = model["ptc"], model["pc"], model["classes"].tolist()
        automaton = model["nextmove"].data, model["out_feat"].tolist()
        return LanguageIdentifier(*weights, *automaton, tk_row=model["nextmove_row"].tolist())
