"""What each word may be in a keyphrase. Lists of words and endings stand in for a tagger."""

from dataclasses import replace

import numpy as np
import regex

from termspace.counts.totals import Totals
from termspace.engine.strings import Strings
from termspace.support.arrays import Bytes, Flags, Int64s
from termspace.text.function_words import DEBRIS
from termspace.text.languages.detect import languages_in
from termspace.text.languages.stop_words import function_words, negations
from termspace.text.languages.word_lists import words_of

#: In no phrase; anywhere; followed only by more of a name; anywhere but last; only between two others; only
#: first, and not alone.
OUTSIDE, CONTENT, NAME, MODIFIER, LINK, NEGATION = range(6)
#: In no phrase, and the word before it, or after it, is a verb.
AFTER_VERB, BEFORE_VERB = 6, 7
_NO_SUBJECT = regex.compile(
    r"""\P{L}*$ | [\d.,:/-]+\p{L}{0,2}$       # a number, perhaps with a unit
    | [@<:;] | .*(?:://|www\.|@.*\.)          # a mention, a placeholder, a face or an address
    | \p{Han}$ | (?!目的).+[的了着著是在]$ | [这這那每几幾一][本个個次种種些家件款天]$  # Chinese grammar
    | .*\p{Hiragana}$                         # Japanese grammar, verbs and adjectives
    """,
    regex.VERBOSE,
)
#: Here a name often qualifies the next word ("Markov chain"). Elsewhere that word is likelier a verb.
_NAMES_QUALIFY = frozenset(["en", "de", "nl", "sv", "da", "no", "fi", "hu", "tr"])
#: Before an ending, so that "ala" is not taken for a verb.
_SHORTEST_ROOT = 2


def languages_of(words: Strings, counts: Int64s, given: str | None) -> list[str]:
    """The languages whose function words these are, commonest first."""
    totals = replace(Totals.unseen(words), counts=counts, kinds=np.ones(len(words), np.int8))
    return languages_in(totals, given)


def roles_of(words: list[str], is_name: Flags, languages: list[str]) -> Bytes:
    """The role of each word, given in lower case. A name's ending says nothing."""
    listed: dict[str, int] = {}
    for lang in reversed(languages):  # Where two differ, the commoner decides.
        listed |= dict.fromkeys(function_words(lang) | words_of("general_words", lang), OUTSIDE)
        listed |= dict.fromkeys(negations(lang) - words_of("general_words", lang), NEGATION)
        listed |= dict.fromkeys(words_of("after_verbs", lang), AFTER_VERB)
        listed |= dict.fromkeys(words_of("before_verbs", lang), BEFORE_VERB)
        listed |= dict.fromkeys(words_of("linking_words", lang), LINK)
    listed = dict.fromkeys(DEBRIS, OUTSIDE) | listed
    verbs, modifiers = (
        tuple(words_of(kind, *languages[:1])) for kind in ("verb_endings", "modifier_endings")
    )

    name = CONTENT if _NAMES_QUALIFY.issuperset(languages[:1]) else NAME

    def role(word: str, named: bool) -> int:
        if word in listed:
            return listed[word]
        if not (word.isalpha() and word[0] < "\u3000") and _NO_SUBJECT.match(word):
            return OUTSIDE
        if named:
            return CONTENT if word.endswith(modifiers) else name
        ending = word[_SHORTEST_ROOT:]
        return OUTSIDE if ending.endswith(verbs) else MODIFIER if ending.endswith(modifiers) else CONTENT

    return np.fromiter(map(role, words, is_name.tolist()), np.uint8, len(words))


def in_context(roles: Bytes, opens_text: Flags) -> Bytes:
    """The roles of the words of some texts, less those that their neighbours show to be verbs."""
    is_verb = (
        np.roll((roles == AFTER_VERB) & ~opens_text, -1) | np.roll(roles == BEFORE_VERB, 1) & ~opens_text
    )
    return np.where(is_verb & (roles != NAME), np.uint8(OUTSIDE), roles)
