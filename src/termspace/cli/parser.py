"""From the words of a command line to a command and its options."""

import argparse
import difflib
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import termspace as ts
from termspace.cli.options import add_jobs
from termspace.cli.terminal import note

COMMANDS = (
    "report",
    "terms",
    "phrases",
    "topics",
    "context",
    "code",
    "vectorize",
    "index",
    "search",
    "duplicates",
    "train",
    "predict",
    "explain",
    "similar",
    "compile",
)
EXAMPLES = """examples:
  termspace report answers.csv --label shop -o report.html
  termspace terms answers.csv --label shop
  termspace vectorize answers.csv --text answer -o out

`termspace COMMAND --help` shows a command's options, with examples."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        note(f"termspace: error: {message.rstrip('.')}{'' if message.endswith('?') else '.'} "
             f"See `{self.prog} --help`.")  # fmt: skip
        sys.exit(2)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    words = list(sys.argv[1:] if arguments is None else arguments)
    top, commands = build()
    if not words or words[0] not in commands:
        if words and not words[0].startswith("-"):
            top.error(f'There is no command "{words[0]}".{suggestion(words[0], COMMANDS)}')
        top.parse_known_args(words[:1] or ["--help"])
        top.error("The command comes first")
    command = commands[words[0]]
    args, unknown = command.parse_known_intermixed_args(words[1:])
    if unknown:
        flags = re.findall(r"--[\w-]+", command.format_help())
        command.error(f"Unexpected argument {unknown[0]}.{suggestion(unknown[0], flags)}")
    return args


def build() -> tuple[Parser, dict[str, Parser]]:
    layout = argparse.RawDescriptionHelpFormatter
    top = Parser("termspace", description=ts.__doc__, epilog=EXAMPLES, formatter_class=layout)
    top.add_argument("--version", action="version", version=f"termspace {ts.__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"termspace.cli.commands.{name}")
        description = module.__doc__ or ""
        command = commands.add_parser(
            name,
            help=description.partition("\n")[0],
            usage=f"%(prog)s {module.USAGE}",
            description=description,
            formatter_class=layout,
            allow_abbrev=False,  # A new option would break the scripts that shortened an old one.
        )
        module.add_options(command)
        add_jobs(command)
        command.set_defaults(run=module.run, flags=getattr(module, "FLAGS", {}))
    return top, dict(commands.choices)


def suggestion(word: str, known: Sequence[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(word, known, 1))
