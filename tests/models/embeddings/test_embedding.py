"""What Word2Vec and Doc2Vec both promise."""

import random
import tracemalloc

import numpy as np
import pytest
from contract import LABELS, PROBES, TEXTS, ModelContract
from samples import TOPICS

import termspace as ts
from termspace.storage import container

LEARNING = "termspace.engine.embeddings.learning"


class EmbeddingContract(ModelContract):
    options = {"n_components": 20}  # noqa: RUF012
    sparse = False

    @pytest.fixture
    def small_steps(self, monkeypatch):
        """Makes the small texts take the paths of a large corpus."""
        for name, size in {
            f"{LEARNING}._MOST_COUNTED": 10_000,
            f"{LEARNING}._STEP": 8000,
            f"{LEARNING}._SECTION_WORDS": 2000,
            f"{LEARNING}._WINDOW_BLOCK": 64,
            f"{LEARNING}._TEXT_BLOCK": 256,
            f"{LEARNING}._IDS_PER_THREAD": 500,
            "termspace.engine.embeddings.skipgram._SMALLEST_GRID_VOCABULARY": 1,
            "termspace.models.base.rounds.PART_BYTES": 15_000,
        }.items():
            monkeypatch.setattr(name, size)

    def test_explain_gives_the_heaviest_named_weights(self, fitted):
        words, weights = zip(*fitted.explain("orbit rocket launch", n=5), strict=True)
        assert len(words) == 5
        assert set(words) <= set(TOPICS["space"].split())
        assert list(weights) == sorted(weights, reverse=True)
        assert fitted.explain("unknown") == []

    def test_a_large_corpus_gives_the_same_bits_in_any_form_and_on_any_threads(self, small_steps, request):
        expected = self.fit(n_jobs=1).transform(PROBES)
        request.getfixturevalue("small_batches")
        tokens = self.model.default_analyzer().tokens([*TEXTS, "words of another text"])[:-1]
        for texts in (iter(TEXTS), tokens):
            np.testing.assert_array_equal(self.fit(texts=texts, n_jobs=3).transform(PROBES), expected)
        assert not np.array_equal(self.fit(random_state=1).transform(PROBES), expected)

    def test_texts_of_one_topic_come_together_even_if_they_come_sorted(self, small_steps):
        labels, texts = map(np.array, zip(*sorted(zip(LABELS, TEXTS, strict=True)), strict=True))
        cosines, same = self.fit(texts=texts).similarity(texts), labels[:, None] == labels
        assert cosines[same].mean() > cosines[~same].mean() + 0.5

    def test_memory_does_not_follow_the_text(self, monkeypatch):
        for name in ("_MOST_COUNTED", "_STEP", "_SECTION_WORDS", "_SAMPLE_WORDS"):
            monkeypatch.setattr(f"{LEARNING}.{name}", 1 << 16)
        monkeypatch.setattr("termspace.models.base.rounds.PART_BYTES", 500_000)
        monkeypatch.setattr("termspace.text.inputs.BATCH_BYTES", 1 << 16)
        monkeypatch.setattr("termspace.text.tokens.keep_freed_memory", lambda: None)

        def peak(copies):
            tracemalloc.start()
            self.make(epochs=1, n_jobs=1).fit(text for _ in range(copies) for text in TEXTS)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            return most

        peak(1)
        assert peak(400) < 1.3 * peak(40)

    def test_it_reports_progress_and_an_interruption_leaves_it_as_it_was(self, fitted):
        def interrupt(message):
            if message.startswith("Training") and not message.endswith(" 0%"):
                raise KeyboardInterrupt

        model = self.fit()
        with ts.show_progress(interrupt), pytest.raises(KeyboardInterrupt):
            model.fit(TEXTS[:200])
        self.assert_same(model.transform(PROBES), fitted.transform(PROBES))

    def test_its_totals_are_those_of_counting(self):
        ours, counted = self.fit(min_count=1).vocabulary_.totals, ts.Analyzer().count(TEXTS).totals
        assert (ours.terms.to_list(), ours.n_texts) == (counted.terms.to_list(), counted.n_texts)
        np.testing.assert_array_equal([ours.df, ours.counts], [counted.df, counted.counts])

    def test_n_grams_play_no_part(self, fitted):
        analyzer = self.model.default_analyzer(words=(2, 2), chars=(3, 3))
        self.assert_same(self.fit(analyzer).transform(PROBES), fitted.transform(PROBES))

    def test_it_serves_an_index_and_a_classifier(self, fitted):
        for model in (fitted, self.make()):
            hits = ts.Index(model).add(TEXTS).search("rocket")
            assert {LABELS[hit.id] for hit in hits} == {"space"}
            classifier = ts.Classifier(models=[model]).fit(TEXTS, LABELS)
            assert classifier.predict(["tacos y salsa"]).tolist() == ["comida"]

    @pytest.mark.parametrize(
        ("texts", "options", "message"),
        [
            (["a few words"], {}, "min_count=5 removed all 3, because the commonest occurs once"),
            (TEXTS, {"vocabulary": ["absent"]}, "None of the words of vocabulary"),
            (["1 2 3"], {"analyzer": ts.Analyzer(numbers="drop")}, "numbers='drop' removed them all"),
            ([], {}, "no texts"),
            (TEXTS, {"learning_rate": 1, "negative": 30}, "diverged with learning_rate=1"),
            (TEXTS, {"n_components": 10**6}, "n_components must be from 2 to 1024"),
            (TEXTS, {"epochs": 0}, "epochs must be at least 1"),
            (TEXTS, {"sample": -1}, "sample must be from 0 to 1"),
            (TEXTS, {"negative": float("nan")}, "negative must be from 1 to 30"),
        ],
    )
    def test_what_cannot_be_learned_is_explained(self, texts, options, message):
        with pytest.raises(ValueError, match=message):
            self.make(**options).fit(texts)

    def test_counts_are_refused(self):
        with pytest.raises(TypeError, match="reads words in order"):
            self.make().fit(ts.Analyzer().count(TEXTS))

    def test_a_file_whose_arrays_do_not_fit_is_refused(self, fitted, tmp_path):
        fitted.save(tmp_path / "model")
        tree = container.read(tmp_path / "model", mapped=False)
        for name, array in tree["state"].items():
            if isinstance(array, np.ndarray):
                broken = array + 1000 if name == "noise" else array[1:]
                container.write(tmp_path / "broken", tree | {"state": tree["state"] | {name: broken}})
                with pytest.raises(ts.ModelFileError):
                    ts.load(tmp_path / "broken")


