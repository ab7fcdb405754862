"""Label new texts with a trained classifier.

examples:
  termspace predict mood.termspace new.csv
  termspace predict mood.termspace new.csv --probabilities -o moods.xlsx
  termspace predict mood.termspace new.csv --min-probability 0.8
  termspace predict mood.termspace test.csv --label mood -o checked.csv
  echo "The food was cold" | termspace predict mood.termspace -
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import termspace as ts
from termspace.cli import labels, models, options, output, texts
from termspace.cli.commands.train import summary
from termspace.cli.terminal import counted, note

USAGE = "MODEL FILE [options]"
HOLD_LISTS = (".json", ".jsonl", ".parquet")
MOST_CELLS = 1_000_000  # of answers at a time, each of which is a Python object


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("classifier", metavar="MODEL", help="a file from `termspace train`")
    parser.add_argument("--probabilities", action="store_true", help="add a column for each class")
    help = "give no label that is less probable than this, such as 0.8"
    parser.add_argument("--min-probability", type=float, metavar="X", help=help)
    labels.add_separator(parser)
    options.add_results(parser, "a label and its probability")
    options.add_input(parser, label="the right labels, to score the predictions", id=True)


def run(args: Namespace) -> None:
    classifier = models.load(args.classifier, args, "predict_proba", "train")
    corpus = texts.read(args)
    output.check(args, [args.classifier, corpus], table=True)
    true = None if corpus.labels is None else labels.read(corpus, args)
    tally = Tally(keeps_labels=true is not None)
    pieces: Iterable[output.ResultTable] = map(tally.add, answers(classifier, corpus, args))
    is_shown = args.json or not args.output
    if is_shown:
        pieces = list(pieces)
    if args.output:
        holds_lists = Path(args.output).suffix.lower() in HOLD_LISTS
        output.write_rows(args.output, corpus, pieces if holds_lists else (flat(p, args) for p in pieces))
    if is_shown:
        show(output.stacked(pieces), true, corpus, args)
    if tally.n_blank:
        note(f"Left {counted(tally.n_blank, 'blank text')} without a label.")
    if tally.n_unsure:
        note(f"Left {counted(tally.n_unsure, 'text')} without a label, under --min-probability.")
    scores = true and scored(tally.labels, labels.spelled_as(classifier.classes_.tolist(), true))
    if scores:
        note(
            summary(scores)
            + f" That is on the {scores.answered:.1%} that got an answer." * (scores.answered < 1)
        )


def answers(classifier: ts.Classifier, corpus: ts.Corpus, args: Namespace) -> Iterator[output.ResultTable]:
    """The new columns, a batch of texts at a time. An empty batch comes last, so that a table of no rows has them."""
    names = [f"p({label})" for label in classifier.classes_] if args.probabilities else []
    for batch in texts.Watched(corpus).arrow_batches():
        for start in range(0, len(batch), step := MOST_CELLS // (len(names) + 2)):
            some = batch[start : start + step]
            columns = [*classifier.predict_with_probability(some, args.min_probability)]
            if args.probabilities:
                columns += list(classifier.predict_proba(some).T)
            piece = dict(zip(("label", "probability", *names), (c.tolist() for c in columns), strict=True))
            for row, text in enumerate(some.to_pylist()):
                if not text or text.isspace():
                    for column in piece.values():
                        column[row] = None
            yield piece
    yield {name: [] for name in ("label", "probability", *names)}


class Tally:
    """What the notes say of the answers, counted as they pass by."""

    def __init__(self, *, keeps_labels: bool) -> None:
        self.keeps_labels, self.labels = keeps_labels, list[Any]()
        self.n_blank = self.n_unsure = 0

    def add(self, piece: output.ResultTable) -> output.ResultTable:
        n_blank = piece["probability"].count(None)
        self.n_blank += n_blank
        self.n_unsure += piece["label"].count(None) - n_blank
        self.labels += piece["label"] * self.keeps_labels
        return piece


def flat(table: output.ResultTable, args: Namespace) -> output.ResultTable:
    return table | {
        name: labels.joined(table[name], args) for name in ("label", "true label") if name in table
    }


def show(answered: output.ResultTable, true: list[Any] | None, corpus: ts.Corpus, args: Namespace) -> None:
    result = {"id": texts.ids(corpus), "label": answered["label"], "probability": answered["probability"]}
    result |= ({"true label": true} if true else {}) | answered | {"text": list(corpus)}
    output.show(
        args, result, lambda: flat(result, args) | {"text": list(map(output.excerpt, result["text"]))}
    )


def scored(predicted: list[Any], true: list[Any]) -> Any:
    """Compared as text, since one file's 5 is another's "5". None if no text has both."""
    if all(None in pair for pair in zip(predicted, true, strict=True)):
        return None
    return ts.Scores.of(list(map(labels.in_text, predicted)), list(map(labels.in_text, true)))
