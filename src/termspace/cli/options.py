"""The options that several commands share. One that is not given is None, and the library decides."""

import argparse
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

TREATED = {
    "urls": "URLs",
    "mentions": "@mentions",
    "hashtags": "#hashtags",
    "numbers": "numbers",
    "emoji": "emoji",
}
ANALYZER_OPTIONS = (
    "lang", "words", "chars", "lowercase", "strip_accents", "min_length", "html", *TREATED, "punctuation",
    "stop_words", "spelling", "reduce", "segment", "recipe", "compounds", "unify", "extra_stop_words",
)  # fmt: skip
PRUNING_OPTIONS = ("min_df", "max_df", "max_features", "vocabulary")
MODEL_OPTIONS = (
    *PRUNING_OPTIONS,
    "tf",
    "idf",
    "norm",
    "binary",
    "k1",
    "b",
    "formula",
    "window",
    "min_count",
    "epochs",
    "memory",
    "random_state",
)
#: Each method's class, and its name for --dimensions.
METHODS = {
    "tfidf": ("TfIdf", "dimensions"),
    "counts": ("BagOfWords", "dimensions"),
    "bm25": ("BM25", "dimensions"),
    "lsa": ("LSA", "n_components"),
    "lda": ("LDA", "n_topics"),
    "dense": ("DenseBagOfWords", "keywords"),
    "word2vec": ("Word2Vec", "n_components"),
    "doc2vec": ("Doc2Vec", "n_components"),
    "classes": ("ClassTfIdf", "dimensions"),
}
FORMULAS = ("centroid", "original", "bertopic")
RENAMED = {
    "lowercase": "keep-case", "n_jobs": "jobs", "random_state": "seed",
    "n_topics": "topics", "n_components": "dimensions", "keywords": "dimensions",
}  # fmt: skip
SWITCH: dict[str, Any] = {"action": "store_const", "const": True}


def add_input(parser: ArgumentParser, *, label: str = "", id: bool = False, instead_of: str = "") -> None:
    """`label` says what the command does with labels. A file that stands `instead_of` a word is --file."""
    group = parser.add_argument_group("input")
    if instead_of:
        group.add_argument("--file", dest="files", metavar="FILE", help=f"many, in place of {instead_of}")
    else:
        help = (
            "CSV, TSV, xlsx, Parquet, JSON or plain text (one text a line), gzipped or not; "
            "a folder or several files, of tables or of .txt, .md, .html, .docx and .pdf; or - for standard input"
        )
        group.add_argument("files", nargs="+", metavar="FILE", help=help)
    help = "the texts, by name or its beginning; repeat it to join columns (default: the only one of prose)"
    group.add_argument("--text", action="append", metavar="COLUMN", help=help)
    if label:
        group.add_argument("--label", metavar="COLUMN", help=f"{label} (default: a folder's sub-folders)")
    if id:
        group.add_argument("--id", metavar="COLUMN", help="ids to carry to the output")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--encoding", metavar="NAME", help="such as cp1252 (default: detected)")
    group.add_argument("--separator", metavar="MARK", help="such as ';', tab or none (default: detected)")
    group.add_argument(
        "--header",
        type=line_or_none,
        metavar="LINE",
        help="the line of column names, or none (default: detected)",
    )
    parser.set_defaults(label=None, id=None)


