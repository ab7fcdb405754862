import csv
import json
import subprocess
import sys
from typing import NamedTuple

import pytest
from samples import topical_texts

from termspace.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_lines_of_progress(monkeypatch):
    """They come after some seconds, so what a command prints would depend on the machine's speed."""
    monkeypatch.setattr("termspace.support.progress.LOG_SECONDS", 1e9)


@pytest.fixture
def run(capsys):
    """Runs a command in this process: the words of `line`, then any that hold spaces."""

    def run(line, *more, status=0):
        try:
            code = main([*line.split(), *more])
        except SystemExit as exit:
            code = exit.code
        outcome = Outcome(code, *capsys.readouterr())
        assert code == status, outcome.err
        return outcome

    return run


@pytest.fixture
def error(run):
    """Runs a command that must fail, and returns its one line."""

    def error(line, *more, status=1):
        outcome = run(line, *more, status=status)
        assert not outcome.out
        assert outcome.err.count("termspace: error: ") == 1
        last = outcome.err.splitlines()[-1]
        assert last.startswith("termspace: error: ")
        return last

    return error


@pytest.fixture
def start():
    """Starts a command as a process of its own, after some Python."""
    started = []

    def start(line, before="", **options):
        quiet = "import termspace.support.progress as progress; progress.LOG_SECONDS = 1e9"
        code = f"import sys\n{before}\n{quiet}\nfrom termspace.cli import main\nsys.exit(main())"
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([sys.executable, "-c", code, *line.split()], **pipes | options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def write_csv():
    def write_csv(name, **columns):
        with open(name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])

    return write_csv


class Posts(NamedTuple):
    ids: list
    texts: list
    labels: list


@pytest.fixture
def posts(write_csv):
    """posts.csv, with the columns key, text and topic."""
    posts = Posts([f"{number:03}" for number in range(7, 207)], *topical_texts(200))
    write_csv("posts.csv", key=posts.ids, text=posts.texts, topic=posts.labels)
    return posts
