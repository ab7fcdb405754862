"""From texts to the file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from termspace import Corpus, detect_language
from termspace.files.writing import check_output, write_bytes
from termspace.report import findings
from termspace.report.page import render
from termspace.report.source import number_labels, read_source, values_for
from termspace.report.study import Study, named_terms
from termspace.report.terms import Questions, ShownTerms, report_analyzer
from termspace.support.checks import check_whole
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
    title: str | None = None,
    label_name: str | None = None,
    lang: str | None = None,
    n_topics: int | None = None,
    progress: Callable[[str], object] | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    **analyzer_options: Any,
) -> Summary:
    """Write a web page on the texts' terms, labels, topics and near-duplicates.

    The page asks nothing of the network. It holds the texts themselves, so whoever gets it can read them.

    Parameters
    ----------
    texts : list, column or Corpus
        A Corpus brings its labels, ids and name.
    path : str or path
        The file to write. It appears whole or not at all.
    labels, ids : iterable, optional
        One for each text. Some may be missing.
    title : str, optional
        The heading. By default, the name of a Corpus's file.
    label_name : str, optional
        What to call a label in headings, such as the name of their column.
    lang : str, optional
        An ISO 639-1 code. By default the language is detected.
    n_topics : int, optional
        Up to 50. By default it follows the number of texts.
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
    check_output(path, corpus.paths if corpus is not None else ())
    if n_topics is not None and check_whole("n_topics", n_topics) > findings.MOST_TOPICS:
        raise OptionError(
            f"A report shows at most {findings.MOST_TOPICS} topics. Lower ", Option("n_topics"), "."
        )
    rng = np.random.default_rng(check_whole("random_state", random_state, least=0))
    options = {"html": corpus is not None and corpus.is_html} | analyzer_options
    if lang is not None:
        report_analyzer(lang, options)  # Bad options show before the work.

    def announce(step: str) -> None:
        report_progress(step)
        if progress:
            progress(step)

    announce("Reading the texts")
    source = read_source(texts, options["html"], rng)
    if corpus is not None:
        labels, ids = corpus.labels if labels is None else labels, corpus.ids if ids is None else ids
    groups = number_labels([None] * len(source) if labels is None else values_for(source, "labels", labels))
    names = None if ids is None else values_for(source, "ids", ids)

    announce("Counting terms")
    questions = Questions(source.texts, lang or detect_language(source.texts), options, n_jobs)
    (words, phrases), counts = questions.commonest(_TOP_TERMS), questions.word_counts()
    comparison = findings.compare_labels(source, questions, counts, groups, n_jobs)
    announce("Finding topics")
    topics = findings.find_topics(source, counts, n_topics, random_state, n_jobs)
    announce("Drawing the map")
    chart = findings.map_texts(source, lang, topics, random_state, n_jobs)
    announce("Finding near-duplicates")
    repeats = findings.find_repeats(source, lang, n_jobs)

    announce(LAST_STEP)
    study = Study(
        title=title or (Path(corpus.name).name or corpus.name if corpus is not None else "Report"),
        text_name=corpus.text_column if corpus is not None else None,
        label_name=label_name,
        lang_detected=lang is None and questions.analyzer.lang is not None,
        hides_function_words=questions.hides_function_words,
        analyzer=questions.analyzer,
        source=source,
        ids=names,
        labels=groups,
        words=words,
        phrases=phrases,
        terms=ShownTerms(questions, [*words, *phrases, *named_terms(comparison, topics)]),
        comparison=comparison,
        topics=topics,
        map=chart,
        repeats=repeats,
    )
    write_bytes(path, render(study).encode())
    return Summary(
        n_texts=source.n_read,
        n_blank=source.n_blank,
        lang=study.lang,
        lang_detected=study.lang_detected,
        n_labels=len(groups.names),
        n_topics=len(topics.terms) if topics else 0,
        n_sampled=len(source),
    )
