"""Learn to label texts, and show how well that works.

The scores are cross-validated: each text is labelled by a classifier that did not see it.
The saved classifier then learns from all the texts, and from those with no label too.

examples:
  termspace train answers.csv --label mood -o mood.termspace
  termspace train answers.csv --label codes --label-separator ";" --weight factor -o codes.termspace
  termspace train answers.csv --label mood --id number --suspects check.csv
  termspace train reviews/ --folds 10 --json
"""

from __future__ import annotations

import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import termspace as ts
from termspace.cli import labels, models, options, output, texts
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, note
from termspace.support.progress import report_progress

USAGE = "FILE --label COLUMN [-o MODEL] [options]"
FLAGS = {"sample_weight": "--weight"}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="MODEL", help="save the classifier, for `termspace predict`"
    )
    parser.add_argument(
        "--folds", type=options.whole, default=5, metavar="N", help="0 skips the scores (default: 5)"
    )
    labels.add_separator(parser)
    parser.add_argument(
        "--weight", metavar="COLUMN", help="how much each text counts, in learning and scores"
    )
    parser.add_argument("--suspects", metavar="FILE", help="write the texts whose labels look wrong")
    options.add_json(parser)
    options.add_seed(parser)
    options.add_input(parser, label="what to learn", id=True)
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    if not (args.folds or args.output or args.suspects):
        raise ValueError("With --folds 0 and no -o there is nothing to do. Give -o, to save the classifier.")
    corpus = texts.read(args)
    output.check(args, [corpus])
    output.check(args, [corpus], table=True, option="suspects")
    if args.suspects and args.output and Path(args.suspects).resolve() == Path(args.output).resolve():
        raise ValueError("--suspects and -o name the same file. Give each its own.")
    examples, known = texts.Watched(corpus), labels.read(corpus, args)
    weights = None if args.weight is None else corpus.column(args.weight)
    classifier = models.new(ts.Classifier, models.analyzer(args, corpus, ts.Classifier.default_options), args)
    given = [label for label in known if label is not None]
    classes = {item for label in given for item in (label if type(label) is list else [label])}
    size = f"{counted(len(given), 'text')} in {counted(len(classes), 'class')}"
    if len(given) < len(known):
        note(f"Taking {counted(len(known) - len(given), 'text')} with no label as unlabelled.")
    # The labels were checked for lists above, and the library's advice is for Python.
    warnings.filterwarnings("ignore", "Labels such as")
    scores = None
    if args.folds:
        note(f"Cross-validating on {size}, with {args.folds} folds.")
        scores = classifier.cross_validate(examples, known, args.folds, sample_weight=weights)
    if args.suspects:
        found = classifier.suspect_labels(examples, known, folds=args.folds or 5, sample_weight=weights)
        table, ids = found.to_dict("list"), texts.ids(corpus)
        output.write(args.suspects, {"id": [ids[row] for row in table.pop("row")], **table})
    if args.output:
        report_progress("Learning from all the texts")
        classifier.fit(examples, known, weights)
        with unwinding():
            classifier.save(args.output)
    if args.json:
        output.print_json({"texts": len(given)} | (as_json(scores) if scores else {}))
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

    overall = {name: getattr(scores, name) for name in ("accuracy", "baseline", "macro_f1", "micro_f1")}
    return overall | {"classes": list(records(by_class(scores))), "confusion": scores.confusion.tolist()}


def summary(scores: Any) -> str:
    if scores.several:
        return (
            f"Macro-F1 {scores.macro_f1:.3f}, micro-F1 {scores.micro_f1:.3f}. All of a text's labels are right "
            f"for {scores.accuracy:.1%} of the texts; always giving the commonest answer, for {scores.baseline:.1%}."
        )
    return (
        f"Accuracy {scores.accuracy:.3f}, macro-F1 {scores.macro_f1:.3f}. "
        f"Always answering the largest class has an accuracy of {scores.baseline:.3f}."
    )
