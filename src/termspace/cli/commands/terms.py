"""List the commonest terms, in all or by group or date, or those that set each label apart.

With --label, only the words and phrases that pass a test of significance are listed. Function words, URLs,
@mentions and numbers are left out. --no-stop-words and --urls keep, for example, bring them back.

examples:
  termspace terms answers.csv
  termspace terms answers.csv --by region --weight factor
  termspace terms answers.csv --by date --period month --terms "queue,waiting time"
  termspace terms answers.csv --label shop --reduce lemma -o terms.csv
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.terminal import counted, note

USAGE = "FILE [options]"
#: What errors call the options of `ClassTfIdf.merge` and of `explore`.
FLAGS = {"n_classes": "--merge", "threshold": "--merge-above", "weights": "--weight", "labels": "--label"}
ALPHA = 0.05


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-n",
        "--top",
        type=options.positive,
        metavar="N",
        help="how many terms (default: 25, or 10 for each group)",
    )
    add("--terms", metavar="A,B", help="count or test these words or phrases alone")
    options.add_results(parser)
    options.add_input(parser, label="the groups to compare")
    add = (group := parser.add_argument_group("groups")).add_argument
    add("--by", metavar="COLUMN", help="list the commonest terms of each group or date")
    add("--period", choices=["day", "week", "month", "year"], help="for dates (default: by their span)")
    add("--weight", metavar="COLUMN", help="survey weights, for the shares")
    add("--alpha", type=float, metavar="X", help=f"the false discovery rate, for --label (default: {ALPHA})")
    add("--formula", choices=options.FORMULAS, help="rank by the weights of ClassTfIdf, with no test")
    add = group.add_mutually_exclusive_group().add_argument
    add("--merge", type=options.positive, metavar="N", help="join the most similar labels until N are left")
    add("--merge-above", type=float, metavar="X", help="join the labels whose cosine is at least X")
    options.add_analyzer(parser)
    options.add_pruning(parser)


def run(args: Namespace) -> None:
    corpus = texts.read(args)
    output.check(args, [corpus], table=True)
    compares = corpus.labels is not None and args.by is None
    if args.by is not None:
        options.refuse(args, ["label"], "--by lists the commonest terms, and --label the distinctive ones")
    if not compares:
        options.refuse(args, ("alpha", "formula", "merge", "merge_above"), "there is no --label")
    if args.by is None:
        options.refuse(args, ["period"], "there is no --by")
    if args.formula:
        options.refuse(args, ("alpha", "weight", "terms"), "--formula makes no test")
    if args.terms:
        options.refuse(args, options.PRUNING_OPTIONS, "--terms names the terms")
    pruning = models.pruning(args)
    asked = (
        [term.strip() for term in args.terms.split(",") if term.strip()]
        if args.terms
        else pruning.get("vocabulary")
    )
    weights = None if args.weight is None else corpus.column(args.weight)
    by = None if args.by is None else texts.unified(corpus.column(args.by))
    index = index_of(corpus, args)
    choice = {"words": args.words or None, "function_words": args.stop_words is False}

    def ask(question: Any, n: int, group: str | None, **settings: Any) -> Any:
        """Terms are pruned from the whole answer, so that no test depends on it."""
        if asked is not None or not pruning:
            return question(index, n=n, weights=weights, terms=asked, **choice, **settings)
        found = question(index, n=None, weights=weights, **choice, **settings)
        sizes = choice["words"] or (1, 4 if compares else 1)
        kept = ts.BagOfWords(**pruning).fit(index.counts(**choice | {"words": sizes})).terms_
        found = found[found["term"].isin(kept)]
        return (found.groupby(group, sort=False) if group in found else found).head(n)

    if not compares:
        found = ask(
            ts.explore.top_terms, args.top or (25 if by is None else 10), "group", by=by, period=args.period
        )
        show_commonest(found, args)
        return
    labels, joined = labels_of(corpus), dict[Any, list[Any]]()
    if args.formula or args.merge or args.merge_above is not None:
        rows = [row for row, label in enumerate(labels) if label is not None]
        model = ts.ClassTfIdf(**pruning, **options.given(args, ("formula", "n_jobs")))
        model.fit(index.counts(**choice).take(rows), [labels[row] for row in rows])
        if args.merge or args.merge_above is not None:
            renamed = model.merge(args.merge, threshold=args.merge_above)
            labels = list(map(renamed.get, labels))
            for old, new in renamed.items():
                joined.setdefault(new, []).append(old)
            note(f"Merged into: {texts.some([' + '.join(map(str, group)) for group in joined.values()])}.")
    if args.formula:
        top = model.top_terms(args.top or 10)
        result = output.columns(
            ("label", "term", "weight"), [(label, *pair) for label in top for pair in top[label]]
        )
        show_distinctive(result, joined, args)
    else:
        alpha = ALPHA if args.alpha is None else args.alpha
        found = ask(ts.explore.keyness, args.top or 10, "label", labels=labels, alpha=alpha)
        show_distinctive(found.to_dict("list"), joined, args)
        note_without_terms(set(labels) - {None}, set(found["label"]), alpha)


def index_of(corpus: ts.Corpus, args: Namespace) -> Any:
    analyzer = models.analyzer(args, corpus, {"urls": "drop", "mentions": "drop", "numbers": "drop"})
    if not analyzer.lang:
        analyzer = analyzer.replace(lang=models.language(corpus))
    if args.stop_words and not args.recipe:  # They are hidden anyway, and a phrase may open with one.
        analyzer = analyzer.replace(stop_words=models.lines(args.stop_list) if args.stop_list else False)
    index = ts.explore.index_terms(texts.Watched(corpus), analyzer=analyzer, n_jobs=args.n_jobs)
    texts.check_has_rows(corpus)
    return index


def labels_of(corpus: ts.Corpus) -> list[Any]:
    """One for each text, with None where there is none."""
    known = iter(texts.labelled(corpus)[1])
    return [None if label is None else next(known) for label in corpus.labels or ()]


def show_commonest(found: Any, args: Namespace) -> None:
    if period := found.attrs.get("period"):
        note(f"Grouping the dates by {period}." + " --period chooses another." * (args.period is None))
        length = {"month": 7, "year": 4}.get(period, 10)
        found = found.assign(group=[day.isoformat()[:length] for day in found["group"]])
    if args.vocabulary and args.by is None:
        found = (
            found[found["count"] > 0]
            .sort_values("share", ascending=False, kind="stable")
            .head(args.top or 25)
        )
    if found.empty:
        note("The texts have no such terms.")
    output.deliver(args, found.to_dict("list"))


def show_distinctive(result: output.ResultTable, joined: dict[Any, list[Any]], args: Namespace) -> None:
    def for_people() -> output.ResultTable:
        names = {label: " + ".join(map(str, labels)) for label, labels in joined.items()}
        shown = {name: values for name, values in result.items() if name != "p"}
        shown["label"] = [names.get(label, label) for label in result["label"]]
        order = sorted(range(len(result["label"])), key=lambda row: output.by_first([result["label"][row]]))
        return {name: [values[row] for row in order] for name, values in shown.items()}

    merged = {"merged": [joined[label] for label in result["label"]]} if joined else {}
    output.deliver(args, result | merged, for_people)


def note_without_terms(labels: set[Any], with_terms: set[Any], alpha: float) -> None:
    rest = sorted(([str(label)] for label in labels - with_terms), key=output.by_first)
    if not with_terms:
        note(
            f"Nothing sets the labels apart: no term passes at --alpha {alpha:g}. --by lists each one's commonest."
        )
    elif rest:
        note(f"No term passes for {counted(len(rest), 'label')}: {texts.some([name for (name,) in rest])}.")
