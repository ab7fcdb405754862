import io
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from termspace.cli import main, terminal
from termspace.cli.output import print_table
from termspace.support import progress

HOSTILE = "fox \x1b[2J \x1b]0;title\x07 \x9b31m \u202eeulb\u2066 a\rb\nc\x08\x7f"


class Console(io.TextIOWrapper):
    def __init__(self, encoding="utf-8"):
        super().__init__(io.BytesIO(), encoding)

    def isatty(self):
        return True

    def text(self):
        self.flush()
        return self.buffer.getvalue().decode(self.encoding)


def controls(text):
    found = {char for char in text if unicodedata.category(char) in ("Cc", "Cf")}
    return found - {"\n"}


@pytest.mark.parametrize("options", ["", "--json"])
def test_no_control_in_a_text_label_id_or_column_name_reaches_the_terminal(run, write_csv, options):
    write_csv(
        "a.csv", **{"key": [HOSTILE, "b"], HOSTILE: [f"the red {HOSTILE}"] * 2, "kind": ["\x1b[1m", "b"]}
    )
    run("index a.csv --id key -o a.index --text", "column 2")
    outcomes = [run(f"search a.index fox {options}")]
    for command in ("duplicates --id key", "terms --by kind --punctuation keep", "topics"):
        outcomes.append(run(f"{command} a.csv {options} --text", "column 2"))
    outcomes.append(run("terms a.csv --text absent", status=1))
    for outcome in outcomes:
        assert "fox" in outcome.out + outcome.err
        assert not controls(outcome.out + outcome.err)
    assert not options or outcomes[0].json[0]["id"] == HOSTILE


def test_columns_line_up_whatever_the_script(capsys):
    print_table({"term": ["我喜欢", "👩‍🔬", "🇲🇽", "e\u0301", "❤️", "abcdef"], "n": [1, 2, 3, 4, 5, 10]})
    assert capsys.readouterr().out.splitlines() == [
        "term     n",
        "我喜欢   1",
        "👩‍🔬       2",
        "🇲🇽       3",
        "e\u0301        4",
        "❤️       5",
        "abcdef  10",
    ]


def test_on_a_terminal_prose_wraps_under_itself(monkeypatch):
    monkeypatch.setenv("COLUMNS", "45")
    monkeypatch.setattr(sys, "stdout", console := Console())
    print_table({"id": [7], "text": ["猫" * 30]})
    assert console.text().splitlines()[1:] == [" 7  " + "猫" * 20, "    " + "猫" * 10]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_console_that_cannot_encode_a_script_gets_escapes(monkeypatch, options):
    Path("книги.txt").write_text("кот 😀\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", out := Console("cp1252"))
    monkeypatch.setattr(sys, "stderr", err := Console("ascii"))
    assert main(["terms", "книги.txt", *options]) == 0
    assert r"\u043a\u043e\u0442" in out.text()
    assert (r"\ud83d\ude00" if options else r"\U0001f600") in out.text()
    assert main(["terms", "нет.txt"]) == 1
    assert r"\u043d" in err.text()


def test_progress_is_wiped_from_a_terminal_before_the_next_line(monkeypatch):
    monkeypatch.setattr(sys, "stderr", console := Console())
    with progress.show_progress():
        progress.report_progress("Reading")
        terminal.note("Done")
    assert console.text() == "\rReading\r       \rDone\n"


def test_a_log_gets_progress_only_from_long_work(run, posts, monkeypatch):
    assert "Reading:" not in run("vectorize posts.csv -o out").err
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    assert "Reading: 200 texts\n" in run("vectorize posts.csv -o out").err


@pytest.mark.parametrize("line", ["terms posts.csv --text text --lang es", "--help"])
def test_a_closed_pipe_is_no_error(run, start, posts, line):
    run("terms posts.csv")
    reader, writer = os.pipe()
    os.close(reader)
    process = start(line, stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 0)


def test_work_goes_on_when_nobody_reads_the_notes(start, posts):
    process = start("vectorize posts.csv -o out", stdout=subprocess.DEVNULL)
    process.stderr.close()
    assert process.wait() == 0
    assert Path("out/matrix.npz").exists()


def test_streams_that_the_shell_closed_are_no_error(posts, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["terms", "posts.csv"]) == 0
