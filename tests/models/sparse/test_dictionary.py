import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from contract import LABELS, PROBES, TEXTS, ModelContract, check_saved_files, dense
from samples import TOPICS
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import termspace as ts

CODEBOOK = {
    topic: [*words.split()[1:], words[:3] + "*", " ".join(words.split()[:2])]
    for topic, words in TOPICS.items()
}
SMALL = {"price": ["cheap*", "high price"], "café": ["1,000", "waiter"]}
PAIRS = [(category, entry) for category, entries in SMALL.items() for entry in entries]


class TestDictionary(ModelContract):
    model = ts.Dictionary
    dtype = np.int32

    def make(self, *args, **options):
        return ts.Dictionary(CODEBOOK, *args, **options)

    # It learns nothing from texts, so it has nothing to prune and is never unfitted.
    test_no_file_or_pickle_holds_a_pruned_word = None
    test_pruning_and_a_fixed_vocabulary_choose_the_terms = None

    def test_options_set_after_fit_wait_for_the_next(self, fitted):
        model = self.fit().set_params(analyzer="ru", categories=SMALL)
        self.assert_same(model.transform(PROBES), fitted.transform(PROBES))
        assert model.fit([]).categories_ == SMALL

    def test_it_takes_scikit_learns_names_routing_and_error(self, fitted):
        self.assert_same(self.make().fit(X=TEXTS, y=LABELS).transform(X=PROBES), fitted.transform(PROBES))

    def test_it_is_a_scikit_learn_transformer(self):
        pipeline = make_pipeline(self.make(), LogisticRegression())
        grid = {"dictionary__analyzer__strip_accents": [False, True]}
        assert GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS, LABELS).best_score_ > 0.9

    def test_a_notebook_shows_its_size_and_terms(self, fitted):
        assert "4 categories" in fitted._repr_html_()

    def test_bad_input_is_named(self, fitted):
        with pytest.raises(TypeError, match=r"\[text\]"):
            fitted.transform("one text")
        with pytest.raises(TypeError, match="lost the order"):
            fitted.transform(ts.Analyzer().count(TEXTS))

    def test_a_failed_fit_leaves_the_model_as_it_was(self, fitted):
        model = self.fit().set_params(categories={})
        with pytest.raises(ValueError, match="no entries"):
            model.fit(TEXTS)
        self.assert_same(model.transform(PROBES), fitted.transform(PROBES))

    def test_counts_and_tokens_bring_their_analyzer_and_another_is_refused(self, fitted):
        tokens = ts.Analyzer("es", strip_accents=True).tokens(["CAFE"])
        assert self.make().transform(tokens).sum() == self.fit(texts=tokens).transform(["cafe"]).sum() == 1
        with pytest.raises(ValueError, match="were made by"):
            fitted.transform(tokens)

    def test_files_of_every_release_open(self, request):
        def make():
            return self.make(ts.Analyzer("es", stop_words=True, reduce="stem"))

        check_saved_files(request, "Dictionary", make, lambda model: dense(model.transform(PROBES)))

    def test_it_needs_no_fit_even_when_copied(self, fitted):
        model = self.make()
        model.transform(PROBES)
        for twin in (model, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
            self.assert_same(twin.transform(PROBES), fitted.transform(PROBES))
        assert model.set_params(categories=SMALL).transform(["cheap"]).toarray().tolist() == [[1, 0]]

    def test_it_serves_a_classifier(self):
        classifier = ts.Classifier(models=[self.make()]).fit(TEXTS, LABELS)
        assert classifier.score(TEXTS, LABELS) > 0.9


def test_overlapping_matches_count_once_in_each_category():
    model = ts.Dictionary(
        {"price": ["price", "pric*", "high price", "price tag"], "height": ["high"], "none": []}
    )
    counts = model.transform(["A high price tag", "price price", ""])
    assert counts.toarray().tolist() == [[1, 1, 0], [2, 0, 0], [0, 0, 0]]


def test_the_readings_of_a_compound_count_once():
    model = ts.Dictionary({"net": ["wi-fi", "wifi", "wi", "fi"]}, ts.Analyzer(compounds="both"))
    assert model.transform(["Wi-Fi"]).sum() == 1


def test_matches_lists_the_written_words_of_each_entry_and_those_with_none():
    model = ts.Dictionary(
        {"a": ["run", "car*", "!!", "zebra"], "b": ["run"]}, ts.Analyzer("en", reduce="stem")
    )
    assert model.matches(["Runs, runs and running", "RUNS with care"]).to_numpy().tolist() == [
        ["a", "run", "runs", 3, 2],
        ["a", "run", "running", 1, 1],
        ["a", "car*", "care", 1, 1],
        ["a", "!!", "", 0, 0],
        ["a", "zebra", "", 0, 0],
        ["b", "run", "runs", 3, 2],
        ["b", "run", "running", 1, 1],
    ]
    assert model.matches([])["count"].tolist() == [0] * 5


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("names", [("category", "entry"), ("Tema", "x"), ("x", "word"), ("x", "y")])
@pytest.mark.parametrize("order", [1, -1])
def test_a_table_has_its_columns_in_either_order(frame, names, order):
    columns = list(zip(names, map(list, zip(*PAIRS, strict=True)), strict=True))
    assert ts.Dictionary(frame(dict(columns[::order]))).categories_ == SMALL


def test_a_dict_may_be_nested_and_hold_a_single_entry():
    codebook = ts.Dictionary(
        {"food": {"hot": "soup", "cold": {"ice", "beer"}}, 3: ("a", "a", " ")}
    ).categories_
    assert codebook == {"food.hot": ["soup"], "food.cold": ["beer", "ice"], "3": ["a"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'category,entry\nprice,cheap*\nprice,high price\ncafé,"1,000"\ncafé,waiter\n'),
        ("a.csv", "My codes\n\nWords;Code;Notes\ncheap*;price;x\nhigh price;;\n1,000;café;\nwaiter;café;\n"),
        ("a.csv", 'code,word\nprice,cheap*\nPrice.,high price\ncafé,"1,000"\ncafe\u0301,waiter\n'),
        ("a.tsv", "category\tentry\nprice\tcheap*, high price\ncafé\t1,000; waiter\n"),
        ("a.dic", "%\n1\tprice (Money)\n\t02\tcafé\n%\ncheap*\t1\nhigh price\t01\n\n1,000\t2\t\nwaiter\t2\n"),
        ("a.txt", "%\r\n1 price\r\n2 café\r\n%\r\ncheap*  1\r\nhigh price 1\r\n1,000 2\r\nwaiter 2\r\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_people_save_it_and_is_not_needed_after_saving(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    ts.Dictionary(tmp_path / name).save(tmp_path / "model")
    (tmp_path / name).unlink()
    assert ts.load(tmp_path / "model").fit([]).categories_ == SMALL


def test_a_conditional_liwc_entry_gets_its_usual_category_and_a_warning(tmp_path):
    (tmp_path / "a.dic").write_text("%\n1\ta\n2\tb\n%\nkind\t<of>1/2\nlike\t(02 1)2/1\t2\n")
    with pytest.warns(UserWarning, match="kind, like"):
        assert ts.Dictionary(tmp_path / "a.dic").categories_ == {"a": ["like"], "b": ["kind", "like"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "price,cheap\nstaff,waiter\n", "which column has the categories"),
        ("a.csv", "category\nprice\n", 'one named "entry"'),
        ("a.csv", "category,entry\n", "has no entries"),
        ("a.csv", "category,entry\n,cheap\nprice,dear\n", "no category for its first entry"),
        ("a.dic", "%\n1\ta\n%\nword\t7\n", "Line 4 .* category 7"),
        ("a.dic", "%\n1\ta\nword\t1\n", "Line 3"),
        ("a.dic", "2\nword/S\nother\n", "not a LIWC dictionary"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=message):
        ts.Dictionary(tmp_path / name).transform(["a"])


@pytest.mark.parametrize("categories", [None, ["a", "b"], {"a": [1]}, {"a": None}])
def test_what_is_no_codebook_is_refused(categories):
    with pytest.raises(ts.OptionError, match="categories must"):
        ts.Dictionary(categories).transform(["a"])
