import json
import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import termspace.engine
from termspace.support import compiling

ROOT = Path(__file__).parents[2]
SERVE = """
import pathlib, pickle, sys, termspace as ts
from termspace.cli import main

answers = ts.read(sys.argv[1], text="respuesta", label="tienda")
for path in sorted(pathlib.Path(sys.argv[2]).glob("format-*/*.termspace")):
    for model in (ts.load(path), ts.load(path, mapped=True), pickle.loads(pickle.dumps(ts.load(path), 5))):
        use = next(getattr(model, name) for name in ("search", "predict", "transform") if hasattr(model, name))
        use(["Un taco 🌮"]), use(list(answers) * 200)
for dtype in ("float32", "float64"):
    ts.sklearn.TfidfVectorizer(ngram_range=(1, 2), max_features=50, dtype=dtype).fit(answers).transform(["a"])
for command in ("report --label tienda -o r.html", "train --label tienda -o m", "topics", "duplicates", "terms"):
    assert main([*command.split(), sys.argv[1], "--text", "respuesta"]) == 0
"""


def python(folder, *arguments):
    settings = {"NUMBA_CACHE_DIR": str(folder / "kernels"), "TERMSPACE_CACHE": str(folder / "user")}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | settings, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """A folder whose cache holds only what the command built."""
    folder = tmp_path_factory.mktemp("compiled")
    done = python(folder, "-m", "termspace", "compile", "--json")
    assert done.returncode == 0, done.stderr
    (build,) = folder.glob("kernels/termspace/*")
    assert json.loads(done.stdout) == {"kernels": len(os.listdir(build)), "folders": [str(build)]}
    return folder


def test_it_builds_every_kernel(compiled):
    for module in pkgutil.walk_packages(termspace.engine.__path__, "termspace.engine."):
        import_module(module.name)
    dispatchers = [files.args[0] for files in compiling.KERNEL_FILES]
    kernels = {f"{kernel.py_func.__module__}.{kernel.__name__}" for kernel in dispatchers}
    built = {f"termspace.engine.{file.name.partition('-')[0]}" for file in compiled.glob("kernels/*/*/*")}
    assert kernels == built, "Add a use of each new kernel to cli/warm_up.py"


def test_after_it_saved_models_and_commands_compile_nothing(compiled):
    before = set(compiled.glob("kernels/*/*/*"))
    done = python(compiled, "-c", SERVE, ROOT / "examples" / "answers.csv", ROOT / "tests" / "saved")
    assert done.returncode == 0, done.stderr
    assert {file.name for file in set(compiled.glob("kernels/*/*/*")) - before} == set()


def test_it_fails_if_the_kernels_cannot_be_kept(error, monkeypatch, tmp_path):
    monkeypatch.setattr("termspace.cli.warm_up.USES", [lambda: termspace.Analyzer()("a cat")])
    (tmp_path / "a file").touch()
    monkeypatch.setattr(
        "termspace.engine.runtime.kernel_cache._build_folders", lambda: [tmp_path / "a file" / "x"]
    )
    assert f"could not be kept in {tmp_path / 'a file'}" in error("compile")
