"""An analyzer's options, and their checks."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np

from termspace.support.checks import check_choice, check_flag, check_whole, check_words
from termspace.support.errors import Option, OptionError, OptionTypeError
from termspace.text.languages.codes import check_language
from termspace.text.languages.reducers import REDUCERS
from termspace.text.languages.stop_words import stop_list

LONGEST_GRAM = 16
Treatment = Literal["keep", "drop", "group"]
KIND_OPTIONS = ("urls", "mentions", "hashtags", "numbers", "emoji")


@dataclass(frozen=True, repr=False, eq=False)
class Options:
    """What the rules are built from. `Analyzer` documents each."""

    lang: str | None = None
    _: KW_ONLY
    words: tuple[int, int] | None = (1, 1)
    chars: tuple[int, int] | None = None
    lowercase: bool = True
    strip_accents: bool = False
    unify: bool = True
    compounds: Literal["keep", "split", "both"] = "keep"
    min_length: int = 1
    html: bool | str = False
    urls: Treatment = "keep"
    mentions: Treatment = "keep"
    hashtags: Treatment = "keep"
    numbers: Treatment = "keep"
    emoji: Treatment = "keep"
    punctuation: Literal["keep", "drop"] = "drop"
    stop_words: bool | Iterable[str] = False
    extra_stop_words: Iterable[str] = ()
    spelling: bool = False
    reduce: str | Callable[[str], str] | None = None
    segment: bool = False
    tokenizer: Callable[[str], Iterable[str]] | None = None
    recipe: Literal["evomsa", "b4msa"] | None = None

    def __post_init__(self) -> None:
        vars(self).update(self._checked_options())
        self._check_combination()

    @property
    def options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self)}

    @property
    def changed_options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {name: value for name, value in self.options.items() if value != getattr(Options, name)}

    @cached_property
    def stop_list(self) -> tuple[str, ...]:
        """The words that are removed."""
        words = stop_list(self.lang) if self.stop_words is True else self.stop_words or ()
        return tuple(sorted({*words, *self.extra_stop_words}))

    def _checked_options(self) -> dict[str, Any]:
        for name in KIND_OPTIONS:
            check_choice(name, getattr(self, name), ("keep", "drop", "group"))
        check_choice("punctuation", self.punctuation, ("keep", "drop"))
        check_choice("compounds", self.compounds, ("keep", "split", "both"))
        check_choice("recipe", self.recipe, (None, "evomsa", "b4msa"))
        if not callable(self.reduce):
            check_choice("reduce", self.reduce, (None, *REDUCERS))
        if not (self.tokenizer is None or callable(self.tokenizer)):
            raise OptionTypeError(
                Option("tokenizer"), f" must be a function from a text to its tokens; got {self.tokenizer!r}."
            )
        flags = ("lowercase", "strip_accents", "unify", "spelling", "segment")
        return {name: check_flag(name, getattr(self, name)) for name in flags} | {
            "lang": None if self.lang is None else check_language(self.lang),
            "words": _checked_span("words", self.words),
            "chars": _checked_span("chars", self.chars),
            "min_length": check_whole("min_length", self.min_length),
            "html": self.html if isinstance(self.html, str) and self.html else check_flag("html", self.html),
            "stop_words": _checked_stop_words(self.stop_words),
            "extra_stop_words": _word_set(
                "extra_stop_words", () if self.extra_stop_words is None else self.extra_stop_words
            ),
        }

    def _check_combination(self) -> None:
        if self.words is None and self.chars is None:
            raise OptionError(
                Option("words"),
                " and ",
                Option("chars"),
                " are both off, so there would be no terms. Set one of them.",
            )
        if self.segment and self.tokenizer:
            raise OptionError(
                Option("segment"),
                " and ",
                Option("tokenizer"),
                " both split the text into words. Choose one of them.",
            )
        if self.recipe and (
            ignored := [name for name in self.changed_options if name not in ("lang", "recipe")]
        ):
            listed = [piece for name in ignored for piece in (", ", Option(name))][1:]
            raise OptionError(
                Option("recipe", self.recipe), " has its own rules, and would ignore ", *listed, "."
            )


def _checked_span(name: str, span: Any) -> tuple[int, int] | None:
    if span is None:
        return None
    if not isinstance(span, tuple | list) or len(span) != 2:
        raise OptionTypeError(
            Option(name), f" must be the smallest and largest n-gram, such as (1, 2), or None; got {span!r}."
        )
    low, high = (check_whole(name, size) for size in span)
    if low > high:
        raise OptionError(Option(name), f" must have the smaller size first; got {span!r}.")
    if high > LONGEST_GRAM:
        raise OptionError(Option(name, span), f" is too long: the limit for an n-gram is {LONGEST_GRAM}.")
    return low, high


def _checked_stop_words(stop_words: Any) -> bool | tuple[str, ...]:
    if stop_words is None or isinstance(stop_words, bool | np.bool_):
        return bool(stop_words)
    if isinstance(stop_words, str):
        raise OptionTypeError(
            Option("stop_words"),
            f" must be True or a list of words; got {stop_words!r}. "
            'For a language\'s list, write Analyzer("en", stop_words=True).',
        )
    return _word_set("stop_words", stop_words)


def _word_set(name: str, words: Any) -> tuple[str, ...]:
    return tuple(sorted({word.strip() for word in check_words(name, words)}))
