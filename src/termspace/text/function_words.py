"""Words that name no subject, in whichever languages some counted texts turn out to be."""

import re
from collections import Counter
from functools import cache
from html.entities import name2codepoint
from string import ascii_lowercase

import numpy as np

from termspace.counts.totals import Totals
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Flags
from termspace.text.analyzer import Analyzer
from termspace.text.languages.stop_words import ELISIONS, stop_list

# Model-written. Stop lists spare negations, degree words and light verbs, which carry opinion but no subject.
_BEYOND_STOP_WORDS = {
    "ar": "لا لم لن ما ليس غير بدون لكن ولكن ولا وما جدا جداً أكثر اكثر فقط مش يا علي",
    "ca": "no ni mai sense cap res però molt molta molts moltes més menys tan tant poc només sí fer fa pot",
    "de": "nicht nichts nie kein keine keinen ohne aber sondern gegen sehr mehr viel viele nur noch schon "
    "immer mal ganz so zu ja nein doch gibt geht",
    "en": "no not nor never none nothing without but however yet against very too more most much many less "
    "few only even still ever quite rather really well yes oh like one get gets got getting go going make "
    "makes made say says said think know want don't doesn't didn't isn't aren't wasn't weren't won't can't "
    "cannot couldn't wouldn't shouldn't haven't hasn't dont off down",
    "es": "no ni nunca jamás nada nadie ningún ninguna ninguno tampoco sin pero sino contra muy más mas "
    "menos mucho mucha muchos muchas poco poca pocos tan tanto tanta bastante demasiado casi solo sólo "
    "siempre bien sí vez tener tengo tienes tiene tenemos tienen tenía hacer hace hacen hizo puede pueden "
    "puedo va voy vas vamos van decir dice dijo sé",
    "fr": "ne n' n pas plus non ni jamais rien aucun aucune sans mais contre très trop peu moins beaucoup "
    "assez bien toujours encore oui été faire fait peut va dit",
    "it": "non no né mai niente nulla senza ma però contro molto molti più meno poco troppo tanto solo "
    "sempre ancora sì stato stata stati fare fa fatto può",
    "ja": "ない なく なかった ず ません でも しかし とても もっと なる なった なり いう という",
    "nl": "niet geen nooit niets zonder maar tegen zeer heel erg veel meer minder te wel nog weer ja nee",
    "pt": "não nao nem nunca nada sem mas porém contra muito muita muitos mais menos pouco tão só sempre "
    "bem sim fazer faz pode vai vou",
    "ru": "не ни нет без никогда ничего но однако против да очень более больше менее много только даже "
    "ещё еще всегда просто можно может надо том есть",
    "zh": "不 没 沒 没有 沒有 但 但是 不过 不是 很 太 非常 比较 还 有 在 一 个 個 可以 得 到 要 会",
}
#: What is left of addresses and of HTML in texts that were cleaned badly.
DEBRIS = {
    *ascii_lowercase,
    *("http", "https", "www", "co", "com", "url", "rt"),
    *("amp", "gt", "lt", "quot", "nbsp", "hellip", "iexcl", "iquest"),
    # What "&ldquo;" or "&eacute;" leaves in a text that came from a page.
    *filter(re.compile("[a-z]{1,2}(?:quo|dash|acute|grave|tilde|uml|cedil|circ)").fullmatch, name2codepoint),
    *("_" * n for n in range(1, 81)),
}
_JUDGED_WORDS = 2000
# The share of tokens that shows a language. Lists that are not ours are long, and match more by chance.
_EVIDENCE_FOR_OURS, _EVIDENCE_FOR_OTHERS = 0.01, 0.04
_HIRAGANA = frozenset(map(chr, range(0x3041, 0x30A0)))
# Unlike most Chinese function characters, these are seldom half of a word.
_PARTICLES = frozenset("的了是吗嗎呢吧啊呀啦嘛哦们們我你您他她它这這那也就都又很还") | _HIRAGANA


