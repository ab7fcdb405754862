import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import termspace as ts
from termspace.cli.messages import describe
from termspace.cli.options import ANALYZER_OPTIONS
from termspace.cli.parser import COMMANDS, parse

MANUAL = Path(__file__).parents[2] / "docs" / "command-line.md"


def examples(text):
    return [
        shlex.split(line, comments=True) for line in re.findall(r"(?m)(?:^ *|\| )termspace ([a-z].*)$", text)
    ]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "termspace", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in COMMANDS)
    assert "argparse" in done.stderr
    assert not re.search(r"\| +(numpy|numba|pyarrow|scipy|regex|wcwidth)\n", done.stderr)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_examples_that_parse(run, command):
    found = examples(run(f"{command} --help").out)
    assert len(found) >= 2
    for words in found:
        assert parse(words).run.__module__ == f"termspace.cli.commands.{command}"


def test_the_manual_s_commands_run(run):
    Path("examples").symlink_to(MANUAL.parents[1] / "examples")
    found = examples("".join(re.findall(r"(?s)```sh\n(.*?)```", MANUAL.read_text("utf-8"))))
    assert {words[0] for words in found} == set(COMMANDS)
    for words in found:
        run("", *words)


def test_every_option_of_the_analyzer_that_is_no_function_has_a_flag():
    assert {option.name for option in fields(ts.Analyzer)} - set(ANALYZER_OPTIONS) == {"tokenizer"}


def test_no_arguments_give_the_help(run):
    assert "commands:" in run("").out
    assert run("--version").out == f"termspace {ts.__version__}\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("vectorise a.csv", "Did you mean vectorize?"),
        ("terms a.csv --stopwords", "Did you mean --stop-words?"),
        ("terms a.csv --words two", "such as 1-2"),
        ("terms a.csv -n 0", "from 1 up"),
        ("vectorize a.csv", "-o/--output"),
        ("--json terms a.csv", "The command comes first"),
    ],
)
def test_bad_arguments_are_one_line_and_status_2(error, line, message):
    assert message in error(line, status=2)


def test_a_broken_row_is_one_line_with_its_number(error):
    Path("a.csv").write_text("id,text\n1,red fox\n2,blue owl\n3,old,cat\n4,new bus\n")
    assert "Line 4 of a.csv" in error("terms a.csv --text text")


def test_an_unknown_output_format_shows_before_the_work(error, posts):
    assert ".csv" in error("terms posts.csv --min-df 999 -o terms.doc")


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ("min_df=5 removed all. Lower min_df.", "--min-df 5 removed all. Lower --min-df."),
        ('Try reduce="lemma", or chars=(3, 5).', "Try --reduce lemma, or --chars 3-5."),
        ("threshold must be from 0 to 1", "--threshold must be from 0 to 1"),
        ("spelling=True needs a package", "--spelling needs a package"),
        ('min_df.csv has no column "max_df".', 'min_df.csv has no column "max_df".'),
        ("There is no file data/lang=es/a.csv.", "There is no file data/lang=es/a.csv."),
    ],
)
def test_messages_name_options_and_leave_users_names_alone(python, shell):
    assert describe(ValueError(python)) == shell


def test_a_bad_byte_far_into_a_csv_never_reaches_a_kernel(error):
    Path("a.csv").write_bytes(b"id,text\n" + "1,año nuevo\n".encode() * 200_000 + b"2,a\xf0\n")
    assert "Line 200002 of a.csv is not valid utf-8" in error("vectorize a.csv --text text -o out")
