import subprocess
import sys

SCRIPT = """
import sys
from termspace.cli import main

assert main() == 0
print(sorted({"numpy.f2py", "numpy.testing", "pandas"} & set(sys.modules)))
import numpy
print(numpy.testing.assert_equal.__name__, numpy.testing is sys.modules["numpy.testing"])
"""


def test_the_program_imports_numpys_tools_only_if_they_are_used(tmp_path):
    (tmp_path / "a.txt").write_text("one taco\ntwo tacos\n")
    command = [sys.executable, "-c", SCRIPT, "vectorize", tmp_path / "a.txt", "-o", tmp_path / "out"]
    subprocess.run(command, check=True, capture_output=True)  # Compiling may import more.
    assert subprocess.check_output(command, text=True).splitlines() == ["[]", "assert_equal True"]