def function_word_terms(analyzer: Analyzer, totals: Totals) -> Flags:
    """Which terms are such words, lone letters, or phrases that start or end with one."""
    languages = languages_in(totals, analyzer.lang)
    words = {word for lang in languages for word in _words(lang)} or _short_and_frequent(totals)
    if analyzer.reduce or analyzer.strip_accents or analyzer.recipe:
        # What the analyzer removes is not among the terms, and its stem may be another word's too.
        changed = analyzer.count(sorted(words.difference(analyzer.stop_list)), n_jobs=1).totals
        words = set(changed.terms[changed.kinds == 1].to_list())
    if languages:
        words |= DEBRIS - {"com"} if analyzer.reduce else DEBRIS  # It is the stem of "comida".
    if has_long_tail(totals):
        words |= _lone_letters(totals, whole_words=bool(analyzer.segment or analyzer.tokenizer))
    if not analyzer.lowercase:
        words |= {cased for word in words for cased in (word.capitalize(), word.upper())}
    fillers = StringTable.of(Strings.of(list(words))).find(totals.terms) >= 0
    phrases = np.flatnonzero(totals.kinds > 1)
    fillers[phrases] |= np.array(
        [_has_weak_end(phrase, words) for phrase in totals.terms[phrases].to_list()], np.bool_
    )
    return fillers


def has_long_tail(totals: Totals) -> bool:
    """Whether the terms are those of running text, where many occur once, and not a closed set of tags."""
    return bool(totals.n_texts >= 50 and np.count_nonzero(totals.df == 1) >= len(totals) / 4)


def _lone_letters(totals: Totals, *, whole_words: bool) -> set[str]:
    """Chinese characters too, as their pairs read better, unless they are `whole_words`. Never Hangul."""
    last = "\u30ff" if whole_words else "\ua000"
    short = totals.terms[totals.terms.ends - totals.terms.starts <= 3].to_list()
    return {term for term in short if len(term) == 1 and term.isalpha() and term <= last}


def _has_weak_end(phrase: str, words: set[str]) -> bool:
    if " " not in phrase:  # A script without spaces.
        return phrase[0] in _PARTICLES or phrase[-1] in _PARTICLES
    return phrase.partition(" ")[0] in words or phrase.rpartition(" ")[2] in words


@cache
def _words(lang: str) -> frozenset[str]:
    words = stop_list(lang).union(_BEYOND_STOP_WORDS.get(lang, "").split())
    # An analyzer that was told no language leaves "c'est" whole.
    return words.union(f"{head}'{word}" for head in ELISIONS.get(lang, ()) if len(head) < 3 for word in words)


@cache
def _listed_languages() -> list[str]:
    import stopwordsiso

    return [*_BEYOND_STOP_WORDS, *sorted(set(stopwordsiso.langs()) - set(_BEYOND_STOP_WORDS))]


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
        # One word shows nothing, nor do a few in a text of another language: "war" and "die" are German too.
        found = sum(sorted(left[word] for word in left.keys() & _words(lang))[:-1])
        needed = tokens * (_EVIDENCE_FOR_OURS if lang in _BEYOND_STOP_WORDS else _EVIDENCE_FOR_OTHERS)
        return found / max(needed, 5 if languages else 1)

    while True:
        told = given is not None and not languages and given in _listed_languages()
        best = str(given) if told else max(_listed_languages(), key=evidence)
        if not told and evidence(best) < 1:
            return languages
        languages.append(best)
        for word in _words(best):
            del left[word]


def _short_and_frequent(totals: Totals) -> set[str]:
    """What function words look like in a language that has no list."""
    if not has_long_tail(totals):
        return set()
    frequent = totals.terms[totals.counts > totals.counts.sum() / 250].to_list()
    return {word for word in frequent if len(word) <= 3 and word.isalpha()}
