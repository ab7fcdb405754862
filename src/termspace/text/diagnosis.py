"""Saying why some texts have no terms."""

from collections.abc import Iterator

from termspace.engine.strings import Strings
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import BATCH_BYTES

_REMOVING_OPTIONS = (
    "words", "chars", "min_length", "stop_words", "reduce", "strip_accents",
    "numbers", "urls", "mentions", "hashtags", "extra_stop_words", "emoji", "tokenizer", "html",
)  # fmt: skip


class Sample:
    """Keeps the first texts that pass by, because a generator cannot be read again."""

    def __init__(self) -> None:
        self._kept: list[Strings] = []
        self._size = 0
        self._watched = False

    def watch(self, batches: Iterator[Strings]) -> Iterator[Strings]:
        self._watched = True
        for texts in batches:
            if self._size < BATCH_BYTES and (size := texts.size):
                self._kept.append(texts)
                self._size += size
            yield texts

    def texts(self) -> list[str] | None:
        """Those that are not blank; None if the texts were counted elsewhere."""
        kept = [text for texts in self._kept for text in texts.to_list() if text.strip()]
        return kept if self._watched else None


def no_terms_error(analyzer: Analyzer, n_texts: int, sample: list[str] | None) -> ValueError:
    """Name the option that removed the terms: undo one after another until some appear in the `sample`."""
    if not n_texts:
        return ValueError(
            "There are no texts to fit on. Check that the file has rows below its header, "
            "or that the generator was not used up."
        )
    if sample is None:
        return ValueError(f"No terms are left: {analyzer!r} counted none in these {n_texts:,} texts.")
    if not sample:
        return ValueError(f"No terms are left: all {n_texts:,} texts are empty or missing.")
    changed = [name for name in _REMOVING_OPTIONS if name in analyzer.changed_options]
    trials = [[name] for name in changed] + [changed[: n + 1] for n in range(1, len(changed))]
    for names in trials:
        if len(analyzer.replace(**{name: getattr(Analyzer, name) for name in names}).count(sample).totals):
            value = getattr(analyzer, names[-1])
            setting = Option(names[-1], ... if callable(value) or len(repr(value)) > 40 else value)
            return OptionError("No terms are left: ", setting, " removed them all. Change that option.")
    if analyzer.recipe or not len(analyzer.replace(punctuation="keep").count(sample).totals):
        return ValueError(
            f"No terms are left: the texts hold no word or symbol, only the likes of {sample[0][:20]!r}."
        )
    return OptionError(
        f"No terms are left: the texts hold only punctuation and symbols, such as {sample[0][:20]!r}, "
        "and those are dropped. To count them, give ",
        Option("punctuation", "keep"),
        ".",
    )
