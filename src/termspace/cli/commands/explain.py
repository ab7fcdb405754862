"""Show what weighs most in a text's vector, or in a classifier's choice.

examples:
  termspace explain out/model.termspace "The salsa was cold"
  termspace explain mood.termspace "The salsa was cold" --for happy
  termspace explain mood.termspace --file new.csv --id number -n 3 -o reasons.csv
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from termspace.cli import models, options, output, texts
from termspace.cli.terminal import counted, note

USAGE = "MODEL TEXT [options]"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "saved", metavar="MODEL", help="a file from `termspace vectorize`, `train` or `index`"
    )
    parser.add_argument("typed", nargs="*", metavar="TEXT", help="the text to explain")
    help = "the class whose evidence to show (default: the predicted one)"
    parser.add_argument("--for", dest="wanted", metavar="LABEL", help=help)
    help = "for a classifier, list its own terms and character n-grams, in place of the text's words"
    parser.add_argument("--by-term", action="store_true", help=help)
    options.add_top(parser, 10, "terms for each text")
    options.add_results(parser)
    options.add_input(parser, id=True, instead_of="TEXT")


def run(args: Namespace) -> None:
    saved = models.load(args.saved, args, "explain", "vectorize")
    model = saved.model_ if hasattr(saved, "search") else saved
    explained, ids, paths = texts.typed_or_read(args, "text")
    output.check(args, [args.saved, *paths], table=True)
    about = {} if ids is None else {"id": ids}
    if hasattr(model, "predict_proba"):
        wanted = {str(label): label for label in model.classes_.tolist()}.get(args.wanted, args.wanted)
        pairs = [
            (row, label)
            for row, answer in enumerate(answers(model, explained, wanted))
            for label in (answer if type(answer) is list else [answer])
        ]
        about = {name: [column[row] for row, _ in pairs] for name, column in about.items()}
        about["label"] = [label for _, label in pairs]
        reasons = [
            model.explain(explained[row], args.top, label=label, by_term=args.by_term) for row, label in pairs
        ]
    elif args.wanted is None:
        reasons = [model.explain(text, args.top) for text in explained]
    else:
        raise ValueError(f"--for is for a classifier, and {args.saved} holds none. Leave that out.")
    rows = [
        (*(column[row] for column in about.values()), term, weight)
        for row, terms in enumerate(reasons)
        for term, weight in terms
    ]
    if any(term.startswith("q:") for *_, term, _ in rows) and not (args.json or args.output):
        note("q: marks a run of characters, in which ~ is the gap between words.")
    if not rows:
        note("The model knows none of these terms.")
    output.deliver(args, output.columns((*about, "term", "weight"), rows))


def answers(classifier: Any, explained: list[str], wanted: Any) -> list[Any]:
    if wanted is not None:
        return [wanted] * len(explained)
    predicted: list[Any] = classifier.predict(explained).tolist()
    if bare := [row for row, answer in enumerate(predicted) if answer == []]:
        note(f"For {counted(len(bare), 'text')} with no predicted label, showing the one that came nearest.")
        nearest = classifier.decision_function([explained[row] for row in bare]).argmax(axis=1)
        for row, label in zip(bare, classifier.classes_[nearest].tolist(), strict=True):
            predicted[row] = label
    return predicted
