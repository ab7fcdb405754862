"""From an analyzer's options to the tables that drive the scanner."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from termspace.engine.scan.forms import Batch
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.support.errors import Option, OptionTypeError
from termspace.text import grammar
from termspace.text.compounds import (
    clitic_splitter,
    inclusive_endings,
    inclusive_spellings,
    other_readings,
    plain_form,
)
from termspace.text.evomsa import evomsa_recipe
from termspace.text.grammar import Kind
from termspace.text.html.reader import html_reader
from termspace.text.languages.reducers import reducer
from termspace.text.languages.segmenter import segmenter
from termspace.text.languages.spelling import speller
from termspace.text.languages.stop_words import ELISIONS, split_elision
from termspace.text.normalizing import accent_stripper, as_typed, normalizer
from termspace.text.options import KIND_OPTIONS, Options
from termspace.text.scanner import Recipe
from termspace.text.token_lists import is_framed, tokens_of
from termspace.text.words import WordRules, WordSplitter

#: The options that keep, drop or group a kind of token.
_KINDS = dict(zip(KIND_OPTIONS, (Kind.URL, Kind.MENTION, Kind.HASHTAG, Kind.NUMBER, Kind.EMOJI), strict=True))
#: A lone surrogate separates words. Tokenizers and stemmers that are written in C raise on it.
_SURROGATE = re.compile("[\ud800-\udfff]")


def build_recipe(options: Options, *, in_order: bool = False) -> Recipe:
    """With `in_order`, the scanner marks what stands between words even if no n-gram needs that."""
    if options.recipe:
        return evomsa_recipe(options.lang, squeezed=options.recipe == "b4msa")
    words, chars = _sizes(options.words), _sizes(options.chars)
    phrases = in_order or max(words, default=0) > 1
    dropped = frozenset(_kinds(options, "drop") + [Kind.PUNCTUATION] * (options.punctuation == "drop"))
    compounds, unwanted = options.compounds != "split", [*dropped, *_kinds(options, "group")]
    rules = _word_rules(options)
    # No space ends a Chinese tag, so it would swallow the rest of its clause.
    unspaced_tags = not (options.lang == "zh" and compounds and options.hashtags == "keep")
    rewriters = []
    if options.html:
        rewriters.append(html_reader(options.html if isinstance(options.html, str) else None))
    if options.segment:
        rewriters.append(segmenter(options.lang, unspaced_tags=unspaced_tags))
    return Recipe(
        normalizer(options.lang, options.lowercase and not (rules and rules.cased_input), options.unify),
        grammar.lexer(
            dropped,
            phrases=phrases,
            segmented=options.segment,
            tokenized=options.tokenizer is not None,
            middle_dot=options.lang == "ca",
            compounds=compounds,
            endings=tuple(inclusive_endings(options.lang)),
            elides=options.lang in ELISIONS,
            unspaced_tags=unspaced_tags,
        ),
        words,
        chars,
        rules,
        phrases=phrases,
        trims_forms=not phrases and Kind.PUNCTUATION in dropped,
        terms_stay_in_forms=not (phrases or chars),
        reads_markup=options.unify and not options.html,
        readings=partial(
            other_readings, unwanted=unwanted, split=rules.split if rules else None, segmented=options.segment
        )
        if options.compounds == "both"
        else None,
        rewriters=tuple(rewriters),
        tokenizer=partial(tokenize, options.tokenizer) if options.tokenizer else None,
    )


def tokenize(tokenizer: Callable[[str], Iterable[Any]], texts: list[str]) -> Batch:
    """Run a user's tokenizer. It sees neither an empty text, nor one that is a list of tokens already."""
    tokens: list[Any] = []
    sizes = np.zeros(len(texts), np.int64)
    for row, text in enumerate(texts):
        text = text if text.isascii() else _SURROGATE.sub(" ", text)
        found = tokens_of(text) if is_framed(text) else tokenizer(text) if text else ()
        if isinstance(found, str) or not hasattr(found, "__iter__"):
            raise OptionTypeError(
                Option("tokenizer"), f" must return the tokens of a text, but it returned {found!r:.60}."
            )
        before = len(tokens)
        tokens.extend(found)
        sizes[row] = len(tokens) - before
    return Batch(
        _encode(tokens, "tokenizer", "must give strings (from spaCy, token.text)"), offsets_of(sizes)
    )


def _encode(strings: list[Any], option: str, rule: str) -> Strings:
    try:
        return Strings.of(strings)
    except TypeError:
        stray = next(item for item in strings if not isinstance(item, str))
        raise OptionTypeError(
            Option(option), f" {rule}, but it gave {type(stray).__name__}: {stray!r:.60}."
        ) from None


def _sizes(span: tuple[int, int] | None) -> range:
    return range(span[0], span[1] + 1) if span else range(0)


def _kinds(options: Options, treatment: str) -> list[Kind]:
    return [kind for name, kind in _KINDS.items() if getattr(options, name) == treatment]


def _word_rules(options: Options) -> WordRules | None:
    lang, reduce, compounds = options.lang, options.reduce, options.compounds != "split"
    lower = normalizer(lang, True, options.unify)
    rules: dict[str, Any] = {
        "split": _splitter(options),
        "speller": speller(lang) if options.spelling else None,
        "accents": accent_stripper(lang, options.unify) if options.strip_accents else None,
        "placeholders": {kind: f"<{kind.name.lower()}>" for kind in _kinds(options, "group")},
    }
    if options.stop_list:
        listed = lower(
            Strings.of([*options.stop_list, *inclusive_spellings(options.stop_list, lang) * compounds])
        )
        if options.unify and options.strip_accents:
            rules["stop_spelling"] = as_typed()
            listed = as_typed()(listed)
        rules["stop_words"] = StringTable.of(listed)
    if isinstance(reduce, str):
        rules["reducer"] = reducer(reduce, lang, rules["accents"])
        if compounds:
            rules["plain_form"] = plain_form(lang, possessives=lang in (None, "en"))
    elif reduce is not None:
        rules["reducer"] = partial(_each, reduce)
    if not any(rules.values()) and options.min_length == 1:
        return None
    return WordRules(
        lower,
        cased_input=reduce == "lemma" or not options.lowercase,
        cased_output=not options.lowercase,
        restores_case=not options.lowercase and isinstance(reduce, str),
        reduces_bare_words=isinstance(reduce, str),
        reduces_at_once=reduce in ("stem", "porter") and not options.strip_accents,
        compounds=compounds,
        spares_names=reduce != "lemma",
        min_length=options.min_length,
        **rules,
    )


def _splitter(options: Options) -> WordSplitter | None:
    cuts: dict[bytes, Callable[[str], list[str]]] = {}
    if options.lang in ELISIONS:
        cuts[b"'"] = partial(split_elision, lang=options.lang)
    if options.compounds != "split" and not options.tokenizer and (cut := clitic_splitter(options.lang)):
        cuts[b"-"] = cut
    return WordSplitter(tuple(cuts.values()), b"".join(cuts)) if cuts else None


def _each(reduce: Callable[[str], str], _lowered: Strings, words: Strings) -> Strings:
    return _encode(list(map(reduce, words.to_list())), "reduce", "must return a string")
