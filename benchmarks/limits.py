"""Huge inputs, and inputs past each stated limit, each in a process with a cap on memory and time."""

import subprocess
import sys
import tempfile

from harness import Bench

MOST_GB, MOST_SECONDS = 8, 60
RUN = """
import resource, time, termspace as ts
from termspace import TfIdf, Analyzer as A
resource.setrlimit(resource.RLIMIT_DATA, ({cap}, {cap}))
words = [f"w{{number}} w{{number // 7}}" for number in range(20_000)]
book = "".join(ts.read({corpus!r}, "text"))
start = time.perf_counter()
try:
    {code}
    outcome = "done"
except ValueError as error:
    outcome = "refused: " + str(error)[:70]
print(f"{{time.perf_counter() - start:.1f}} s | {{resource.getrusage(0).ru_maxrss >> 10:,}} MiB | {{outcome}}")
"""
CASES = {
    "a text of 100 MB": "TfIdf().fit_transform([book * 4])",
    "100 MB of Chinese, segmented": "TfIdf(A(segment=True)).fit_transform(['我喜欢猫，' * 7 * 10**6])",
    "a token of 20 MB, stemmed": "TfIdf(A('es', reduce='stem')).fit_transform(['é' * 10**7])",
    "20 MB that almost is an address": "TfIdf().fit_transform(['a.' * 10**7])",
    "100,000 combining marks": "TfIdf().fit_transform(['a' + '\\u0301\\u0316' * 50_000])",
    "two million empty texts": "TfIdf().fit_transform([''] * 2 * 10**6 + ['a'])",
    "a text of over 1 GiB": "TfIdf().fit(['a' * (2**30 + 1)])",
    "17-grams": "A(words=(1, 17))",
    "100,000 nested elements": "A(html=True)('<div>' * 100_000)",
    "100,000 attributes": "A(html=True)('<p ' + ' '.join(f'a{n}=1' for n in range(100_000)) + '>')",
    "100,000 tag names": "A(html=True)(''.join(f'<t{n}></t{n}>' for n in range(100_000)))",
    "reopened formatting tags": "A(html=True)('<p>' + ''.join(f'<b id={n}>' for n in range(1500)) + '<p>x' * 10**5)",
    "a CSV row of 600 MB": "open('f.csv', 'w').write('text,n\\n' + 'a b ' * 150_000_000 + ',1\\n'); list(ts.read('f.csv', 'text'))",  # noqa: E501
    "400 million cosines": "TfIdf().fit(words).similarity(words)",
    "400 million cells": "TfIdf().fit(words).to_frame(words)",
    "2,000 million neighbours": "ts.Index().add(words).neighbors(100_000)",
    "a million bins": "TfIdf().fit(words).similarity_histogram(words, bins=10**6)",
    "20,000 classes to learn": "ts.Classifier().fit(words, words)",
    "20,000 classes to compare": "ts.ClassTfIdf().fit(words, words).similarity()",
    "4,000 topics": "ts.LDA(n_topics=4000).fit(words)",
    "a million axes": "ts.LSA(n_components=10**6).fit(words)",
    "a million keywords": "ts.DenseBagOfWords(keywords=10**6).fit(words)",
    "a report with 20,000 labels": "ts.report.write_report(words, 'r.html', labels=words)",
    "a cloud of 20,000 terms": "ts.plot.cloud(dict.fromkeys(words, 1.0), n=20_000)",
}


def main():
    bench = Bench(__doc__, columns=["input", "time", "peak", "outcome"])
    corpus = str((bench.corpora / "literature_es.parquet").resolve())
    for name in filter(bench.wants, CASES):
        command = [sys.executable, "-c", RUN.format(cap=MOST_GB << 30, corpus=corpus, code=CASES[name])]
        with tempfile.TemporaryDirectory() as folder:
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=MOST_SECONDS)
        print(f"| {name} | {run.stdout.strip() or '| | **failed**: ' + run.stderr[-200:]} |", flush=True)


if __name__ == "__main__":
    main()
