"""What is each text about, in its own words?"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from termspace.engine.runtime.threads import map_threads, stream_threads
from termspace.engine.strings import offsets_of
from termspace.engine.strings.characters import lengths
from termspace.engine.strings.table import StringTable
from termspace.explore.inputs import analyzer_for, ids_at
from termspace.explore.word_roles import (
    CONTENT,
    LINK,
    MODIFIER,
    NAME,
    NEGATION,
    OUTSIDE,
    in_context,
    languages_of,
    roles_of,
)
from termspace.support.arrays import Array, Bytes, Doubles, Flags, Ids, Int64s
from termspace.support.checks import check_whole
from termspace.support.errors import OptionError
from termspace.support.progress import report_progress
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Batches, Texts
from termspace.text.languages.detect import detect_language
from termspace.text.matching import each_word, with_all_words
from termspace.text.normalizing import normalizer
from termspace.text.quoting import locate, on_one_line
from termspace.text.tokens import Tokens

LONGEST = 4
# These were chosen on the training split of Inspec.
_LONE_WORD, _REPEATS, _OPENING_WORDS, _LONG_WORD = 0.6, 0.3, 15, 10
#: The weight of a piece of a run that was too long to be a phrase.
_FRAGMENT = 0.5
#: With this share of characters that no space divides, the texts need a segmenter.
_UNSPACED_SHARE = 0.02
#: Function words alone do not tell the language of fewer words.
_FEW_WORDS = 200


class _Words(NamedTuple):
    """For each word of a table, and at the end, for each mark."""

    roles: Bytes
    #: Words with the same term count as one.
    terms: Ids
    weights: Doubles


def keyphrases(
    texts: Texts | Tokens, n: int = 10, *, analyzer: Analyzer | str | None = None, n_jobs: int | None = None
) -> pd.DataFrame:
    """Find the phrases that say what each text is about, as they were written.

    A candidate is a run of up to four words that no punctuation, function word or evident verb divides. It scores
    higher if its words are long, frequent in its text and rare in the others, and if it comes early or is
    repeated. It needs no training, and works on a single text.

    Parameters
    ----------
    texts : list, column, Corpus or Tokens
        Chinese, Japanese and Thai need the `segment` extra.
    n : int, default 10
        The most phrases for each text.
    analyzer : Analyzer or str, optional
        A language code; by default the language is detected. Phrases with the same stems are then one. Under an
        `Analyzer`, those with the same terms are, and no phrase holds one of its stop words.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    pandas.DataFrame
        Text by text, best first: the text's `id`, a `phrase` as it first occurs, and its `score`, which is 1 for
        the text's best. An id is that of a Corpus, the label in a pandas index, or else the position.

    Examples
    --------
    >>> import termspace as ts
    >>> text = "Solar panels are cheap, and most of the cost of a solar panel is now in the installation."
    >>> ts.explore.keyphrases([text], n=2).phrase.tolist()
    ['Solar panels', 'installation']
    """
    n = check_whole("n", n)
    rules = analyzer_for(analyzer, texts)
    tokens = _read(texts, rules, n_jobs)
    words = _describe_words(tokens, rules, stems=not isinstance(analyzer, Analyzer), n_jobs=n_jobs)
    rows, scores, phrases, done = [np.zeros(0, np.int64)], [np.zeros(0)], list[str](), 0
    parts = stream_threads(lambda part: (len(part), _best(part, words, n)), tokens.parts(), n_jobs)
    for size, (their_rows, their_phrases, their_scores) in parts:
        rows.append(their_rows + done)
        phrases += their_phrases
        scores.append(their_scores)
        done += size
        report_progress(f"Choosing keyphrases: {done:,} texts")
    ids = ids_at(texts, np.concatenate(rows))
    return pd.DataFrame({"id": ids, "phrase": pd.Series(phrases, dtype=str), "score": np.concatenate(scores)})


def _read(texts: Texts | Tokens, analyzer: Analyzer, n_jobs: int | None) -> Tokens:
    """Every word in its own case, which tells names; and whole words where a script has no spaces."""
    reader = with_all_words(analyzer).replace(lowercase=False, strip_accents=False)
    reader = reader.replace(compounds="keep") if reader.compounds == "both" else reader
    if isinstance(texts, Tokens):
        tokens = analyzer.tokens(texts).read_again(reader, n_jobs)
    else:
        tokens = reader.tokens(texts, n_jobs=n_jobs)
    if np.count_nonzero(tokens.ids == Tokens.GLUE) <= _UNSPACED_SHARE * len(tokens.ids):
        return tokens
    return reader.replace(html=False, segment=True).tokens(_originals(tokens), n_jobs=n_jobs)


def _originals(tokens: Tokens) -> Texts:
    texts = tokens.require_originals().texts()
    return Batches(texts[first : first + 1000] for first in range(0, len(texts), 1000))


def _describe_words(tokens: Tokens, analyzer: Analyzer, *, stems: bool, n_jobs: int | None) -> _Words:
    def count(part: Tokens) -> Int64s:
        """Each word's occurrences, and those that open no sentence."""
        ids = part.ids
        inside = (ids >= 0) & (np.roll(ids, 1) >= 0)
        inside[part.offsets[part.offsets < len(ids)]] = False
        return np.array([np.bincount(ids[chosen], minlength=size) for chosen in (ids >= 0, inside)])

    size, written = len(tokens.strings), tokens.strings
    counts, inside = sum(stream_threads(count, tokens.parts(), n_jobs), np.zeros((2, size), np.int64))
    lowered = normalizer(analyzer.lang, True, analyzer.unify)(written)
    languages = languages_of(lowered, counts, analyzer.lang)
    if not analyzer.lang and size and (not languages or counts.sum() < _FEW_WORDS):
        languages = languages_of(lowered, counts, detect_language(_originals(tokens)))
    if stems and not analyzer.reduce:
        with suppress(OptionError):  # The language has no stemmer.
            analyzer = analyzer.replace(lang=analyzer.lang or next(iter(languages), None), reduce="stem")
    terms, table = each_word(written, analyzer), StringTable()
    numbers, lower_words = table.intern(terms), lowered.to_list()
    is_capitalized = np.array(list(map(str.__ne__, tokens.terms, lower_words)), np.bool_)
    # In a title every word has a capital, so a name is a word that never lacks one.
    is_ever_lower = StringTable.of(written).find(lowered) >= 0
    roles = roles_of(lower_words, is_capitalized & ~is_ever_lower & (inside > 0), languages)
    roles[(terms.starts == terms.ends) & np.isin(roles, [CONTENT, NAME, MODIFIER, NEGATION])] = OUTSIDE

    def terms_in_texts(part: Tokens) -> Int64s:
        at = np.flatnonzero(part.ids >= 0)
        pairs = np.sort(_rows_of(part)[at] * size + numbers[part.ids[at]])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size, minlength=size)

    df = sum(map_threads(terms_in_texts, tokens.parts(), n_jobs) if size else [], np.zeros(size, np.int64))
    weights = np.log((len(tokens) + 1) / df[numbers]) * np.minimum(lengths(written), _LONG_WORD)
    weights[~np.isin(roles, [CONTENT, NAME, MODIFIER])] = 0
    return _Words(*(np.pad(column, (0, -Tokens.GLUE)) for column in (roles, numbers, weights)))


