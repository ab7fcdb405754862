"""The first answer of a new process, after `termspace compile`: start Python, import, load a file, answer."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import Bench, duration, timed

import termspace as ts

ANSWER = "import sys, termspace as ts; ts.load(sys.argv[1]).{}(['¿Qué le dice un pez a otro? Nada'])"


def python(cache, *arguments):
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)


def main():
    bench = Bench(__doc__, ("work", "whole process", "target"))
    texts, labels = bench.column("tweets_es_humor"), bench.column("tweets_es_humor", "label")
    stems = ts.Analyzer("es", stop_words=True, reduce="stem")
    jobs = {
        "Classifier.predict": lambda: ts.Classifier("es").fit(texts, labels),
        "Index.search": lambda: ts.Index(stems).add(texts),
        "TfIdf.transform": lambda: ts.TfIdf("es").fit(texts),
        "LDA.transform": lambda: ts.LDA("es").fit(texts),
    }
    with tempfile.TemporaryDirectory() as cache:
        seconds, _ = timed(partial(python, cache, "-m", "termspace", "compile"), most=1)
        print(f"| termspace compile | {duration(seconds)} | |", flush=True)
        for name in filter(bench.wants, jobs):
            jobs[name]().save(file := Path(cache, name))
            seconds, _ = timed(partial(python, cache, "-c", ANSWER.format(name.partition(".")[2]), file))
            print(f"| {name} | {duration(seconds)} | under 1 s{' **missed**' * (seconds >= 1)} |", flush=True)


if __name__ == "__main__":
    main()