def add_analyzer(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what a term is").add_argument
    add("--lang", metavar="CODE", help="such as es (default: detected, where it is needed)")
    add("--words", type=span, metavar="N-M", help="sizes of word n-grams: 1-2 adds pairs, 0 is none")
    add("--chars", type=span, metavar="N-M", help="sizes of character n-grams, such as 2-4")
    add("--stop-words", action=argparse.BooleanOptionalAction, help="remove the language's function words")
    add("--stop-list", metavar="FILE", help="remove these words, one a line; with --stop-words, both")
    add("--extra-stop-words", type=word_list, metavar="A,B", help="remove these words too")
    add("--reduce", choices=["stem", "lemma", "porter", "lancaster"], help="join the forms of a word")
    add("--spelling", **SWITCH, help="mend typos")
    add("--segment", **SWITCH, help="find words in Chinese, Japanese, Thai and the like")
    add("--keep-case", dest="lowercase", action="store_const", const=False, help="do not lower the case")
    add("--strip-accents", **SWITCH, help="count café as cafe")
    help = "keep leaves C++ and Wi-Fi whole, split cuts at every symbol, both adds the parts"
    add("--compounds", choices=["keep", "split", "both"], help=help)
    help = "one spelling for variants of a letter, and read &amp; and <br> (default: on)"
    add("--unify", action=argparse.BooleanOptionalAction, help=help)
    add("--min-length", type=int, metavar="N", help="the fewest characters in a word")
    add("--html", **SWITCH, help="read the visible text of HTML (default for .html files)")
    add("--select", metavar="CSS", help="read only the HTML elements that match")
    for name, things in TREATED.items():
        add(f"--{name}", choices=["keep", "drop", "group"], help=f"group makes all {things} one term")
    add("--punctuation", choices=["keep", "drop"], help="keep makes each mark a term")
    add("--recipe", choices=["evomsa", "b4msa"], help="that system's own rules, in place of all the others")


def add_pruning(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("which terms are kept").add_argument
    add("--min-df", type=amount, metavar="N", help="those in at least N texts, or a share such as 0.01")
    add("--max-df", type=amount, metavar="N", help="those in at most N texts, or a share such as 0.5")
    add("--max-features", type=positive, metavar="N", help="the N that are in most texts")
    add("--vocabulary", metavar="FILE", help="exactly these, one a line")


def add_method(parser: ArgumentParser, default: str) -> None:
    """The choice of a vector model: a new one, or a saved one."""
    add = parser.add_argument_group("model").add_argument
    add("--model", metavar="FILE", help="use this saved model in place of fitting one")
    add("--method", choices=METHODS, help=f"the kind of vectors (default: {default})")
    add(
        "--dimensions",
        "--topics",
        type=positive,
        metavar="N",
        help="for lsa, lda, dense, word2vec and doc2vec",
    )
    add("--tf", choices=["count", "binary", "log", "max", "length"], help="for tfidf")
    add("--idf", choices=["smooth", "plain", "shifted", "none"], help="for tfidf")
    add("--norm", choices=["l2", "l1", "none"], help="for tfidf and dense")
    add("--binary", **SWITCH, help="for counts: 1 if the text holds the term")
    add("--k1", type=float, metavar="X", help="for bm25: how slowly repeats saturate")
    add("--b", type=float, metavar="X", help="for bm25: how much a text's length counts")
    add("--formula", choices=FORMULAS, help="for classes")
    add("--window", type=positive, metavar="N", help="for word2vec: the farthest neighbour on each side")
    add("--min-count", type=positive, metavar="N", help="for word2vec and doc2vec: the rarest word to keep")
    add("--epochs", type=positive, metavar="N", help="for word2vec and doc2vec: the passes of training")
    parser.set_defaults(default_method=default)
    add_seed(parser)
    add_analyzer(parser)
    add_pruning(parser)


def add_results(parser: ArgumentParser, added: str = "") -> None:
    """A command that says what it has `added` to each row writes the input's own table."""
    what = f"the input's rows, with {added}," if added else "the whole result"
    formats = ".csv, .tsv, .xlsx, .parquet, .json or .jsonl"
    parser.add_argument("-o", "--output", metavar="FILE", help=f"write {what} as {formats}")
    add_json(parser)


def add_top(parser: ArgumentParser, default: int, what: str) -> None:
    help = f"how many {what} (default: {default})"
    parser.add_argument("-n", "--top", type=positive, default=default, metavar="N", help=help)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", dest="random_state", type=int, metavar="N", help="the random seed (default: 0)"
    )


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", dest="n_jobs", type=int, metavar="N", help="threads (default: all cores)")


def given(args: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def flag(name: str) -> str:
    """The option that stands for an argument in Python."""
    return "--" + RENAMED.get(name, name.replace("_", "-"))


def refuse(args: Namespace, names: Iterable[str], because: str) -> None:
    """An option that would be ignored is an error."""
    if ignored := given(args, names):
        raise ValueError(f"{', '.join(map(flag, ignored))} would be ignored: {because}. Leave that out.")


def line_or_none(text: str) -> int:
    """False for "none", which is not the None of an option left out."""
    if text != "none" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f'expected a line, counted from 1, or none, got "{text}"')
    return text != "none" and int(text)


def span(text: str) -> tuple[int, ...]:
    """The empty tuple for "0", which is not the None of an option left out."""
    if not (sizes := re.fullmatch(r"(\d+)(?:[-,:](\d+))?", text)):
        raise argparse.ArgumentTypeError(f'expected a size or a range such as 1-2, got "{text}"')
    return () if text == "0" else (int(sizes[1]), int(sizes[2] or sizes[1]))


def word_list(text: str) -> list[str]:
    return text.replace(",", " ").split()


def amount(text: str) -> float:
    return int(text) if text.isdecimal() else float(text)


def whole(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f'expected a whole number from {least} up, got "{text}"')
    return int(text)


def positive(text: str) -> int:
    return whole(text, 1)
