"""Write one web page about the texts: terms, labels, topics, trends, a map and near-duplicates.

The page holds all that it needs, and asks nothing of the network. It holds the texts too, unless you give
--no-texts, so whoever gets it can read them.

examples:
  termspace report answers.csv -o report.html
  termspace report answers.xlsx --text respuesta --label tienda -o report.html
  termspace report answers.csv --date fecha --weight factor --no-texts -o public.html
"""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from termspace.cli import models, options, output, texts
from termspace.cli.stopping import unwinding
from termspace.cli.terminal import counted, note

USAGE = "FILE -o PAGE [options]"
#: What errors call the options of `write_report`.
FLAGS = {"dates": "--date", "weights": "--weight", "labels": "--label"}
_SETTINGS = (
    "title",
    "n_topics",
    "dates",
    "period",
    "weights",
    "include_texts",
    "page_lang",
    "random_state",
    "n_jobs",
)


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="PAGE", help="the .html file to write")
    parser.add_argument("--title", help="the page's heading (default: the file's name)")
    help = "how many topics (default: chosen from the texts)"
    parser.add_argument("--topics", dest="n_topics", type=options.positive, metavar="N", help=help)
    add = parser.add_argument
    add("--date", dest="dates", metavar="COLUMN", help="dates, for trends")
    add("--period", choices=["day", "week", "month", "year"], help="for dates (default: by their span)")
    add("--weight", dest="weights", metavar="COLUMN", help="survey weights, for every share")
    help = "leave out the texts and their ids, for a page to share widely"
    add("--no-texts", dest="include_texts", action="store_const", const=False, help=help)
    help = "the page's own words: en or es (default: es if the texts are Spanish)"
    add("--page-lang", metavar="CODE", help=help)
    options.add_json(parser)
    options.add_seed(parser)
    options.add_input(parser, label="the groups to compare", id=True)
    options.add_analyzer(parser)


def run(args: Namespace) -> None:
    from termspace.report.writing import LAST_STEP, write_report

    if Path(args.output).suffix.lower() not in ("", ".html", ".htm"):
        raise ValueError(f"A report is a web page, so {args.output} is no name for it. End it with .html.")
    corpus = texts.read(args)
    output.check(args, [corpus])
    settings = options.given(args, _SETTINGS)
    settings |= models.typed_options(args, corpus)
    writing = ExitStack()

    def unwind_once_writing(step: str) -> None:
        if step == LAST_STEP:
            writing.enter_context(unwinding())

    with writing:
        summary = write_report(
            corpus, args.output, label_name=args.label, progress=unwind_once_writing, **settings
        )
    if summary.lang_detected:
        models.note_language(summary.lang)
    if args.json:
        output.print_json(asdict(summary) | {"files": [args.output]})
    else:
        note(f"Wrote a report on {counted(summary.n_texts, 'text')} to {args.output}. Open it in a browser.")
