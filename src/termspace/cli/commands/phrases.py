"""List the phrases whose words come together far more often than by chance.

A function word may stand inside a phrase, and a negation may open one. --no-stop-words allows any word at its ends.

examples:
  termspace phrases answers.csv
  termspace phrases answers.csv --words 3-4 --min-count 5 -o phrases.csv
"""

from argparse import ArgumentParser, Namespace

import termspace as ts
from termspace.cli import options, output, texts
from termspace.cli.commands.terms import index_of
from termspace.cli.terminal import note

USAGE = "FILE [options]"


def add_options(parser: ArgumentParser) -> None:
    options.add_top(parser, 50, "phrases")
    help = "the fewest occurrences (default: 2, and up to 5 in a large corpus)"
    parser.add_argument("--min-count", type=options.positive, metavar="N", help=help)
    options.add_results(parser)
    options.add_input(parser)
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    corpus = texts.read(args)
    output.check(args, [corpus], table=True)
    settings = options.given(args, ("words", "min_count"))
    found = ts.explore.collocations(
        index_of(corpus, args), args.top, function_words=args.stop_words is False, **settings
    )
    if found.empty:
        note("No phrase occurs often enough.")
    output.deliver(args, found.to_dict("list"))