def _best(tokens: Tokens, words: _Words, n: int) -> tuple[Int64s, list[str], Doubles]:
    """The text, the spelling and the score of each text's best phrases."""
    roles, terms, weights = words.roles[tokens.ids], words.terms[tokens.ids], words.weights[tokens.ids]
    rows = _rows_of(tokens)
    starts, stops, is_whole = _candidates(roles, np.diff(rows, prepend=-1) > 0)
    counted = np.flatnonzero(weights)
    _, which, tf = np.unique(rows[counted] << 32 | terms[counted], return_inverse=True, return_counts=True)
    weights[counted] = np.sqrt(weights[counted] * tf[which])

    keys = _keys(terms, rows[starts], starts, stops)
    keys, firsts, repeats = np.unique(keys, return_index=True, return_counts=True)
    starts, stops, rows = starts[firsts], stops[firsts], rows[starts[firsts]]
    places = starts + np.arange(LONGEST)[:, None]
    held = weights.take(places, mode="clip") * (places < stops)
    sizes = np.count_nonzero(held, axis=0)
    earliness = 1 + 1 / (1 + (starts - tokens.offsets[rows]) / _OPENING_WORDS)
    scores = held.sum(axis=0) / np.sqrt(sizes) * repeats**_REPEATS * earliness
    scores *= np.where(sizes == 1, _LONE_WORD, 1) * np.where(is_whole[firsts], 1, _FRAGMENT)

    order = np.lexsort((starts, -scores, rows))
    order = order[~_repeats_a_better(terms, rows[order], starts[order], stops[order], keys[order])]
    leaders = offsets_of(np.bincount(rows[order]))[rows[order]]
    kept = np.arange(len(order)) - leaders < min(n, len(order))
    best, leaders = order[kept], order[leaders[kept]]
    phrases = on_one_line(locate(tokens, starts[best], stops[best] - 1, 1)).to_list()
    return rows[best], phrases, scores[best] / scores[leaders]


