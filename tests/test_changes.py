"""A change to an index or a model is whole or is not made, whatever interrupts it or runs beside it."""

import multiprocessing
import pickle
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from contract import LABELS, TEXTS

import termspace as ts

FEW, MORE = TEXTS[:40], TEXTS[40:80]


def run_with_interrupt(change, target, step):
    """Raise KeyboardInterrupt before the line of ours with this number. Return how many lines ran."""
    lines = count()

    def trace(frame, event, _):
        if "termspace" not in frame.f_globals.get("__name__", ""):
            return None
        # Python raises no KeyboardInterrupt between the end of a `with` block and its exit, but a trace can.
        if event == "line" and frame.f_code.co_name not in ("swap", "__get__") and next(lines) == step:
            raise KeyboardInterrupt
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        change(target)
    except KeyboardInterrupt:
        pass
    finally:
        sys.settrace(earlier)
    return next(lines)


def index(model=None):
    return ts.Index(model, keep_texts=True, n_jobs=1).add(FEW, [f"t{n}" for n in range(40)])


def learner(kind, **options):
    return lambda: kind(n_jobs=1, **options).fit(FEW, LABELS[:40])


CHANGES = {
    "add": (index, lambda index: index.add(MORE, range(40))),
    "add under a fitted model": (lambda: index(ts.TfIdf().fit(FEW)), lambda index: index.add(MORE)),
    "upsert": (index, lambda index: index.upsert(MORE[:2], ["t1", "new"], {"grade": [1, 2]})),
    "remove": (index, lambda index: index.remove(["t1", "t2"])),
    "remove most": (index, lambda index: index.remove([f"t{n}" for n in range(30)])),
    "search": (lambda: index().add(MORE).remove([41]), lambda index: index.explain("tacos", "t3")),
    "fit": (learner(ts.TfIdf), lambda model: model.fit_transform(MORE)),
    "partial_fit": (learner(ts.BM25), lambda model: model.partial_fit(MORE)),
    "merge": (learner(ts.ClassTfIdf), lambda model: model.merge(2)),
    "LSA": (learner(ts.LSA, n_components=3), lambda model: model.fit(MORE)),
    "LDA": (learner(ts.LDA, n_topics=3, max_iter=5), lambda model: model.partial_fit(MORE)),
    "LDA merge": (learner(ts.LDA, n_topics=3, max_iter=5), lambda model: model.merge([0, 2])),
    "Clusters": (learner(ts.Clusters, analyzer="es", n_clusters=3), lambda model: model.fit(MORE)),
    "Clusters merge": (learner(ts.Clusters, analyzer="es", n_clusters=3), lambda model: model.merge([0, 2])),
    "rename": (learner(ts.Clusters, analyzer="es", n_clusters=3), lambda model: model.rename({1: "Food"})),
    "Classifier": (learner(ts.Classifier), lambda model: model.fit(MORE, LABELS[40:80])),
}


@pytest.mark.parametrize("name", CHANGES)
def test_ctrl_c_at_any_moment_leaves_the_old_state_or_the_new(name):
    make, change = CHANGES[name]
    change(changed := make())
    outcomes = {pickle.dumps(make()), pickle.dumps(changed)}
    n_lines = run_with_interrupt(change, make(), None)
    for step in {*random.Random(0).sample(range(n_lines), 15), *range(n_lines - 25, n_lines, 2)}:
        run_with_interrupt(change, target := make(), step)
        assert pickle.dumps(target) in outcomes, step


@pytest.fixture
def quick_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.parametrize("model", [ts.TfIdf(min_df=30), ts.LDA(n_topics=3, max_iter=3)], ids=repr)
def test_threads_that_share_partial_fit_lose_no_batch(model, quick_switches):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(model.partial_fit, [TEXTS[first : first + 20] for first in range(0, 400, 20)]))
    assert model.vocabulary_.totals.n_texts == 400


def test_a_reader_keeps_the_model_that_it_began_with():
    model = ts.TfIdf().fit(FEW)
    expected = model.transform(MORE)

    def refitting():
        model.fit(["something else"])
        yield from MORE

    assert (model.transform(refitting()) != expected).nnz == 0


def test_threads_that_add_and_remove_keep_ids_with_their_texts(quick_switches):
    shared = ts.Index(keep_texts=True)

    def work(n):
        shared.add([f"word{n}", "passing"], [n, f"gone{n}"]).remove([f"gone{n}"])
        return shared.search(f"word{n}")[0].id, shared.text(n)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(60))) == [(n, f"word{n}") for n in range(60)]
    assert sorted(shared.ids_) == list(range(60))


class SlowTfIdf(ts.TfIdf):
    takes_counts = True
    started, go = threading.Event(), threading.Event()

    def learn_transform(self, texts, labels):
        if not self.started.is_set():
            self.started.set()
            self.go.wait(60)
        return super().learn_transform(texts, labels)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("busy_with", ["add", "search"])
def test_a_child_forked_while_a_thread_works_can_use_the_index(busy_with):
    def slow():
        yield "a"
        SlowTfIdf.started.set()
        SlowTfIdf.go.wait(60)

    ts.Index(ts.TfIdf()).add(FEW).add(MORE).search("tacos")  # The child need compile nothing.
    SlowTfIdf.started.clear(), SlowTfIdf.go.clear()
    shared = ts.Index(SlowTfIdf()).add(FEW)
    work = (lambda: shared.add(slow())) if busy_with == "add" else (lambda: shared.search("tacos"))
    (thread := threading.Thread(target=work)).start()
    assert SlowTfIdf.started.wait(60)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: (shared.search("tacos"), shared.add(MORE).search("tacos"))
    )
    child.start()
    child.join(60)
    SlowTfIdf.go.set(), child.kill(), thread.join()
    assert child.exitcode == 0
