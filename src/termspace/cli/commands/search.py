"""Find the texts of an index that best match a query.

A query may hold "a phrase", +required and -excluded words, and a prefix*.

examples:
  termspace search answers.index long wait
  termspace search answers.index '"long wait" -phone refund*' -n 50 -o found.csv
  termspace search papers.index --file questions.csv --id number --json
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import termspace as ts
from termspace.cli import models, options, output, texts
from termspace.cli.terminal import note

USAGE = "INDEX QUERY [options]"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("index", metavar="INDEX", help="a file from `termspace index`")
    parser.add_argument("typed", nargs="*", metavar="QUERY", help="the words to look for")
    parser.add_argument("--no-syntax", action="store_true", help="read quotes, +, - and * as plain text")
    options.add_top(parser, 10, "texts for each query")
    options.add_results(parser)
    options.add_input(parser, id=True, instead_of="QUERY")


def run(args: Namespace) -> None:
    index = models.load(args.index, args, "search", "index")
    queries, query_ids, paths = texts.typed_or_read(args, "query")
    output.check(args, [args.index, *paths], table=True)
    results = index.search(queries, args.top, syntax=not args.no_syntax)
    found = [(number, hit) for number, hits in enumerate(results) for hit in hits]
    result = {"query": [query_ids[number] for number, _ in found]} if query_ids is not None else {}
    result |= {"id": [hit.id for _, hit in found], "score": [hit.score for _, hit in found]}
    if not found:
        note("No text matches.")
    if not index.keep_texts:
        return output.deliver(args, result)

    def excerpts() -> output.ResultTable:
        shown = (
            marked(index.snippet(queries[number], hit, output.EXCERPT, syntax=not args.no_syntax), hit)
            for number, hit in found
        )
        return result | {"text": list(shown)}

    return output.deliver(args, result | {"text": [hit.text for _, hit in found]}, excerpts)


def marked(snippet: ts.Snippet, hit: ts.Hit) -> str:
    """On one line, with each match in brackets, which last through a pipe as colours do not."""
    text = snippet.text
    for start, end in reversed(snippet.matches):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return (
        "..." * (snippet.start > 0) + " ".join(text.split()) + "..." * (snippet.end < len(hit.text.rstrip()))
    )
