"""Learn to label texts, and show how well that works.

The scores are cross-validated: each text is labelled by a classifier that did not see it.
The saved classifier then learns from all the texts.

examples:
  termspace train answers.csv --label mood -o mood.termspace
  termspace train reviews/ --folds 10 --json
"""

from argparse import ArgumentParser, Namespace
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, note
from termspace.support.progress import report_progress

USAGE = "FILE --label COLUMN [-o MODEL] [options]"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="MODEL", help="save the classifier, for `termspace predict`"
    )
    parser.add_argument(
        "--folds", type=options.whole, default=5, metavar="N", help="0 skips the scores (default: 5)"
    )
    options.add_json(parser)
    options.add_seed(parser)
    options.add_input(parser, label="what to learn")
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    if not args.folds and not args.output:
        raise ValueError("With --folds 0 and no -o there is nothing to do. Give -o, to save the classifier.")
    corpus = texts.read(args)
    output.check(args, corpus.paths)
    examples, labels = texts.labelled(corpus)
    classifier = models.new(ts.Classifier, models.analyzer(args, corpus, ts.Classifier.default_options), args)
    size = f"{counted(len(labels), 'text')} in {counted(len(set(labels)), 'class')}"
    scores = None
    if args.folds:
        note(f"Cross-validating on {size}, with {args.folds} folds.")
        scores = classifier.cross_validate(examples, labels, args.folds, progress=report_progress)
    if args.output:
        report_progress("Learning from all the texts")
        classifier.fit(examples, labels)
        with unwinding():
            classifier.save(args.output)
    if args.json:
        output.print_json({"texts": len(labels)} | (as_json(scores) if scores else {}))
    elif scores:
        table = by_class(scores)
        output.print_table(
            output.columns(list(table), sorted(zip(*table.values(), strict=True), key=output.by_first))
        )
        print(f"\n{summary(scores)}")
    note(f"Wrote the classifier to {args.output}" if args.output else "-o saves the classifier.")


def by_class(scores: Any) -> output.ResultTable:
    measures = {name: getattr(scores, name).tolist() for name in ("precision", "recall", "f1")}
    return {"label": scores.classes, "texts": scores.support.tolist(), **measures}


def as_json(scores: Any) -> dict[str, Any]:
    from termspace.files.writing import records

    overall = {name: getattr(scores, name) for name in ("accuracy", "baseline", "macro_f1")}
    return overall | {"classes": list(records(by_class(scores))), "confusion": scores.confusion.tolist()}


def summary(scores: Any) -> str:
    return (
        f"Accuracy {scores.accuracy:.3f}, macro-F1 {scores.macro_f1:.3f}. "
        f"Always answering the largest class has an accuracy of {scores.baseline:.3f}."
    )
