"""Checking that an analyzer can produce the entries of a user's vocabulary."""

import re
from bisect import bisect_left

import numpy as np

from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.errors import Option, OptionError
from termspace.text.analyzer import Analyzer
from termspace.text.languages.codes import filed_under
from termspace.text.languages.lemmas import lemma_languages, lemma_table
from termspace.text.normalizing import accent_stripper, normalizer

Advice = list[str | Option]

_CHARACTERS = "q:"
#: A text that gives each placeholder.
_EXAMPLES = {"<url>": "http://a.b/", "<mention>": "@a", "<hashtag>": "#a", "<number>": "1", "<emoji>": "😀"}
_PLACEHOLDER = re.compile("|".join(_EXAMPLES))
#: The stems of odd words look like mistakes. In a vocabulary that was learned, they are under this share.
_ODD_STEMS = 0.01


def check_entries(analyzer: Analyzer, unseen: list[str], size: int) -> None:
    """Refuse a vocabulary of `size` entries if one that was `unseen` in the texts could never occur in any."""
    if not unseen or callable(analyzer.reduce):
        return
    # Stems and corrections are not their own terms, and "te" is one although only "té" is no stop word.
    changes_words = analyzer.reduce or analyzer.strip_accents
    plain = analyzer if analyzer.recipe else analyzer.replace(
        html=False, reduce=None, spelling=False, segment=False, tokenizer=None, chars=None,
        words=analyzer.words or (1, 1),
        **({"stop_words": False, "extra_stop_words": ()} if changes_words else {}),
    )  # fmt: skip
    doubtful = unseen if not analyzer.words else _not_their_own_terms(plain, unseen)
    wrong = [entry for entry in doubtful if not _is_possible(entry, analyzer, plain)]
    if analyzer.reduce and all(map(_may_be_a_stem, wrong)):
        tolerated = _ODD_STEMS * size
        wrong += _unreduced(analyzer, unseen, tolerated - len(wrong))
        wrong = wrong if len(wrong) > tolerated else []
    if wrong:
        others = f" Of {len(wrong):,} such entries, the next is {wrong[1]!r}." if len(wrong) > 1 else ""
        raise OptionError(
            Option("vocabulary"),
            f" holds {wrong[0]!r}, which {analyzer!r} never produces, so it would always count zero. ",
            *_advice(wrong[0], analyzer),
            others,
        )


def _not_their_own_terms(analyzer: Analyzer, entries: list[str]) -> list[str]:
    counts = analyzer.count(entries)
    columns = StringTable.of(counts.totals.terms).find(Strings.of(entries))
    rows = np.arange(len(entries)).repeat(np.diff(counts.matrix.indptr))
    own = np.zeros(len(entries), np.bool_)
    own[rows[counts.matrix.indices == columns[rows]]] = True
    return [entries[row] for row in np.flatnonzero(~own)]


def _is_possible(entry: str, analyzer: Analyzer, plain: Analyzer) -> bool:
    """For the terms that take some context, or that are not written as they are named."""
    rules = analyzer.rules
    if entry.startswith(_CHARACTERS) and len(entry) - len(_CHARACTERS) in rules.chars:
        return entry == entry.lower() or not analyzer.lowercase
    if analyzer.recipe or not analyzer.words:
        return entry in analyzer(entry.replace("~", " ")) if analyzer.recipe else False
    text = _PLACEHOLDER.sub(lambda match: _EXAMPLES[match[0]], entry)
    if analyzer.tokenizer or (analyzer.segment and not entry.isascii()):  # Any piece may be a word.
        fits = bool(analyzer.tokenizer) or entry.count(" ") + 1 < rules.words.stop
        return fits and not entry.endswith("*") and (entry == entry.lower() or not analyzer.lowercase)
    # Word by word, since in a text each may have stood elsewhere: "l' amour" was "l'amour".
    words = entry.split(" ")
    single = plain.replace(words=(1, 1))
    fits = len(words) in rules.words or (len(words) < rules.words.stop and not entry.isascii())
    return entry in plain(text) or (
        fits
        and (len(words) > 1 or "'" in entry)
        and all(
            word in single(f"{written} {written}a a{written}") or word in plain(written)
            for word, written in zip(words, text.split(" "), strict=True)
        )
    )


def _may_be_a_stem(entry: str) -> bool:
    return entry == entry.lower() and not re.search(r"[*\s]", entry)


def _unreduced(analyzer: Analyzer, entries: list[str], tolerated: float) -> list[str]:
    """The real words that become another term, and that no real word becomes; or none if they must be few."""
    single = analyzer.replace(words=(1, 1), chars=None, html=False, segment=False, tokenizer=None)
    changed = _not_their_own_terms(single, [entry for entry in entries if entry.isalpha()])
    code = filed_under(analyzer.lang or "en", lemma_languages()) if len(changed) > max(tolerated, 0) else None
    if code is None:
        return []
    dictionary = lemma_table(code)
    changed = [word for word in changed if word in dictionary]
    # Stems lose accents, so the forms that may have one are sought without theirs.
    forms = list(dictionary) if changed else []
    keys = accent_stripper(None)(normalizer(None, True)(Strings.of(forms + changed))).to_list()
    ordered = sorted(zip(keys, forms, strict=False))
    kin = {
        form
        for start in {key[: max(2, len(key) - 1)] for key in keys[len(forms) :]}
        for _, form in ordered[bisect_left(ordered, (start,)) : bisect_left(ordered, (start + "\uffff",))]
    }
    produced = set(single.count(sorted(kin | set(map(dictionary.__getitem__, kin)))).terms)
    return [word for word in changed if word not in produced]


def _advice(entry: str, analyzer: Analyzer) -> Advice:
    if "*" in entry:
        return ["A vocabulary takes no wildcards: list each word, or count them with termspace.Dictionary."]
    if entry in _EXAMPLES and not analyzer.recipe:
        return ["Give the analyzer ", Option(entry.strip("<>") + "s" * (entry != "<emoji>"), "group"), "."]
    if analyzer.recipe:
        return ["Call the analyzer on it to see its terms."]
    if entry.startswith(_CHARACTERS):
        size = len(entry) - len(_CHARACTERS)
        if size in analyzer.rules.chars:
            return [f"Write {entry.lower()!r}."]
        return ["Give the analyzer ", Option("chars", (size, size)), "."]
    reader = analyzer.replace(
        html=False, words=(1, 1), chars=None, compounds=analyzer.compounds.replace("both", "keep")
    )
    words = reader.tokens([entry])[0]
    size = len(words)
    whole = reader.replace(words=(size, size))(entry)[-1:] if 0 < size <= 16 else []
    if not whole:
        return ["It removes all or part of that, as a stop word, punctuation or the like. Leave it out."]
    if size in analyzer.rules.words:
        return [f"Write {whole[0]!r}."]
    low, high = analyzer.words or (size, size)
    write = "Give" if whole[0] == entry else f"Write {whole[0]!r}, and give"
    return [f"{write} the analyzer ", Option("words", (min(low, size), max(high, size))), "."]
