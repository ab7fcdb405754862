"""Label new texts with a trained classifier.

examples:
  termspace predict mood.termspace new.csv
  termspace predict mood.termspace new.csv --id number --probabilities -o moods.csv
  termspace predict mood.termspace test.csv --label mood -o checked.csv
  echo "The food was cold" | termspace predict mood.termspace -
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from termspace.cli import models, options, output, texts
from termspace.cli.commands.train import summary
from termspace.cli.terminal import note

USAGE = "MODEL FILE [options]"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("classifier", metavar="MODEL", help="a file from `termspace train`")
    parser.add_argument("--probabilities", action="store_true", help="add a column for each class")
    options.add_results(parser)
    options.add_input(parser, label="the right labels, to score the predictions", id=True)


def run(args: Namespace) -> None:
    classifier = models.load(args.classifier, args, "predict_proba", "train")
    corpus = texts.read(args)
    output.check(args, [args.classifier, *corpus.paths], table=True)
    shares = classifier.predict_proba(texts.Watched(corpus))
    predicted = classifier.classes_[shares.argmax(axis=1)].tolist()
    result = {"id": texts.ids(corpus), "label": predicted, "probability": shares.max(axis=1).tolist()}
    if corpus.labels:
        result["true label"] = corpus.labels
    if args.probabilities:
        result |= {
            f"p({label})": column.tolist()
            for label, column in zip(classifier.classes_, shares.T, strict=True)
        }
    scores, whole = corpus.labels and scored(predicted, corpus.labels), list(corpus)
    output.deliver(
        args, result | {"text": whole}, lambda: result | {"text": list(map(output.excerpt, whole))}
    )
    if scores:
        note(summary(scores))


def scored(predicted: list[Any], labels: list[Any]) -> Any:
    """Compared as text, since one file's 5 is another's "5". Rows with no label do not count."""
    import numpy as np

    from termspace.models.classes.labels import as_text
    from termspace.models.classes.scores import evaluate

    rows = [row for row, label in enumerate(labels) if label is not None]
    guessed, true = ([as_text(column[row]) for row in rows] for column in (predicted, labels))
    return evaluate(np.array(guessed, object), true)
