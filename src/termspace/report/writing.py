"""From texts to the file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from termspace import Analyzer, Corpus, detect_language
from termspace.engine.runtime.threads import background
from termspace.files.dates import Period
from termspace.files.writing import check_output, write_bytes
from termspace.report import columns, findings
from termspace.report.page import render
from termspace.report.payload import pack, split_whole
from termspace.report.source import read_source
from termspace.report.study import Study
from termspace.report.terms import Questions, report_analyzer
from termspace.report.topics import MOST_TOPICS, find_topics
from termspace.report.trends import find_trends
from termspace.report.wording import LANGUAGES, Wording
from termspace.support.checks import check_choice, check_flag, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.progress import report_progress

_TOP_TERMS = 20
#: Nothing is on the disk before this step.
LAST_STEP = "Writing the page"


@dataclass(frozen=True)
class Summary:
    """What a report was about. `write_report` returns it.

    Attributes
    ----------
    n_texts, n_blank : int
        The texts that were read, and how many of them were blank.
    lang : str or None
        The code of their language, if it was given or is clear.
    lang_detected : bool
        Whether it was detected, and not given.
    n_labels, n_topics : int
        The distinct labels, and the topics on the page.
    n_sampled : int
        The texts that were analysed: all that are not blank, or a sample of a very large corpus.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import termspace as ts
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "report.html")
    ...     summary = ts.report.write_report(["Fresh bread", ""], path, lang="en")
    >>> summary.n_texts, summary.n_blank, summary.n_sampled
    (2, 1, 1)
    """

    n_texts: int
    n_blank: int
    lang: str | None
    lang_detected: bool
    n_labels: int
    n_topics: int
    n_sampled: int


def write_report(
    texts: Iterable[Any],
    path: str | PathLike[str],
    *,
    labels: Iterable[Any] | None = None,
    ids: Iterable[Any] | None = None,
    dates: Iterable[Any] | str | None = None,
    period: Period | None = None,
    weights: Iterable[float] | str | None = None,
    title: str | None = None,
    label_name: str | None = None,
    lang: str | None = None,
    page_lang: str | None = None,
    include_texts: bool = True,
    n_topics: int | None = None,
    progress: Callable[[str], object] | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    **analyzer_options: Any,
) -> Summary:
    """Write a web page on the texts' terms, labels, topics, trends and near-duplicates.

    The page asks nothing of the network. By default it holds the texts, so whoever gets it can read them.

    Parameters
    ----------
    texts : list, column or Corpus
        A Corpus brings its labels, ids and name.
    path : str or path
        The file to write. It appears whole or not at all.
    labels, ids : iterable, optional
        One for each text. Some may be missing. Without ids, a Corpus's column that plainly holds some is used.
    dates : iterable or str, optional
        Each text's date, for trends; or the name of a Corpus's column of them.
    period : {"day", "week", "month", "year"}, optional
        How to group the dates. By default it follows their span.
    weights : iterable of float or str, optional
        Survey weights, for every share; or the name of a Corpus's column of them.
    title : str, optional
        The heading. By default, the name of a Corpus's file.
    label_name : str, optional
        The name of the column of labels, to show at the top.
    lang : str, optional
        An ISO 639-1 code. By default the language is detected.
    page_lang : {"en", "es"}, optional
        The language of the page's own words. By default Spanish if the texts are, and otherwise English.
    include_texts : bool, default True
        If False, the page holds no text and no id, and so has no quotations and no search.
    n_topics : int, optional
        Up to 320. By default `explore.topics` chooses.
    progress : callable, optional
        Called with the name of each step as it starts. `show_progress` shows them too.
    random_state : int, default 0
        The seed of the samples, the topics and the map.
    n_jobs : int, optional
        The number of threads. By default, all cores.
    **analyzer_options
        Those of `Analyzer`, laid over those of `explore.top_terms`. A list of `stop_words` is hidden
        besides the function words, and `words=(1, n)` gives phrases of up to n words.

    Returns
    -------
    Summary

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import termspace as ts
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "report.html")
    ...     summary = ts.report.write_report(["Fresh bread", "A long queue"], path, labels=["north", "south"])
    ...     page = path.read_text("utf-8")
    >>> summary.n_labels, "queue" in page
    (2, True)
    """
    corpus = texts if isinstance(texts, Corpus) else None
    check_output(path, [] if corpus is None else [corpus])
    if n_topics is not None and check_whole("n_topics", n_topics) > MOST_TOPICS:
        raise OptionError(f"A report shows at most {MOST_TOPICS} topics. Lower ", Option("n_topics"), ".")
    check_choice("page_lang", page_lang, (None, *LANGUAGES))
    check_flag("include_texts", include_texts)
    rng = np.random.default_rng(check_whole("random_state", random_state, least=0))
    options = {"html": corpus is not None and corpus.is_html} | analyzer_options
    if lang is not None:
        report_analyzer(lang, options)  # Bad options show before the work.

    def announce(step: str) -> None:
        report_progress(step)
        if progress:
            progress(step)

    announce("Reading the texts")
    named = {
        "texts": getattr(corpus, "text_column", None),
        "labels": label_name,
        "dates": dates,
        "weights": weights,
    }
    if corpus is not None:
        labels = corpus.labels if labels is None else labels
        dates, weights = (
            corpus.column(given) if isinstance(given, str) else given for given in (dates, weights)
        )
    source = read_source(texts, options["html"], rng)
    groups, who = columns.label_groups(source, labels), columns.identities(source, corpus, ids)
    days, weight = columns.dates_of(source, dates, period), columns.weights_of(source, weights)

    def study_terms(analyzer: Analyzer) -> tuple[Any, ...]:
        questions = Questions(source.texts, analyzer.lang, options, weight, n_jobs)
        words, phrases = questions.commonest(_TOP_TERMS)
        comparison = findings.compare_labels(source, questions, groups, n_jobs)
        shown = [*words["term"], *phrases["term"], *(comparison.keyness["term"] if comparison else ())]
        terms = questions.count(dict.fromkeys(shown)) if shown else words
        split = split_whole(source, analyzer, terms, n_jobs) if include_texts else None
        return questions, words, phrases, comparison, terms, split

    # The topics take longest, and all else is found meanwhile. A user's own function need not be safe on threads.
    with background(1 if any(map(callable, options.values())) else n_jobs) as start:
        found_map = start(partial(findings.map_texts, source, lang, random_state, n_jobs))
        found_repeats = start(partial(findings.find_repeats, source, lang, n_jobs))
        announce("Counting terms")
        analyzer = report_analyzer(lang or detect_language(source.texts), options)
        code, found_terms = analyzer.lang, start(partial(study_terms, analyzer))
        announce("Finding topics")
        topics = find_topics(
            source, code, options, weight, n_topics, random_state=random_state, n_jobs=n_jobs
        )
        announce("Drawing the map")
        chart = found_map()
        announce("Finding near-duplicates")
        repeats = found_repeats()
        questions, words, phrases, comparison, terms, split = found_terms()
    trends = find_trends(days, weight, questions, words, groups, topics) if days else None

    say = Wording(page_lang or (code if code in LANGUAGES else None) or "en")
    study = Study(
        title=title or (Path(corpus.name).name or corpus.name if corpus is not None else say("title")),
        say=say,
        has_texts=include_texts,
        column_names={kind: name for kind, name in named.items() if isinstance(name, str)},
        lang_detected=lang is None and code is not None,
        hides_function_words=questions.hides_function_words,
        analyzer=analyzer,
        source=source,
        identities=who,
        labels=groups,
        dates=days,
        weights=weight,
        words=words,
        phrases=phrases,
        terms=terms,
        comparison=comparison,
        topics=topics,
        trends=trends,
        map=chart,
        repeats=repeats,
    )
    announce("Packing the texts")
    page = render(study, pack(study, split, n_jobs))
    announce(LAST_STEP)
    write_bytes(path, page.encode())
    return Summary(
        n_texts=source.n_read,
        n_blank=source.n_blank,
        lang=study.lang,
        lang_detected=study.lang_detected,
        n_labels=len(groups.names),
        n_topics=len(topics.table) if topics else 0,
        n_sampled=len(source),
    )
