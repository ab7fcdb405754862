"""Label new texts with a trained classifier.

examples:
  termspace predict mood.termspace new.csv
  termspace predict mood.termspace new.csv --id number --probabilities -o moods.csv
  termspace predict mood.termspace new.csv --min-probability 0.8
  termspace predict mood.termspace test.csv --label mood -o checked.csv
  echo "The food was cold" | termspace predict mood.termspace -
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import termspace as ts
from termspace.cli import labels, models, options, output, texts
from termspace.cli.commands.train import summary
from termspace.cli.terminal import counted, note

USAGE = "MODEL FILE [options]"
HOLD_LISTS = (".json", ".jsonl", ".parquet")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("classifier", metavar="MODEL", help="a file from `termspace train`")
    parser.add_argument("--probabilities", action="store_true", help="add a column for each class")
    help = "give no label that is less probable than this, such as 0.8"
    parser.add_argument("--min-probability", type=float, metavar="X", help=help)
    labels.add_separator(parser)
    options.add_results(parser)
    options.add_input(parser, label="the right labels, to score the predictions", id=True)


def run(args: Namespace) -> None:
    classifier = models.load(args.classifier, args, "predict_proba", "train")
    corpus = texts.read(args)
    output.check(args, [args.classifier, *corpus.paths], table=True)
    true = None if corpus.labels is None else labels.read(corpus, args)
    whole = list(corpus)

    def unless_blank(values: Any) -> list[Any]:
        return [value if text.strip() else None for value, text in zip(values.tolist(), whole, strict=True)]

    answers = classifier.predict_with_probability(texts.Watched(corpus), args.min_probability)
    predicted, probabilities = map(unless_blank, answers)
    result = {"id": texts.ids(corpus), "label": predicted, "probability": probabilities}
    if true:
        result["true label"] = true
    if args.probabilities:
        shares = zip(classifier.classes_, classifier.predict_proba(whole).T, strict=True)
        result |= {f"p({label})": unless_blank(column) for label, column in shares}
    scores = true and scored(predicted, true)
    if not args.json and Path(args.output or "").suffix.lower() not in HOLD_LISTS:
        result |= {
            name: labels.joined(result[name], args) for name in ("label", "true label") if name in result
        }
    output.deliver(
        args, result | {"text": whole}, lambda: result | {"text": list(map(output.excerpt, whole))}
    )
    n_blank = probabilities.count(None)
    if n_blank:
        note(f"Left {counted(n_blank, 'blank text')} without a label.")
    if n_unsure := predicted.count(None) - n_blank:
        note(f"Left {counted(n_unsure, 'text')} without a label, under --min-probability.")
    if scores:
        note(
            summary(scores)
            + f" That is on the {scores.answered:.1%} that got an answer." * (scores.answered < 1)
        )


def scored(predicted: list[Any], true: list[Any]) -> Any:
    """Compared as text, since one file's 5 is another's "5". None if no text has both."""
    if all(None in pair for pair in zip(predicted, true, strict=True)):
        return None
    return ts.Scores.of(list(map(labels.in_text, predicted)), list(map(labels.in_text, true)))
