import ast
import subprocess
import sys
from pathlib import Path

import pytest

import termspace as ts

ROOT = Path(ts.__file__).parent
#: Each may import only from itself and those before it.
LAYERS = (  # noqa: SIM905
    "support engine storage counts text files models search classify cluster explore loading sklearn dask plot "
    "report cli __main__"
).split()
MODULES = [path.relative_to(ROOT) for path in sorted(ROOT.rglob("*.py")) if path != ROOT / "__init__.py"]


def imports(module):
    for node in ast.walk(ast.parse((ROOT / module).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_folder_imports_only_from_those_before_it():
    for module in MODULES:
        later = LAYERS[LAYERS.index(module.parts[0].removesuffix(".py")) + 1 :]
        ours = {name.split(".")[1] for name in imports(module) if name.startswith("termspace.")}
        assert not ours & set(later), module


def test_only_the_engine_compiles_or_starts_threads():
    reserved = ("numba", "llvmlite", "concurrent", "threading.Thread", "multiprocessing")
    for module in MODULES:
        assert module.parts[0] == "engine" or not any(
            name.startswith(reserved) for name in imports(module)
        ), module


def test_the_main_job_imports_no_heavy_package_that_it_does_not_need():
    code = "import sys, termspace as ts; ts.TfIdf().fit_transform(['a']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "pandas", "pyarrow", "matplotlib", "simplemma"} & set(loaded.split())


@pytest.mark.parametrize("name", ts.__all__)
def test_every_public_name_exists_and_has_a_docstring(name):
    assert getattr(ts, name).__doc__
