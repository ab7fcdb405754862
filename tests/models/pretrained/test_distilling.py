import re
import subprocess
import sys
import zlib
from importlib.util import find_spec

import numpy as np
import pytest

import termspace as ts

pytest.importorskip("wordfreq")
ENCODE = "termspace.models.pretrained.distilling.encode"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSPACE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def builds(monkeypatch):
    """Stands in for the encoder, with one meaning for all the words that start alike. Lists its calls."""
    calls = []

    def encode(words, encoder, revision):
        calls.append((encoder, revision))
        seeds = [zlib.crc32(word[:5].encode()) for word in words]
        return np.array([np.random.default_rng(seed).normal(size=64) for seed in seeds], np.float32)

    monkeypatch.setattr(ENCODE, encode)
    return calls


def small(lang="es", **options):
    return ts.DenseBagOfWords.pretrained(lang, **{"n_words": 1500} | options)


def test_dimensions_are_content_words_and_each_word_is_most_about_itself(builds):
    model = small()
    names = model.get_feature_names_out().tolist()
    assert "música" in names
    assert not {"de", "the", "2"} & set(names)
    assert model.explain("la música", 1)[0][0] == "música"


def test_an_unseen_word_gets_the_meaning_of_its_character_n_grams(builds):
    model = small()
    assert "trabajadorcísimo" not in model.terms_
    assert model.explain("trabajadorcísimo", 1)[0][0].startswith("trabaj")


@pytest.mark.parametrize(("lang", "written", "listed"), [("zh", "問題", "问题"), ("de", "Straße", "strasse")])
def test_a_spelling_that_wordfreq_folds_means_the_same(builds, lang, written, listed):
    assert small(lang).similarity([written], [listed])[0, 0] > 0.9


def test_it_is_built_once_for_each_language_size_and_encoder(builds, check_frozen):
    first, again = small(), small("es-MX")
    assert len(builds) == 1
    np.testing.assert_array_equal(first.transform(["buenos días"]), again.transform(["buenos días"]))
    small("pt"), small(n_words=300), small(encoder="another")
    assert len(builds) == 4
    check_frozen(again)


def test_the_default_encoder_is_pinned_and_another_revision_is_another_model(builds):
    small(n_words=300)
    ((name, pinned),) = builds
    assert re.fullmatch("[0-9a-f]{40}", pinned)
    small(n_words=300, encoder=f"{name}@{pinned}"), small(n_words=300, encoder=f"{name}@v2")
    assert builds == [(name, pinned), (name, "v2")]


def test_an_encoder_that_is_saved_again_in_its_folder_is_another_model(builds, tmp_path):
    (folder := tmp_path / "tuned@home").mkdir()
    for weights in ("first", "the second"):
        (folder / "model.safetensors").write_text(weights)
        small(n_words=300, encoder=folder), small(n_words=300, encoder=folder)
    assert builds == [(str(folder), None)] * 2


def test_a_cached_model_imports_neither_torch_nor_wordfreq(builds):
    small()
    script = (
        "import sys, termspace; termspace.DenseBagOfWords.pretrained('es', n_words=1500);"
        "assert not {'torch', 'sentence_transformers', 'wordfreq'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("step", [ENCODE, "termspace.storage.atomic.sync"])
def test_an_interrupted_build_leaves_nothing_in_the_cache(builds, cache, monkeypatch, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(step, interrupt)
    with pytest.raises(KeyboardInterrupt):
        small()
    assert list(cache.glob("*")) == []


def test_a_damaged_cache_is_built_again(builds, cache):
    small()
    (path,) = cache.iterdir()
    path.write_bytes(path.read_bytes()[:-100])
    small(), small()
    assert len(builds) == 2


def test_a_cache_that_cannot_be_written_does_not_lose_the_model(builds, cache):
    cache.write_text("a file in the folder's place")
    with pytest.warns(UserWarning, match="TERMSPACE_CACHE"):
        assert small().explain("música")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ImportError, match=r"\[pretrained\]"):
        small()


@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the pretrained extra")
def test_the_real_encoder_finds_texts_alike_that_share_no_word():
    model = small(n_words=1000)
    others = ["escuela y universidad", "partido de fútbol", "precio y dinero"]
    cosines = model.similarity(["la educación", "el equipo", "pagar dólares"], others)
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2]
    assert "mujeres" in dict(model.similar_terms("mujer", 5))
