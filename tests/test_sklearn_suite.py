"""scikit-learn's own tests of its text module, run where they are installed, with our classes swapped in."""

import re
import subprocess
import sys

RUN = """
import sys, pytest
from sklearn.feature_extraction import text
from termspace import sklearn as ours

class Swap:
    def pytest_collection_modifyitems(self, items):
        for item in items:
            assert item.module.CountVectorizer is ours.CountVectorizer
            assert item.module.TfidfVectorizer is ours.TfidfVectorizer
            assert item.module.HashingVectorizer is ours.HashingVectorizer

text.CountVectorizer, text.TfidfVectorizer = ours.CountVectorizer, ours.TfidfVectorizer
text.HashingVectorizer = ours.HashingVectorizer
options = ["-q", "-p", "no:cacheprovider", "--pyargs", "sklearn.feature_extraction.tests.test_text"]
sys.exit(pytest.main(options, plugins=[Swap()]))
"""


def test_scikit_learns_own_tests_pass_with_our_classes(tmp_path):
    run = subprocess.run([sys.executable, "-c", RUN], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr
    summary = run.stdout.splitlines()[-1]
    assert int(re.match(r"(\d+) passed", summary)[1]) >= 127  # As many as scikit-learn 1.5 has.
    assert "skipped" not in summary
