"""Real processes that are interrupted, killed, or out of room."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

COMMANDS = {
    "vectorize": "vectorize posts.csv -o out",
    "parts": "vectorize posts.csv --format parquet -o out",
    "market": "vectorize posts.csv --format mtx -o out",
    "index": "index posts.csv -o out",
}
#: Stands still once the new output is written, and before it takes the old one's place.
PAUSE_AT_SYNC = """
import os, threading, time
is_main = lambda: threading.current_thread() is threading.main_thread()
os.fsync = lambda _: is_main() and (print("paused", flush=True), time.sleep(60))
"""


def everything(hidden=True):
    files = [path for path in Path().rglob("*") if hidden or ".termspace-" not in str(path)]
    return {path: path.is_file() and path.read_bytes() for path in files}


@pytest.mark.parametrize("command", ["vectorize", "parts", "index"])
def test_a_kill_leaves_the_earlier_output_whole(run, start, posts, command):
    run(f"{COMMANDS[command]} --max-features 3")
    before = everything()
    process = start(COMMANDS[command], PAUSE_AT_SYNC)
    assert process.stdout.readline() == b"paused\n"
    process.kill()
    process.wait()
    assert everything(hidden=False) == before


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_is_one_line_and_leaves_the_earlier_output_whole(run, error, posts, command):
    import resource

    run(COMMANDS[command])  # Numba's cache is written before the limit is set.
    run(f"{COMMANDS[command]} --max-features 3")
    before, limits = everything(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        message = error(COMMANDS[command])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Cannot write out" in message
    assert "Make room" in message
    assert everything() == before


@pytest.mark.parametrize(("command", "number"), [("vectorize", "SIGINT"), ("index", "SIGTERM")])
def test_a_signal_while_writing_leaves_no_draft_and_no_traceback(run, start, posts, command, number):
    run(f"{COMMANDS[command]} --max-features 3")
    before = everything()
    process = start(f"{COMMANDS[command]} --text text", PAUSE_AT_SYNC)
    assert process.stdout.readline() == b"paused\n"
    process.send_signal(signal.Signals[number])
    assert process.communicate(timeout=30) == (b"", b"")
    assert process.returncode == -signal.Signals[number]
    assert everything() == before


def test_ctrl_c_while_a_report_is_written_leaves_no_draft(start, posts):
    before = everything()
    process = start("report posts.csv -o out.html", PAUSE_AT_SYNC)
    assert process.stdout.readline() == b"paused\n"
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == -signal.SIGINT
    assert everything() == before


def test_a_first_run_says_that_it_compiles_and_ctrl_c_removes_its_copy_of_the_input(start, tmp_path):
    Path("temporary").mkdir()
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(tmp_path / "temporary")}
    process = start("vectorize - -o out", stdin=subprocess.PIPE, env=os.environ | settings)
    process.stdin.write(b"red fox\n" * 200_000)
    process.stdin.close()
    assert process.stderr.readline().startswith(b"Compiling")
    assert os.listdir("temporary")
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == -signal.SIGINT
    assert process.stderr.read() == b""
    assert not os.listdir("temporary")
    assert not Path("out").exists()


def test_a_later_run_says_nothing_of_compiling(run, start, posts):
    run("vectorize posts.csv -o out")
    _, err = start("vectorize posts.csv --text text -o out").communicate()
    assert err.startswith(b"Wrote 200 texts")
