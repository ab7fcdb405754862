"""The library leaves the settings of the program that uses it as it found them."""

import json
import subprocess
import sys
from pathlib import Path

PROGRAM = """
import csv, decimal, gc, json, locale, logging, mimetypes, multiprocessing, os, pickle, random, signal, socket
import sys, tempfile, threading, warnings

# What these do when they are imported is their own affair.
import dask.dataframe, matplotlib, numba, numpy, pandas, pyarrow, scipy.linalg, scipy.stats, sklearn, threadpoolctl
import nltk, sklearn.feature_extraction.text
matplotlib.use("agg")
libraries = threadpoolctl.ThreadpoolController()

def settings():
    os.umask(umask := os.umask(0))
    found = {
        "environment": dict(os.environ),
        "folder": (os.getcwd(), umask),
        "import path": (sys.path, sys.meta_path),
        "streams and hooks": (sys.stdout, sys.stdout.errors, sys.stderr, sys.excepthook, threading.excepthook),
        "interpreter": (sys.getrecursionlimit(), sys.getswitchinterval(), sys.get_int_max_str_digits()),
        "warnings": (warnings.filters, warnings.showwarning),
        "locale": locale.setlocale(locale.LC_ALL),
        "garbage collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "signals": [signal.getsignal(number) for number in sorted(signal.valid_signals())],
        "logging": (logging.root.level, logging.root.handlers, logging.root.manager.disable),
        "threads": (threading.enumerate(), multiprocessing.get_start_method(allow_none=True)),
        "sockets": socket.getdefaulttimeout(),
        "decimal": decimal.getcontext().prec,
        "csv": (csv.field_size_limit(), csv.list_dialects()),
        "random": (hash(random.getstate()), hash(pickle.dumps(numpy.random.get_state()))),
        "numpy": (numpy.geterr(), numpy.get_printoptions()),
        "BLAS and OpenMP": libraries.info(),
        "numba": {name: value for name, value in vars(numba.config).items() if name.isupper()},
        "arrow": (pyarrow.cpu_count(), pyarrow.io_thread_count(), pyarrow.default_memory_pool().backend_name),
        "pandas": pandas.describe_option(_print_desc=False),
        "scikit-learn": sklearn.get_config(),
        "matplotlib": dict(matplotlib.rcParams),
        "dask": dask.config.config,
    }
    return {name: repr(value) for name, value in found.items()}

before = settings()

import termspace as ts
from termspace.cli.warm_up import USES

for use in USES:
    use()
answers = ts.read(sys.argv[1], text="respuesta", label="tienda")
for options in ({"html": True, "reduce": "lemma", "spelling": True}, {"segment": True, "reduce": "lancaster"}):
    ts.Analyzer("en", stop_words=True, **options)("<p>The parcels came laet 我喜欢猫")
model = ts.TfIdf(ts.detect_language(answers)).fit(answers)
model.save("model")
ts.load("model").to_frame(["el pedido"])
ts.plot.cloud({"pedido": 2, "tarde": 1}).figure.savefig("cloud.png")
ts.report.write_report(answers, "report.html")

after = settings()
with open("changes.json", "w") as file:
    json.dump({name: [before[name], after[name]] for name in before if before[name] != after[name]}, file)
"""


def test_using_every_feature_changes_no_setting_of_the_host(tmp_path):
    answers = Path(__file__).parents[1] / "examples" / "answers.csv"
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, answers], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "changes.json").read_text()) == {}
