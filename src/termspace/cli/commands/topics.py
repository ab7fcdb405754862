"""Find what the texts are about: each topic's terms, its size and its typical texts.

Topics are found by LDA. Function words, URLs, @mentions, numbers and rare terms are left out.

examples:
  termspace topics answers.csv
  termspace topics answers.csv --topics 8 --reduce lemma --examples 3
  termspace topics answers.csv --id number --assign topic-of-each.csv -o topics.csv
"""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from os.path import realpath
from typing import Any

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.terminal import counted, note

USAGE = "FILE [options]"
MOST_BY_DEFAULT = 20


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    help = f"how many topics (default: by the number of texts, up to {MOST_BY_DEFAULT})"
    add("--topics", dest="n_topics", type=options.positive, metavar="N", help=help)
    options.add_top(parser, 10, "terms for each topic")
    add(
        "--examples",
        type=options.whole,
        default=2,
        metavar="N",
        help="how many typical texts for each (default: 2)",
    )
    add("--assign", metavar="FILE", help="write each text's main topic, in the formats of -o")
    options.add_results(parser)
    options.add_seed(parser)
    options.add_input(parser, id=True)
    options.add_analyzer(parser)
    options.add_pruning(parser)


def run(args: Namespace) -> None:
    corpus = texts.read(args)
    output.check(args, corpus.paths, table=True)
    output.check(args, corpus.paths, table=True, option="assign")
    if args.assign and args.output and realpath(args.assign) == realpath(args.output):
        raise ValueError(f"-o and --assign both name {args.assign}. Give each its own file.")
    analyzer = models.readable_analyzer(args, corpus)
    counts = analyzer.count(texts.Watched(corpus), n_jobs=args.n_jobs)
    whole, ids = list(corpus), texts.ids(corpus)
    model = fit(counts, analyzer, len(set(whole)), args)
    note(f"Found {counted(model.n_topics, 'topic')} in {counted(len(counts), 'text')}.")
    typical = [[row for row, _ in rows] for rows in model.typical_texts(counts, args.examples).values()]
    result = {
        "topic": list(range(model.n_topics)),
        "share": model.topic_sizes_.tolist(),
        "coherence": model.coherence(counts).tolist(),
        "terms": [[term for term, _ in terms] for terms in model.top_terms(args.top).values()],
        "ids": [[ids[row] for row in rows] for rows in typical],
        "texts": [[whole[row] for row in rows] for rows in typical],
    }
    if wording := models.wording(analyzer, corpus, args):
        result["words"] = [list(map(wording, terms)) for terms in result["terms"]]
    names = result.get("words", result["terms"])
    if args.assign:
        output.write(args.assign, {"id": ids, **main_topics(model, counts, names), "text": whole})
    output.deliver(args, result, lambda: with_examples(result, names))


def fit(counts: ts.Counts, analyzer: ts.Analyzer, n_distinct: int, args: Namespace) -> ts.LDA:
    """Without --topics, their number follows that of the distinct texts, as far as the terms allow."""
    usual = min(MOST_BY_DEFAULT, math.ceil(math.sqrt(n_distinct) / 2.5)) or 1
    model: ts.LDA = models.new(ts.LDA, analyzer, args, n_topics=args.n_topics or usual)
    try:
        return model.fit(counts)
    except ts.OptionError as error:
        if args.n_topics or error.option != "n_topics":
            raise
    # Only a fit tells how many terms and texts pruning leaves.
    model.set_params(n_topics=1).fit(counts)
    most = min(usual, len(model.terms_) // 2, int((model.coverage(counts) > 0).sum()))
    return model.set_params(n_topics=most).fit(counts) if most > 1 else model


def main_topics(model: ts.LDA, counts: ts.Counts, terms: list[Any]) -> output.ResultTable:
    """A text with none of the model's terms has no topic."""
    shares, known = model.transform(counts), model.coverage(counts) > 0
    found = zip(shares.argmax(axis=1).tolist(), shares.max(axis=1).tolist(), known, strict=True)
    rows = [
        (topic, share, terms[topic][:3]) if has_terms else (None,) * 3 for topic, share, has_terms in found
    ]
    return output.columns(("topic", "share", "terms"), rows)


def with_examples(result: output.ResultTable, names: list[Any]) -> output.ResultTable:
    rows: list[tuple[Any, ...]] = []
    for topic, share, terms, examples in zip(
        result["topic"], result["share"], names, result["texts"], strict=True
    ):
        rows += [(None, None, None)] * bool(rows and examples) + [(topic, share, terms)]
        rows += [(None, None, f"> {output.excerpt(text)}") for text in examples]
    return output.columns(("topic", "share", "terms, and typical texts"), rows)
