"""The one object that says what a term is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from termspace.counts.counting import KEPT_BYTES, count_all, take_idle
from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.engine.scan.forms import Batch
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.checks import check_words
from termspace.support.errors import Option, OptionError
from termspace.text.inputs import Texts, batches, is_missing
from termspace.text.languages.reducers import reducer_versions
from termspace.text.languages.spelling import speller_versions
from termspace.text.options import Options
from termspace.text.recipes import build_recipe
from termspace.text.scanner import Recipe, Scanner
from termspace.text.spans import find_spans
from termspace.text.tokens import Tokens, read_tokens, stream_tokens

#: The options that give the terms of release 0.1.0, whose files have neither.
_FIRST_RULES = {"compounds": "split", "unify": False}


@dataclass(frozen=True, repr=False, eq=False)
class Analyzer(Options):
    """Turns a text into terms. Its options are fixed once it is made; `replace` makes a changed copy.

    The rules run in this order: HTML, splitting, normalising and case, spelling, stop words, stems or lemmas,
    accents, `min_length`, n-grams.

    Parameters
    ----------
    lang : str, optional
        An ISO 639-1 code. It chooses the stop list, stemmer, lemmas, and the rules of case and accents.
    words, chars : (int, int) or None, default (1, 1) and None
        The smallest and largest n-gram of words and of characters.
    lowercase : bool, default True
        Count "Sol" as "sol".
    strip_accents : bool, default False
        Count "café" as "cafe".
    unify : bool, default True
        Give one spelling to variants that readers take for the same, and read entities and `<br>` in plain
        text. With `strip_accents`, also count ł as l, ß as ss, ё as е, and the like.
    compounds : {"keep", "split", "both"}, default "keep"
        "keep" leaves whole what splitting would destroy: "c++", "wi-fi", "u.s.a", "niñ@s", "10:30", ":)".
        "split" cuts at every symbol. "both", which is for search, adds the joined form and the parts.
    min_length : int, default 1
        The fewest characters in a word or number.
    html : bool or str, default False
        True reads only the visible text; a CSS selector, only that of the matching elements.
    urls, mentions, hashtags, numbers, emoji : {"keep", "drop", "group"}, default "keep"
        "group" makes all of a kind one placeholder, such as `<url>`.
    punctuation : {"drop", "keep"}, default "drop"
        "keep" makes each mark a term.
    stop_words : bool or list of str, default False
        The words to remove. True is the list of `lang`.
    extra_stop_words : list of str, optional
        Words to remove besides `stop_words`.
    spelling : bool, default False
        Mend typos.
    reduce : {"stem", "lemma", "porter", "lancaster"} or callable, optional
        Join the forms of a word. "stem" is Snowball's; a function goes from a word to a word.
    segment : bool, default False
        Find dictionary words in Chinese, Japanese, Thai and other scripts without spaces.
    tokenizer : callable, optional
        A function from a text to its tokens, in place of the splitting.
    recipe : {"evomsa", "b4msa"}, optional
        "evomsa" is that system's own rules, in place of all the others. "b4msa" is the same, but a run of
        spaces counts as one, as in the models that EvoMSA publishes.

    Attributes
    ----------
    stop_list : tuple of str
        All the words that are removed.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.Analyzer()("The Wi-Fi died at 10:30 :(")
    ['the', 'wi-fi', 'died', 'at', '10:30', ':(']
    >>> analyzer = ts.Analyzer("en", words=(1, 2), stop_words=True, reduce="stem")
    >>> analyzer("The dogs barked")
    ['dog', 'bark', 'dog bark']
    >>> analyzer.count(["Dogs bark", "A dog"]).matrix.toarray().tolist()
    [[1, 1, 1], [0, 1, 0]]
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.rules  # A missing extra or an unknown language shows now, not at the first text.

    @classmethod
    def evomsa(cls, lang: str) -> Self:
        """The terms of EvoMSA's pretrained bag of words."""
        return cls(lang, recipe="evomsa")

    def __call__(self, text: str) -> list[str]:
        """The terms of one text, repeats included."""
        _check_one(text)
        scanner = take_idle(self._idle) or self.rules.new_scanner(None, StemLookup(Lexicon(), learns=False))
        ids = scanner.scan(next(self.batches([text]))).ids
        terms = scanner.table.strings()[ids[ids >= 0]].to_list()
        if scanner.nbytes < KEPT_BYTES:
            self._idle.append(scanner)
        return terms

    def spans(self, text: str) -> list[tuple[str, int, int]]:
        """The terms that a call gives, each with where it stands: `text[start:end]` is what was written.

        An n-gram runs from its first word to its last, and one of characters covers the words that it touches.

        Examples
        --------
        >>> import termspace as ts
        >>> ts.Analyzer("en", stop_words=True, reduce="stem").spans("The CATS &amp; dogs")
        [('cat', 4, 8), ('dog', 15, 19)]
        """
        _check_one(text)
        self._check_word_order("cannot say where they stand.")
        return find_spans(self.rules, text, is_html=bool(self.html)) if isinstance(text, str) else []

    def count(self, texts: Texts, *, n_jobs: int | None = None) -> Counts:
        """Count every term of every text. `Tokens` give the same counts as the texts that they came from."""
        counted = count_all(self.rules, self.batches(texts), n_jobs)
        totals = (
            replace(counted.totals, lexicon=texts.lexicon) if isinstance(texts, Tokens) else counted.totals
        )
        return Counts(self, totals, counted.matrix(None, len(totals), None, n_jobs, last_use=True))

    def tokens(self, texts: Texts, *, keep_texts: bool = True, n_jobs: int | None = None) -> Tokens:
        """The words of every text in order, as ids into one table. `words` and `chars` play no part.

        With `keep_texts` they hold a copy of the texts, which concordances and keyphrases quote.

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
        return read_tokens(self, self.batches(texts), n_jobs, keep_texts=keep_texts)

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
        return stream_tokens(self, self.rules_in_order, self.batches(texts), terms, lexicon, n_jobs)

    def replace(self, **options: Any) -> Self:
        """A copy with some options changed."""
        return replace(self, **options)

    def batches(self, texts: Texts) -> Iterator[Batch]:
        """The texts as a scanner takes them."""
        if isinstance(texts, Tokens):
            self._check_tokens(texts)
            return texts.batches()
        if isinstance(texts, Counts):
            raise TypeError(
                "Counts have lost the order of the words, which this needs. Pass the texts or Tokens."
            )
        return map(self.rules.prepare, batches(texts))

    def _check_word_order(self, otherwise: str) -> None:
        if self.recipe:
            raise OptionError(
                Option("recipe", self.recipe),
                f" makes its terms of the whole text's characters, so it {otherwise}",
            )

    def _check_tokens(self, tokens: Tokens) -> None:
        ours, theirs = self._identity(), tokens.analyzer._identity()
        differing = [n for n, a, b in zip(self.options, ours, theirs, strict=True) if a != b]
        if differing := [name for name in differing if name not in ("words", "chars")]:
            raise ValueError(
                f"These Tokens were made by {tokens.analyzer!r}, and {self!r} differs from it in "
                f"{', '.join(differing)}. Pass the texts, or use the analyzer that made the Tokens."
            )

    @property
    def versions(self) -> dict[str, str]:
        """The versions of the packages whose stems, lemmas or spellings it uses."""
        reducing = reducer_versions(self.reduce, self.lang) if isinstance(self.reduce, str) else {}
        return reducing | (speller_versions() if self.spelling else {})

    @cached_property
    def rules(self) -> Recipe:
        return build_recipe(self)

    @cached_property
    def rules_in_order(self) -> Recipe:
        self._check_word_order("has no Tokens. Pass the texts themselves.")
        return build_recipe(self, in_order=True)

    @cached_property
    def _idle(self) -> list[Scanner]:
        return []

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Analyzer) and self._identity() == other._identity())

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.changed_options.items()}
        for name in ("stop_words", "extra_stop_words"):
            if isinstance(words := getattr(self, name), tuple) and len(words) > 8:
                shown[name] = f"<{len(words)} words>"
        arguments = (text if name == "lang" else f"{name}={text}" for name, text in shown.items())
        return f"Analyzer({', '.join(arguments)})"

    def __getstate__(self) -> dict[str, Any]:
        """The options and the stop list that they stood for. The tables are built again when needed."""
        return self.options | {"stop_list": self.stop_list}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_current(state))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The analyzer of a saved model, with the rules and the stop list that it had then."""
        options = _current(state)
        saved = tuple(options.pop("stop_list"))
        analyzer = cls(**options)
        return (
            analyzer
            if analyzer.stop_list == saved
            else analyzer.replace(stop_words=saved, extra_stop_words=())
        )

    def _identity(self) -> tuple[Any, ...]:
        return tuple((self.options | {"stop_words": self.stop_list, "extra_stop_words": ()}).values())


def _current(state: dict[str, Any]) -> dict[str, Any]:
    return dict(state) if state.get("recipe") else _FIRST_RULES | state


def _check_one(text: Any) -> None:
    if not isinstance(text, str) and not is_missing(text):
        raise TypeError(f"Expected one text, got {type(text).__name__}. For many, use count(texts).")
