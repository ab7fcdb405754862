"""Each test runs a copy of the package, to which it adds a small kernel and, in another file, its callee."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termspace as ts
from termspace.engine.runtime.kernel_cache import KEPT_BUILDS

CALLEE = "from termspace.engine.runtime.compiler import step\n@step\ndef number(): return {}\n"
CALLER = """
from termspace.engine.callee import number
from termspace.engine.runtime.compiler import lean_kernel
@lean_kernel
def plus(x): return x + number()
"""
PROGRAM = """
from termspace.engine.caller import plus
{}
print(plus(10), "compiled" if plus.stats.cache_misses else "cached")
"""
# Permissions do not stop root, so the process refuses its own writes.
READ_ONLY = """
import sys
def refuse(event, args):
    writes = event in ("os.mkdir", "os.utime") or event == "open" and "w" in str(args[1])
    if writes and {part!r} in str(args[0]):
        raise OSError(30, "Read-only file system")
sys.addaudithook(refuse)
"""


class Install:
    def __init__(self, root):
        self.root, self.engine = root, root / "termspace" / "engine"
        shutil.copytree(
            Path(ts.__file__).parent, root / "termspace", ignore=shutil.ignore_patterns("__pycache__")
        )
        (self.engine / "caller.py").write_text(CALLER)
        (self.engine / "callee.py").write_text(CALLEE.format(1))

    def run(self, before="", **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        done = subprocess.run(
            [sys.executable, "-B", "-c", PROGRAM.format(before)],
            env=inherited | {"TERMSPACE_CACHE": str(self.root / "user")} | variables,
            cwd=self.root,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    def kernels(self, folder=""):
        return list((self.root / folder).rglob("kernels-*/*"))


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_an_edit_to_a_callee_in_another_file_is_seen(install):
    assert [install.run(), install.run()] == ["11 compiled", "11 cached"]
    (install.engine / "callee.py").write_text(CALLEE.format(2))
    assert install.run() == "12 compiled"


def test_a_process_that_outlives_an_upgrade_saves_nothing(install):
    assert (
        install.run(f"open('termspace/engine/callee.py', 'w').write({CALLEE.format(2)!r})") == "11 compiled"
    )
    assert install.kernels() == []


def test_kernels_with_bounds_checks_are_kept_apart(install):
    assert [install.run(), install.run(NUMBA_BOUNDSCHECK="1")] == ["11 compiled"] * 2


def test_only_the_builds_that_were_used_last_are_kept(install):
    home = install.root / "chosen" / "termspace"
    old = [f"kernels-{age:016x}" for age in range(9)]
    for age, name in enumerate([*old, "kernels-of-somebody-else"]):
        (home / name).mkdir(parents=True)
        os.utime(home / name, (1000 - age, 1000 - age))
    install.run(NUMBA_CACHE_DIR=str(home.parent))
    (kernel,) = install.kernels()
    assert set(os.listdir(home)) == {kernel.parent.name, *old[: KEPT_BUILDS - 1], "kernels-of-somebody-else"}


def test_a_read_only_cache_is_used_wherever_it_was_moved(install, tmp_path_factory):
    install.run()
    install.root = shutil.move(install.root, tmp_path_factory.mktemp("image") / "moved")
    assert install.run(READ_ONLY.format(part="")) == "11 cached"


def test_a_read_only_package_uses_the_folder_of_the_user(install):
    read_only = READ_ONLY.format(part="__pycache__")
    assert [install.run(read_only), install.run(read_only)] == ["11 compiled", "11 cached"]
    assert len(install.kernels()) == len(install.kernels("user")) == 1


def test_it_runs_where_no_cache_can_be_written(install):
    assert install.run(READ_ONLY.format(part=""), TERMSPACE_CACHE="~nobody-of-this-name/x") == "11 compiled"
    assert install.kernels() == []


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_full_disk_stops_no_work_and_leaves_no_part_of_a_file(install):
    assert install.run("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))") == "11 compiled"
    assert install.kernels() == []


def test_a_damaged_kernel_is_built_again(install):
    install.run()
    (kernel,) = install.kernels()
    kernel.write_bytes(kernel.read_bytes()[:-100])
    assert [install.run(), install.run()] == ["11 compiled", "11 cached"]
