import random

import numpy as np
import pytest

import termspace as ts

#: Each stem has a masculine and a feminine form, and words of its own that go with both.
STEMS = {
    "perr": "ladra muerde hueso",
    "gat": "maúlla araña ovillo",
    "cociner": "guisa fríe sartén",
    "maestr": "enseña corrige pizarra",
    "mariner": "navega rema puerto",
}
GENDERS = {"o": "el un este bueno", "a": "la una esta buena"}


def sentences(count):
    chance = random.Random(0)
    for _ in range(count):
        stem, ending = chance.choice(list(STEMS)), chance.choice("oa")
        yield " ".join(
            [chance.choice(GENDERS[ending].split()), stem + ending, chance.choice(STEMS[stem].split())]
        )


TEXTS = list(sentences(3000))


@pytest.fixture(scope="module")
def model():
    return ts.Word2Vec(n_components=24).fit(TEXTS)


def test_words_with_the_same_neighbours_are_nearest(model):
    assert {word for word, _ in model.similar_terms("Ladra", n=2)} == {"muerde", "hueso"}


def test_an_analogy_carries_a_difference_over():
    model = ts.Word2Vec(n_components=24, subwords=False).fit(TEXTS)
    for stem in list(STEMS)[1:]:
        assert model.analogy("perro", "perra", f"{stem}o", n=1)[0][0] == f"{stem}a"


def test_a_word_has_its_row_of_length_one(model):
    np.testing.assert_array_equal(model.vector("GATO"), model.vectors_[model.terms_.index("gato")])
    np.testing.assert_allclose(np.linalg.norm(model.vectors_, axis=1), 1, atol=1e-6)
    assert not model.vectors_.flags.writeable


def test_an_unseen_word_is_the_sum_of_its_n_grams(model):
    def grams(word):
        return {f"<{word}>"[at : at + n] for n in range(3, 7) for at in range(len(word) + 3 - n)}

    expected = np.zeros(24)
    for gram in grams("cocineritos"):
        holders = model.vectors_[[gram in grams(term) for term in model.terms_]]
        expected += 0.7 ** "<cocineritos>".index(gram) * holders.sum(axis=0) / (len(holders) + 3)
    np.testing.assert_allclose(model.vector("cocineritos"), expected / np.linalg.norm(expected), atol=1e-5)
    assert model.similar_terms("cocineritos", n=1)[0][0].startswith("cociner")
    assert model.analogy("perro", "perra", "marineros", n=1)[0][0] == "marinera"


def test_an_unseen_form_goes_with_its_stem_and_not_with_its_long_ending():
    texts = TEXTS + [f"ayer {verb}ábamos juntos" for verb in ("and", "est", "habl", "mir")] * 50
    model = ts.Word2Vec(n_components=24).fit(texts)
    assert model.similar_terms("guisábamos", n=1)[0][0] == "guisa"


def test_a_known_word_behind_a_prefix_is_found():
    model = ts.Word2Vec(n_components=24).fit(TEXTS + ["ayer superaba todo", "ayer superó todo"] * 50)
    assert model.similar_terms("supercocinera", n=1)[0][0] == "cocinera"


def test_a_language_without_spaces_has_whole_words():
    pytest.importorskip("icu4py")
    texts = ["酒店的房间很干净", "宾馆的房间很干净", "苹果非常好吃", "香蕉非常好吃"] * 20
    assert ts.Word2Vec("zh").fit(texts).similar_terms("酒店", n=1)[0][0] == "宾馆"
    with pytest.raises(ValueError, match=r"each character for a word\. Fit it with segment=True"):
        ts.Word2Vec().fit(texts).similar_terms("酒店")


