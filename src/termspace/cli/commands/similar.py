"""List the words that are used most like a word.

The model comes from `termspace vectorize` or `index`, with --method word2vec, lsa or dense. A word2vec model
also answers for words that it has not seen.

examples:
  termspace similar out/model.termspace rojo
  termspace similar out/model.termspace rojo -n 50 -o colours.csv
"""

from argparse import ArgumentParser, Namespace

from termspace.cli import models, options, output
from termspace.cli.terminal import note

USAGE = "MODEL WORD [options]"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("saved", metavar="MODEL", help="a file from `termspace vectorize` or `index`")
    parser.add_argument("word", metavar="WORD", help="the word whose neighbours to list")
    options.add_top(parser, 10, "words")
    options.add_results(parser)


def run(args: Namespace) -> None:
    saved = models.load(args.saved, args, "save", "vectorize")
    model = saved.model_ if hasattr(saved, "search") else saved
    if not hasattr(model, "similar_terms"):
        raise ValueError(
            f"{args.saved} holds a {type(model).__name__}, which does not compare words. "
            "Give a file from `termspace vectorize --method word2vec`."
        )
    output.check(args, [args.saved], table=True)
    nearest = model.similar_terms(args.word, args.top)
    if {args.word, *model.vocabulary_.analyzer(args.word)}.isdisjoint(model.terms_):
        note(f'The model does not know "{args.word}", so these are a guess from its spelling.')
    output.deliver(args, output.columns(("term", "similarity"), nearest))
