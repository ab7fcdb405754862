"""From an analyzer's options to the tables that drive the scanner."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from termspace.engine.scan.forms import Batch
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.text import grammar
from termspace.text.evomsa import evomsa_recipe
from termspace.text.grammar import Kind
from termspace.text.html.reader import html_reader
from termspace.text.languages.reducers import reducer
from termspace.text.languages.segmenter import segmenter
from termspace.text.languages.spelling import speller
from termspace.text.languages.stop_words import ELISIONS, split_elision
from termspace.text.normalizing import accent_stripper, normalizer
from termspace.text.scanner import Recipe
from termspace.text.words import WordRules

if TYPE_CHECKING:
    from termspace.text.analyzer import Analyzer

#: The options that keep, drop or group a kind of token.
KIND_OPTIONS = {"urls": Kind.URL, "mentions": Kind.MENTION, "numbers": Kind.NUMBER, "emoji": Kind.EMOJI}
#: A lone one separates words. Tokenizers and stemmers that are written in C raise on it.
_SURROGATE = re.compile("[\ud800-\udfff]")


def build_recipe(analyzer: "Analyzer", *, in_order: bool = False) -> Recipe:
    """With `in_order`, the scanner marks what stands between words even if no n-gram needs that."""
    if analyzer.recipe:
        return evomsa_recipe(analyzer.lang, squeezed=analyzer.recipe == "b4msa")
    words, chars = _sizes(analyzer.words), _sizes(analyzer.chars)
    phrases = in_order or max(words, default=0) > 1
    options = KIND_OPTIONS | {"punctuation": Kind.PUNCTUATION}
    dropped = frozenset(kind for option, kind in options.items() if getattr(analyzer, option) == "drop")
    rules = _word_rules(analyzer)
    rewriters = []
    if analyzer.html:
        rewriters.append(html_reader(analyzer.html if isinstance(analyzer.html, str) else None))
    if analyzer.segment:
        rewriters.append(segmenter(analyzer.lang))
    return Recipe(
        normalizer(analyzer.lang, analyzer.lowercase and not (rules and rules.cased_input)),
        grammar.lexer(
            dropped,
            phrases=phrases,
            segmented=analyzer.segment,
            tokenized=analyzer.tokenizer is not None,
            middle_dot=analyzer.lang == "ca",
        ),
        words,
        chars,
        rules,
        phrases=phrases,
        trims_forms=not phrases and Kind.PUNCTUATION in dropped,
        terms_stay_in_forms=not (phrases or chars),
        rewriters=tuple(rewriters),
        tokenizer=partial(tokenize, analyzer.tokenizer) if analyzer.tokenizer else None,
    )


def tokenize(tokenizer: Callable[[str], Iterable[Any]], texts: list[str]) -> Batch:
    """Run a user's tokenizer. An empty text has no tokens, whatever the tokenizer would say."""
    tokens: list[Any] = []
    sizes = np.zeros(len(texts), np.int64)
    for row, text in enumerate(texts):
        found = tokenizer(text if text.isascii() else _SURROGATE.sub(" ", text)) if text else ()
        if isinstance(found, str) or not hasattr(found, "__iter__"):
            raise TypeError(f"tokenizer must return the tokens of a text, but it returned {found!r:.60}.")
        before = len(tokens)
        tokens.extend(found)
        sizes[row] = len(tokens) - before
    return Batch(_encode(tokens, "tokenizer must give strings (from spaCy, token.text)"), offsets_of(sizes))


def _encode(strings: list[Any], rule: str) -> Strings:
    try:
        return Strings.of(strings)
    except TypeError:
        stray = next(item for item in strings if not isinstance(item, str))
        raise TypeError(f"{rule}, but it gave {type(stray).__name__}: {stray!r:.60}.") from None


def _sizes(span: tuple[int, int] | None) -> range:
    return range(span[0], span[1] + 1) if span else range(0)


def _word_rules(analyzer: "Analyzer") -> WordRules | None:
    lang, reduce = analyzer.lang, analyzer.reduce
    lower = normalizer(lang, True)
    accents = accent_stripper(lang) if analyzer.strip_accents else None
    rules: dict[str, Any] = {
        "split_elision": partial(split_elision, lang=lang) if lang in ELISIONS else None,
        "speller": speller(lang) if analyzer.spelling else None,
        "accents": accents,
        "placeholders": {
            kind: f"<{kind.name.lower()}>"
            for option, kind in KIND_OPTIONS.items()
            if getattr(analyzer, option) == "group"
        },
    }
    if analyzer.stop_list:
        rules["stop_words"] = StringTable.of(lower(Strings.of(analyzer.stop_list)))
    if reduce is not None:
        rules["reducer"] = (
            reducer(reduce, lang, accents) if isinstance(reduce, str) else partial(_each, reduce)
        )
    if not any(rules.values()) and analyzer.min_length == 1:
        return None
    return WordRules(
        lower,
        cased_input=reduce == "lemma" or not analyzer.lowercase,
        cased_output=not analyzer.lowercase,
        restores_case=not analyzer.lowercase and isinstance(reduce, str),
        reduces_bare_words=isinstance(reduce, str),
        min_length=analyzer.min_length,
        **rules,
    )


def _each(reduce: Callable[[str], str], _lowered: list[str], words: list[str]) -> list[str]:
    return _encode(list(map(reduce, words)), "reduce must return a string").to_list()