def _repeats_a_better(terms: Ids, rows: Int64s, starts: Int64s, stops: Int64s, keys: Array) -> Flags:
    """Of phrases in the order of their scores: which are only a part of an earlier one."""
    skips, sizes = np.array(
        [(skip, size) for size in range(1, LONGEST) for skip in range(LONGEST - size + 1)]
    ).T
    room = (stops - starts)[:, None]
    wholes, kinds = np.nonzero((skips + sizes <= room) & (sizes < room))
    part_starts = starts[wholes] + skips[kinds]
    parts = pd.Index(keys).get_indexer(
        pd.Index(_keys(terms, rows[wholes], part_starts, part_starts + sizes[kinds]))
    )
    repeats = np.zeros(len(keys), np.bool_)
    repeats[parts[parts > wholes]] = True
    return repeats


def _candidates(roles: Bytes, opens_text: Flags) -> tuple[Int64s, Int64s, Flags]:
    """Where each starts and stops, and whether it is a whole run."""
    roles = in_context(roles, opens_text)
    may_end = (roles == CONTENT) | (roles == NAME)
    is_word = may_end | (roles == MODIFIER)
    leads_on = np.roll(is_word & ~opens_text, -1)
    links = (roles == LINK) & leads_on & np.roll(may_end, 1) & ~opens_text
    negates = (roles == NEGATION) & leads_on
    member = is_word | links | negates
    opens = opens_text | negates | np.roll(roles == NAME, 1) & (roles != NAME) & ~links
    # A run that is too long is cut at its links, and failing that, into pairs of words.
    starts, stops = _runs(member, opens)
    member &= ~(links & _within(starts, stops, stops - starts > LONGEST, len(roles)))
    starts, stops = _runs(member, opens)
    last_content = np.maximum.accumulate(np.where(may_end, np.arange(len(roles)), -1))
    stops = np.maximum(last_content[stops - 1] + 1, starts)
    is_whole = stops - starts <= LONGEST
    pieces = np.where(is_whole, stops > starts, (stops - starts) // 2)
    runs = np.arange(len(starts)).repeat(pieces)
    from_end = offsets_of(pieces)[1:][runs] - 1 - np.arange(len(runs))
    stops = stops[runs] - 2 * from_end
    return np.where(from_end == pieces[runs] - 1, starts[runs], stops - 2), stops, is_whole[runs]


def _runs(member: Flags, opens: Flags) -> tuple[Int64s, Int64s]:
    continues = member & np.roll(member, 1) & ~opens
    return np.flatnonzero(member & ~continues), np.flatnonzero(member & ~np.roll(continues, -1)) + 1


def _within(starts: Int64s, stops: Int64s, chosen: Flags, size: int) -> Flags:
    edges = np.bincount(starts[chosen], minlength=size + 1) - np.bincount(stops[chosen], minlength=size + 1)
    return edges.cumsum()[:size] > 0


def _rows_of(tokens: Tokens) -> Int64s:
    return np.arange(len(tokens)).repeat(np.diff(tokens.offsets))


def _keys(terms: Ids, rows: Int64s, starts: Int64s, stops: Int64s) -> Array:
    """A 64-bit hash of each phrase's text and terms."""
    keys = rows.astype(np.uint64)
    for step in range(LONGEST):
        keys = (keys + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        term = (terms.take(starts + step, mode="clip") + 1) * (starts + step < stops)
        keys = (keys ^ keys >> np.uint64(29)) + term.astype(np.uint64)
    return keys
