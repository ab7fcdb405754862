"""Find the texts of an index that best match a query.

examples:
  termspace search answers.index "long wait"
  termspace search answers.index "long wait" -n 50 -o found.csv
  termspace search papers.index --file questions.csv --id number --json
"""

import re
from argparse import ArgumentParser, Namespace

from termspace.cli import models, options, output, texts
from termspace.cli.terminal import note

USAGE = "INDEX QUERY [options]"
#: An excerpt starts about so many characters before the match.
LEAD = 50


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("index", metavar="INDEX", help="a file from `termspace index`")
    parser.add_argument("typed", nargs="*", metavar="QUERY", help="the words to look for")
    options.add_top(parser, 10, "texts for each query")
    options.add_results(parser)
    options.add_input(parser, id=True, instead_of="QUERY")


def run(args: Namespace) -> None:
    index = models.load(args.index, args, "search", "index")
    queries, query_ids, paths = texts.typed_or_read(args, "query")
    output.check(args, [args.index, *paths], table=True)
    found = [(number, hit) for number, hits in enumerate(index.search(queries, args.top)) for hit in hits]
    result = {"query": [query_ids[number] for number, _ in found]} if query_ids is not None else {}
    result |= {"id": [hit.id for _, hit in found], "score": [hit.score for _, hit in found]}
    if not found:
        note("No text matches.")
    if not index.keep_texts:
        return output.deliver(args, result)
    whole = [index.text(hit.id) for _, hit in found]

    def excerpts() -> output.ResultTable:
        terms = (index.explain(queries[number], hit, 1) for number, hit in found)
        return result | {"text": list(map(excerpt_at_match, whole, terms))}

    return output.deliver(args, result | {"text": whole}, excerpts)


def excerpt_at_match(text: str, terms: list[tuple[str, float]]) -> str:
    match = re.search(re.escape(terms[0][0]), text, re.IGNORECASE) if terms else None
    if not match or match.end() < output.EXCERPT - LEAD:
        return output.excerpt(text)
    start = max(0, match.start() - LEAD)
    return output.excerpt(text, max(start, text.find(" ", start, match.start())))