class TestWord2Vec(EmbeddingContract):
    model = ts.Word2Vec

    @pytest.fixture
    def copies(self, small_steps, monkeypatch):
        """Makes it train in copies, from a start that knows next to nothing."""
        for name, size in {"_STEP": 1000, "_TURN_PER_WORD": 1, "_MOST_COUNTED": 300}.items():
            monkeypatch.setattr(f"{LEARNING}.{name}", size)

    def test_merged_copies_learn_what_one_table_does(self, copies, monkeypatch):
        def gap():
            cosines = self.fit(epochs=8).similarity(TEXTS)
            return cosines[same].mean() - cosines[~same].mean()

        same = np.array(LABELS)[:, None] == LABELS
        merged = gap()
        monkeypatch.setattr("termspace.engine.embeddings.replicas._MOST_COPIES", 1)
        assert merged != (alone := gap())
        assert merged > 0.9 * alone > 0.8

    def test_copies_give_the_same_bits_in_any_parts_and_on_any_threads(self, copies):
        parts = ts.Parts([TEXTS[:7], [], TEXTS[7:300], [None], TEXTS[300:]], n_jobs=3)
        np.testing.assert_array_equal(self.make().fit_parts(parts).vectors_, self.fit(n_jobs=1).vectors_)

    def test_copies_that_diverge_say_so(self, copies):
        with pytest.raises(ValueError, match="diverged with learning_rate=1"):
            self.fit(learning_rate=1, negative=30)


class TestDoc2Vec(EmbeddingContract):
    model = ts.Doc2Vec

    def test_the_order_of_a_texts_words_does_not_change_its_vector(self, fitted):
        words = " ".join(TEXTS[:9]).split()
        first, second = fitted.transform(
            [" ".join(words), " ".join(random.Random(0).sample(words, len(words)))]
        )
        np.testing.assert_array_equal(first, second)

    @pytest.mark.parametrize(("words", "epochs"), [(5, 40), (50, 20), (500, 8)])
    def test_short_texts_get_more_passes(self, words, epochs):
        texts = [" ".join(random.Random(row).choices("abcdefg", k=words)) for row in range(20)]
        self.assert_same(*(self.make(epochs=e).fit_transform(texts) for e in ("auto", epochs)))