def test_a_rare_form_moves_towards_its_stem_and_a_rhyme_does_not():
    texts = TEXTS + ["cocineros guisa", "cocineros navega", "cocineros enseña", "mocinero maúlla"] * 5

    def cosine(word, subwords):
        model = ts.Word2Vec(n_components=24, subwords=subwords).fit(texts)
        return model.vector(word) @ model.vector("cocinero")

    stem, rhyme = (cosine(word, True) - cosine(word, False) for word in ("cocineros", "mocinero"))
    assert stem > 0.1
    assert rhyme < stem / 2


def test_rare_words_and_those_of_one_passage_are_discounted():
    texts = TEXTS * 5
    for place in range(60):
        texts.insert(250 * place, "el perro gruñe")
    model = ts.Word2Vec(n_components=24).fit([*texts, *["el perro sultán"] * 60])
    cosines, scores = (dict(model.similar_terms("perro", 99, discount=d)) for d in (False, True))
    assert cosines["gruñe"] == pytest.approx(model.vector("perro") @ model.vector("gruñe"), abs=1e-6)
    assert scores["gruñe"] == pytest.approx(cosines["gruñe"] * (60 / 70) ** 0.5, abs=1e-3)
    assert 0 < scores["sultán"] < 0.6 * cosines["sultán"]


def test_a_text_is_the_weighted_mean_of_its_words_less_the_common_direction(model):
    counts = model.vocabulary_.matrix(TEXTS).toarray()
    means = counts * (1e-3 / (1e-3 + counts.sum(axis=0) / counts.sum())) @ model.vectors_
    common = means.sum(axis=0) / np.linalg.norm(means.sum(axis=0))
    means -= np.outer(means @ common, common)
    expected = means / np.linalg.norm(means, axis=1, keepdims=True)
    np.testing.assert_allclose(model.transform(TEXTS), expected, atol=1e-4)


def test_windows_stop_at_the_end_of_a_text():
    model = ts.Word2Vec(n_components=24).fit(
        [text for pair in zip(TEXTS, ["xyz"] * 99, strict=False) for text in pair]
    )
    assert not model.vectors_[model.terms_.index("xyz")].any()
    assert "xyz" not in dict(model.similar_terms("gato", n=99))
    with pytest.raises(ValueError, match="nothing to learn from"):
        ts.Word2Vec().fit(["yes", "no"] * 50)


def test_a_word_that_it_cannot_place_is_named(model):
    with pytest.raises(ValueError, match="does not know 'ζωή', nor any word that is spelled like it"):
        model.similar_terms("ζωή")
    with pytest.raises(ValueError, match=r"several terms .* or ask explain"):
        model.vector("el gato")


@pytest.mark.parametrize(
    ("name", "option", "binary"),
    [
        ("v.txt", None, False),
        ("v.bin", None, True),
        ("v.vec.gz", None, False),
        ("v.bin.gz", None, True),
        ("v", True, True),
    ],
)
def test_gensim_loads_what_it_exports(model, tmp_path, name, option, binary, monkeypatch):
    monkeypatch.setattr("termspace.models.embeddings.export._WORDS_AT_A_TIME", 7)
    model.export(tmp_path / name, binary=option)
    peer = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        str(tmp_path / name), binary=binary
    )
    np.testing.assert_array_equal(peer[model.terms_], model.vectors_)
    counts = [" ".join(TEXTS).split().count(word) for word in peer.index_to_key]
    assert counts == sorted(counts, reverse=True)
    assert dict(model.similar_terms("gata", discount=False)) == pytest.approx(
        dict(peer.most_similar("gata")), abs=1e-5
    )


def test_a_space_within_a_word_is_exported_as_an_underscore(tmp_path):
    analyzer = ts.Analyzer(tokenizer=lambda text: text.rsplit(" ", 1))
    ts.Word2Vec(analyzer, n_components=4).fit(TEXTS).export(tmp_path / "vectors")
    lines = [line.split() for line in (tmp_path / "vectors").read_text("utf-8").splitlines()[1:]]
    assert {len(line) for line in lines} == {5}
    assert "el_perro" in [line[0] for line in lines]
