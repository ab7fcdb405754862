"""List the commonest terms, or those that set each label apart.

Function words, URLs, @mentions and numbers are left out. --no-stop-words and --urls keep,
for example, bring them back.

examples:
  termspace terms answers.csv
  termspace terms answers.csv --words 2-3 -n 40
  termspace terms answers.csv --label shop --reduce lemma
  termspace terms answers.csv --label shop --merge 3 -o terms.csv
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts

USAGE = "FILE [options]"
#: What errors call the options of `ClassTfIdf.merge`.
FLAGS = {"n_classes": "--merge", "threshold": "--merge-above"}


def add_options(parser: ArgumentParser) -> None:
    help = "how many terms (default: 25, or 10 for each label)"
    parser.add_argument("-n", "--top", type=options.positive, metavar="N", help=help)
    options.add_results(parser)
    options.add_input(parser, label="the groups to compare")
    group = parser.add_argument_group("labels")
    group.add_argument(
        "--formula", choices=options.FORMULAS, help="how terms are weighed (default: centroid)"
    )
    merge = group.add_mutually_exclusive_group().add_argument
    merge("--merge", type=options.positive, metavar="N", help="join the most similar labels until N are left")
    merge("--merge-above", type=float, metavar="X", help="join the labels whose cosine is at least X")
    options.add_analyzer(parser)
    options.add_pruning(parser)


def run(args: Namespace) -> None:
    corpus = texts.read(args)
    output.check(args, corpus.paths, table=True)
    if corpus.labels is None:
        options.refuse(args, ("formula", "merge", "merge_above"), "there is no --label")
    analyzer = models.readable_analyzer(args, corpus)
    counter = ts.BagOfWords(analyzer, **models.pruning(args), n_jobs=args.n_jobs)
    totals = counter.fit(texts.Watched(corpus)).vocabulary_.totals
    if args.stop_words is not False and not args.vocabulary:
        totals = without_function_words(analyzer, totals)
    wording = models.wording(analyzer, corpus, args)
    if corpus.labels is None:
        commonest(totals, wording, args)
    else:
        settings = options.given(args, ("formula", "n_jobs"))
        model = ts.ClassTfIdf(analyzer, vocabulary=totals.terms.to_list(), **settings)
        by_label(model.fit(*texts.labelled(corpus)), wording, args)


def without_function_words(analyzer: ts.Analyzer, totals: Any) -> Any:
    from termspace.text.function_words import function_word_terms

    is_function_word = function_word_terms(analyzer, totals)
    if is_function_word.all():
        raise ValueError("No terms are left: all are function words. --no-stop-words keeps them.")
    return totals.take(~is_function_word)


def commonest(totals: Any, wording: Callable[[str], str] | None, args: Namespace) -> None:
    from termspace.support.ranking import heaviest

    top = totals.take(heaviest(totals.df, args.top or 25))
    shares = (top.df / totals.n_texts).tolist()
    result = {
        "term": top.terms.to_list(),
        "texts": top.df.tolist(),
        "share": shares,
        "count": top.counts.tolist(),
    }
    words = {"term": list(map(wording, result["term"]))} if wording else {}
    output.deliver(args, result | ({"word": words["term"]} if words else {}), lambda: result | words)


def by_label(model: ts.ClassTfIdf, wording: Callable[[str], str] | None, args: Namespace) -> None:
    joined: dict[Any, list[Any]] = {}
    if args.merge or args.merge_above is not None:
        for old, new in model.merge(args.merge, threshold=args.merge_above).items():
            joined.setdefault(new, []).append(old)
    found, sizes = model.top_terms(args.top or 10), model.class_sizes_.tolist()
    rows = [(label, term, weight) for label, terms in found.items() for term, weight in terms]
    result = output.columns(("label", "term", "weight"), rows)
    if wording:
        result["word"] = list(map(wording, result["term"]))
    if joined:
        result["merged"] = [joined[label] for label in result["label"]]

    def a_row_for_each() -> output.ResultTable:
        rows: list[tuple[Any, ...]] = []
        for label, size in sorted(zip(found, sizes, strict=True), key=output.by_first):
            rows.append((label, size, [wording(term) if wording else term for term, _ in found[label]]))
            rows += [(f"+ {other}", None, None) for other in joined.get(label, ()) if other != label]
        return output.columns(("label", "texts", "terms"), rows)

    output.deliver(args, result, a_row_for_each)
