import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import termspace as ts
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


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_of_a_page_print_what_it_shows(run, page):
    Path("examples").symlink_to(MANUAL.parents[1] / "examples")
    text = (MANUAL.parents[1] / page).read_text("utf-8")
    sessions = "".join(re.findall(r"(?s)```console\n(.*?)```", text)).split("$ termspace ")[1:]
    assert sessions
    for command, *shown in map(str.splitlines, sessions):
        printed = run("", *shlex.split(command)).out.splitlines()
        assert [line for line in shown if line not in (*printed, "...", "")] == [], command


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
    ("line", "message"),
    [
        ("vectorize -o out --min-df 500", "--min-df 500 removed all"),
        ("vectorize -o out --words 3-20", "--words 3-20 is too long"),
        ("vectorize -o out --words 0", "--words and --chars are both off"),
        ("vectorize -o out --words 16", "--words 16-16 removed them all"),
        ("vectorize -o out --select >>", "--select '>>' is not a CSS selector"),
        ("vectorize -o out --lang es --recipe evomsa --keep-case", "would ignore --keep-case"),
        ("vectorize -o out --jobs 0", "--jobs must be"),
        ("vectorize -o out --method lsa --dimensions 900", "--dimensions 900 is more"),
        ("topics --topics 900", "--topics 900 is more"),
        ("terms --label topic --merge-above 7", "--merge-above must be"),
        ("duplicates --threshold 80", "--threshold must be from 0 to 1"),
        ("report -o a.html --chars 2-3", "Leave out --chars 2-3."),
        ("train --label topic --folds 1", "--folds must be"),
    ],
)
def test_an_error_names_the_flag_that_was_typed(error, posts, line, message):
    assert message in error(f"{line} posts.csv --text text")


def test_users_names_that_look_like_options_are_left_alone(error, write_csv):
    write_csv("min_df.csv", text=["red fox"])
    assert 'min_df.csv has no column "max_df=3"' in error("terms min_df.csv --text max_df=3")


def test_a_bad_byte_far_into_a_csv_never_reaches_a_kernel(error):
    Path("a.csv").write_bytes(b"id,text\n" + "1,año nuevo\n".encode() * 200_000 + b"2,a\xf0\n")
    assert "Line 200002 of a.csv is not valid utf-8" in error("vectorize a.csv --text text -o out")
