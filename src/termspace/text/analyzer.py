"""The one object that says what a term is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from termspace.counts.counting import KEPT_BYTES, count_all, take_idle
from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.engine.scan.forms import Batch
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.checks import check_choice, check_flag, check_whole, check_words
from termspace.support.errors import Option, OptionError
from termspace.text.inputs import Texts, batches, is_missing
from termspace.text.languages.codes import check_language
from termspace.text.languages.reducers import REDUCERS, reducer_versions
from termspace.text.languages.spelling import speller_versions
from termspace.text.languages.stop_words import stop_list
from termspace.text.recipes import KIND_OPTIONS, build_recipe
from termspace.text.scanner import Recipe, Scanner
from termspace.text.tokens import Tokens, join_tokens, stream_tokens

LONGEST_GRAM = 16
Treatment = Literal["keep", "drop", "group"]


@dataclass(frozen=True, repr=False, eq=False)
class Analyzer:
    """Turns a text into terms. Its options are fixed once it is made; `replace` makes a changed copy.

    The rules run in this order: HTML, splitting, normalising and case, spelling, stop words, stems or lemmas,
    accents, `min_length`, n-grams.

    Parameters
    ----------
    lang : ISO 639-1 code. It chooses the stop list, stemmer, lemmas, and the rules of case and accents.
    words, chars : the smallest and largest n-gram of words and of characters. Either may be None.
    min_length : the fewest characters in a word or number.
    html : True reads only the visible text; a CSS selector, only that of the matching elements.
    urls, mentions, numbers, emoji : "keep", "drop", or "group" into one placeholder such as `<url>`.
    punctuation : "drop", or "keep" each mark as a term.
    stop_words : True for the list of `lang`, or any words.
    spelling : mend typos.
    reduce : "stem" (Snowball), "porter", "lancaster", "lemma", or a function from word to word.
    segment : find dictionary words in Chinese, Japanese, Thai and other scripts without spaces.
    tokenizer : a function from a text to its tokens, in place of the splitting.
    recipe : "evomsa" for that system's own rules, in place of all the others. "b4msa" is the same, but a run
        of spaces counts as one, as in the models that EvoMSA publishes.
    """

    lang: str | None = None
    _: KW_ONLY
    words: tuple[int, int] | None = (1, 1)
    chars: tuple[int, int] | None = None
    lowercase: bool = True
    strip_accents: bool = False
    min_length: int = 1
    html: bool | str = False
    urls: Treatment = "keep"
    mentions: Treatment = "keep"
    numbers: Treatment = "keep"
    emoji: Treatment = "keep"
    punctuation: Literal["keep", "drop"] = "drop"
    stop_words: bool | Iterable[str] = False
    spelling: bool = False
    reduce: str | Callable[[str], str] | None = None
    segment: bool = False
    tokenizer: Callable[[str], Iterable[str]] | None = None
    recipe: Literal["evomsa", "b4msa"] | None = None

    def __post_init__(self) -> None:
        vars(self).update(self._checked_options())
        self._check_combination()
        _ = self.rules  # A missing extra or an unknown language shows now, not at the first text.

    @classmethod
    def evomsa(cls, lang: str) -> Self:
        """The terms of EvoMSA's pretrained bag of words."""
        return cls(lang, recipe="evomsa")

    def __call__(self, text: str) -> list[str]:
        """The terms of one text, repeats included."""
        if not isinstance(text, str) and not is_missing(text):
            raise TypeError(f"Expected one text, got {type(text).__name__}. For many, use count(texts).")
        scanner = take_idle(self._idle) or self.rules.new_scanner(None, StemLookup(Lexicon(), learns=False))
        ids = scanner.scan(next(self.batches([text]))).ids
        terms = scanner.table.strings()[ids[ids >= 0]].to_list()
        if scanner.nbytes < KEPT_BYTES:
            self._idle.append(scanner)
        return terms

    def count(self, texts: Texts, *, n_jobs: int | None = None) -> Counts:
        """Count every term of every text. `Tokens` give the same counts as the texts that they came from."""
        counted = count_all(self.rules, self.batches(texts), n_jobs)
        totals = (
            replace(counted.totals, lexicon=texts.lexicon) if isinstance(texts, Tokens) else counted.totals
        )
        return Counts(self, totals, counted.matrix(None, len(totals), None, n_jobs, last_use=True))

    def tokens(self, texts: Texts, *, n_jobs: int | None = None) -> Tokens:
        """The words of every text in order, as ids into one table. `words` and `chars` play no part.

        Examples
        --------
        >>> import termspace as ts
        >>> tokens = ts.Analyzer().tokens(["Sol y mar", "Mar, mar"])
        >>> tokens[0], tokens.terms
        (['sol', 'y', 'mar'], ['mar', 'sol', 'y'])
        """
        if isinstance(texts, Tokens):
            self._check_tokens(texts)
            return texts
        return join_tokens(self, self.token_batches(texts, n_jobs=n_jobs), n_jobs)

    def token_batches(
        self,
        texts: Texts,
        terms: Iterable[str] | Strings | StringTable | None = None,
        *,
        lexicon: Lexicon | None = None,
        n_jobs: int | None = None,
    ) -> Iterator[Tokens]:
        """Like `tokens`, but a batch of texts at a time, for a corpus that is larger than memory.

        Parameters
        ----------
        texts : texts in any form, or Tokens
        terms : list of str, optional
            A fixed table of distinct words, in any order. Any other word becomes a `Tokens.GAP`. Without it
            the table grows: words are numbered as they first occur, and each batch has the table so far.
        lexicon : optional
            The stems and spellings that a fitted model remembers, which then take precedence.
        n_jobs : int, optional
            The number of threads, which never changes the result. By default, all cores.

        Examples
        --------
        >>> import termspace as ts
        >>> [batch.ids.tolist() for batch in ts.Analyzer().token_batches(["sol y mar"], ["mar", "sol"])]
        [[1, -1, 0]]
        """
        if not (terms is None or isinstance(terms, StringTable)):
            listed = terms if isinstance(terms, Strings) else Strings.of(check_words("terms", terms))
            terms = StringTable.of(listed)
            if len(terms) < len(listed):
                raise OptionError(Option("terms"), " must not hold a word twice.")
        if isinstance(texts, Tokens):
            lexicon = texts.lexicon
        return stream_tokens(self, self._rules_in_order, self.batches(texts), terms, lexicon, n_jobs)

    def replace(self, **options: Any) -> Self:
        """A copy with some options changed."""
        return replace(self, **options)

    def batches(self, texts: Texts) -> Iterator[Batch]:
        """The texts as a scanner takes them."""
        if isinstance(texts, Tokens):
            self._check_tokens(texts)
            return texts.batches()
        return map(self.rules.prepare, batches(texts))

    def _check_tokens(self, tokens: Tokens) -> None:
        ours, theirs = self._identity(), tokens.analyzer._identity()
        differing = [n for n, a, b in zip(self.options, ours, theirs, strict=True) if a != b]
        if differing := [name for name in differing if name not in ("words", "chars")]:
            raise ValueError(
                f"These Tokens were made by {tokens.analyzer!r}, and {self!r} differs from it in "
                f"{', '.join(differing)}. Pass the texts, or use the analyzer that made the Tokens."
            )

    @property
    def options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self)}

    @property
    def changed_options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {name: value for name, value in self.options.items() if value != getattr(Analyzer, name)}

    @cached_property
    def stop_list(self) -> tuple[str, ...]:
        """The words that are removed."""
        words = stop_list(self.lang) if self.stop_words is True else self.stop_words or ()
        return tuple(sorted(words))

    @property
    def versions(self) -> dict[str, str]:
        """The versions of the packages whose stems, lemmas or spellings it uses."""
        reducing = reducer_versions(self.reduce, self.lang) if isinstance(self.reduce, str) else {}
        return reducing | (speller_versions() if self.spelling else {})

    @cached_property
    def rules(self) -> Recipe:
        return build_recipe(self)

    @cached_property
    def _rules_in_order(self) -> Recipe:
        if self.recipe:
            raise OptionError(
                Option("recipe", self.recipe),
                " takes its terms from the characters of the whole text, so it has no Tokens. "
                "Pass the texts themselves, or use an analyzer without a recipe.",
            )
        return build_recipe(self, in_order=True)

    @cached_property
    def _idle(self) -> list[Scanner]:
        return []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analyzer) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.changed_options.items()}
        if len(self.stop_list) > 8 and self.stop_words is not True:
            shown["stop_words"] = f"<{len(self.stop_list)} words>"
        arguments = (text if name == "lang" else f"{name}={text}" for name, text in shown.items())
        return f"Analyzer({', '.join(arguments)})"

    def __getstate__(self) -> dict[str, Any]:
        """The options and the stop list that they stood for. The tables are built again when needed."""
        return self.options | {"stop_list": self.stop_list}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The analyzer of a saved model, with the stop list that it had then."""
        options = dict(state)
        saved_list = tuple(options.pop("stop_list"))
        analyzer = cls(**options)
        return analyzer if analyzer.stop_list == saved_list else analyzer.replace(stop_words=saved_list)

    def _identity(self) -> tuple[Any, ...]:
        return tuple((self.options | {"stop_words": self.stop_list}).values())

    def _checked_options(self) -> dict[str, Any]:
        for name in KIND_OPTIONS:
            check_choice(name, getattr(self, name), ("keep", "drop", "group"))
        check_choice("punctuation", self.punctuation, ("keep", "drop"))
        check_choice("recipe", self.recipe, (None, "evomsa", "b4msa"))
        if not callable(self.reduce):
            check_choice("reduce", self.reduce, (None, *REDUCERS))
        if not (self.tokenizer is None or callable(self.tokenizer)):
            raise TypeError(
                f"tokenizer must be a function from a text to its tokens; got {self.tokenizer!r}."
            )
        flags = ("lowercase", "strip_accents", "spelling", "segment")
        return {name: check_flag(name, getattr(self, name)) for name in flags} | {
            "lang": None if self.lang is None else check_language(self.lang),
            "words": _checked_span("words", self.words),
            "chars": _checked_span("chars", self.chars),
            "min_length": check_whole("min_length", self.min_length),
            "html": self.html if isinstance(self.html, str) and self.html else check_flag("html", self.html),
            "stop_words": _checked_stop_words(self.stop_words),
        }

    def _check_combination(self) -> None:
        if self.words is None and self.chars is None:
            raise ValueError("words and chars are both None, so there would be no terms. Set one of them.")
        if self.segment and self.tokenizer:
            raise ValueError("segment and tokenizer both split the text into words. Choose one of them.")
        if self.recipe and (
            ignored := [name for name in self.changed_options if name not in ("lang", "recipe")]
        ):
            raise ValueError(
                f"recipe={self.recipe!r} has its own rules, and would ignore {', '.join(ignored)}."
            )


def _checked_span(name: str, span: Any) -> tuple[int, int] | None:
    if span is None:
        return None
    if not isinstance(span, tuple | list) or len(span) != 2:
        raise TypeError(
            f"{name} must be the smallest and largest n-gram, such as (1, 2), or None; got {span!r}."
        )
    low, high = (check_whole(f"Each size in {name}", size) for size in span)
    if low > high:
        raise ValueError(f"{name} must have the smaller size first; got {span!r}.")
    if high > LONGEST_GRAM:
        raise ValueError(f"{name}={span!r} is too long: the limit for an n-gram is {LONGEST_GRAM}.")
    return low, high


def _checked_stop_words(stop_words: Any) -> bool | tuple[str, ...]:
    if stop_words is None or isinstance(stop_words, bool | np.bool_):
        return bool(stop_words)
    if isinstance(stop_words, str):
        raise TypeError(
            f"stop_words must be True or a list of words; got {stop_words!r}. "
            'For a language\'s list, write Analyzer("en", stop_words=True).'
        )
    return tuple(sorted({word.strip() for word in check_words("stop_words", stop_words)}))
