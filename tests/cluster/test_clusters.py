import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from contract import LABELS, TEXTS, ModelContract
from samples import topical_texts
from sklearn.metrics import adjusted_rand_score

import termspace as ts

ANSWERS = list(ts.read(Path(__file__).parents[2] / "examples" / "answers.csv", text="respuesta"))


def planted(n_themes, n_texts, seed=0):
    """Each text has four of its theme's twelve words, and two that any text may have."""
    draw = random.Random(seed)
    labels = [row % n_themes for row in range(n_texts)]
    texts = [
        " ".join(
            [f"t{label}w{w}" for w in draw.sample(range(12), 4)] + [f"c{draw.randrange(60)}x" for _ in "ab"]
        )
        for label in labels
    ]
    return texts, labels


def blobs(n=300, width=20):
    rng = np.random.default_rng(0)
    labels = np.arange(n) % 4
    return rng.normal(size=(4, width))[labels] + 0.2 * rng.normal(size=(n, width)), labels


class TestContract(ModelContract):
    model = ts.Clusters
    options = {"n_clusters": 4}  # noqa: RUF012
    sparse = False
    tolerance = 1e-6


@pytest.mark.parametrize("n_themes", [2, 5, 40])
def test_it_finds_planted_themes_and_their_number(n_themes):
    texts, labels = planted(n_themes, 1600)
    model = ts.Clusters().fit(texts)
    assert adjusted_rand_score(labels, model.labels_) > 0.9
    assert abs(model.n_clusters_ - n_themes) <= n_themes // 10
    assert np.median(model.stability_) > 0.95


def test_the_clusters_of_noise_are_weak():
    draw = random.Random(0)
    texts = [" ".join(f"w{draw.randrange(400)}x" for _ in range(8)) for _ in range(1500)]
    assert ts.Clusters().fit(texts).describe(texts)["weak"].all()


def test_stability_is_what_fits_on_other_samples_show():
    draw = random.Random(0)
    texts = [
        " ".join(
            f"w{draw.randrange(40) + 40 * (row % 6) if draw.random() < 0.3 else draw.randrange(900)}x"
            for _ in range(6)
        )
        for row in range(2000)
    ]
    model, kept = ts.Clusters(n_clusters=6).fit(texts), []
    for seed in (1, 2, 3):
        rows = random.Random(seed).sample(range(2000), 1600)
        others = ts.Clusters(n_clusters=6, random_state=seed).fit_predict([texts[row] for row in rows])
        kept.append(pd.crosstab(model.labels_[rows], others, normalize="index").max(axis=1).mean())
    assert model.stability_.mean() == pytest.approx(np.mean(kept), abs=0.05)


def test_the_example_answers_get_the_themes_that_a_reader_finds():
    names = ts.Clusters().fit(ANSWERS).names_
    themes = ("personal", "fila", "pedido", "precios", "fruta", "estacionamiento", "horario", "aplicación")
    assert len({next(name for name in names if theme in name) for theme in themes}) == len(themes)


def test_any_handful_of_short_texts_is_clustered():
    draw, words = random.Random(0), ["fox", "owl", "bus", "red", "the", "not", "😂", "🎉"]
    for _ in range(40):
        texts = ["fox", *(" ".join(draw.sample(words, draw.randint(1, 3))) for _ in range(draw.randrange(9)))]
        model = ts.Clusters("en").fit(texts)
        assert model.labels_[0] >= 0
        assert ((model.stability_ >= 0) & (model.stability_ <= 1)).all()


def test_an_interjection_or_a_piece_of_an_address_leads_no_name():
    texts, labels = planted(3, 300)
    model = ts.Clusters("es", n_clusters=3).fit(
        [
            f"{('ah', 'com', 'xd')[label] * (row % 5 < 2)} {text}"
            for row, (text, label) in enumerate(zip(texts, labels, strict=True))
        ]
    )
    assert all(name.startswith("t") for name in model.names_)


def test_labels_are_what_predict_gives_and_are_numbered_by_size():
    texts = [*ANSWERS, "", None, "zzyzx", "de la", "no"]
    model = ts.Clusters(n_clusters=7).fit(texts)
    assert (
        model.labels_.tolist()
        == model.predict(texts).tolist()
        == ts.Clusters(n_clusters=7).fit_predict(texts).tolist()
    )
    assert model.labels_[-5:].tolist() == [-1, -1, model.labels_[-3], -1, -1]
    sizes = np.bincount(model.labels_[model.labels_ >= 0]).tolist()
    assert (len(sizes), sizes) == (7, sorted(sizes, reverse=True))
    assert sum(sizes) > 140


def test_the_file_is_the_same_on_any_number_of_threads():
    texts = planted(9, 5000)[0]
    one, three = (pickle.dumps(ts.Clusters(n_jobs=n).fit(texts).set_params(n_jobs=1)) for n in (1, 3))
    assert one == three


@pytest.mark.parametrize("copy", ["win free tickets now {}", "win free tickets now ref{}z @user{}"])
def test_copies_of_one_text_make_no_theme(copy):
    texts, labels = planted(4, 400)
    model = ts.Clusters(n_clusters=4).fit(texts + [copy.format(n, n) for n in range(600)])
    assert adjusted_rand_score(labels, model.labels_[:400]) > 0.97
    assert "tickets" not in str(model.top_terms())


def test_a_placeholder_makes_no_theme_and_names_none():
    texts, labels = planted(4, 400)
    model = ts.Clusters().fit([f"[REDACTED] says: {text}" for text in texts] + ["[REDACTED] says:"] * 50)
    assert adjusted_rand_score(labels, model.labels_[:400]) > 0.97
    assert set(model.labels_[400:]) == {-1}
    assert "redacted" not in str(model.top_terms())


def test_emoji_make_no_theme_while_there_are_words():
    texts, _ = planted(3, 300)
    draw = random.Random(0)
    model = ts.Clusters(n_clusters=3).fit(
        texts + ["".join(draw.sample("😂😍😭🎉🔥💋😎", 3)) for _ in range(60)]
    )
    assert all(name.isascii() for name in model.names_)
    assert set(ts.Clusters(n_clusters=2).fit(["😂 🎉", "😂 🎉 🔥", "😭 💔", "😭 💔 😢"]).labels_[::2]) == {
        0,
        1,
    }


def test_terms_are_real_words_and_phrases_that_do_not_repeat_each_other():
    model = ts.Clusters().fit(ANSWERS)
    lowered = " | ".join(ANSWERS).lower()
    listed = [[term for term, _ in top] for top in model.top_terms(10).values()]
    assert all(term in lowered for terms in listed for term in terms)
    assert {"precios", "pedido", "atención al cliente"} <= {term for terms in listed for term in terms}
    for terms in listed:
        stems = [frozenset(model.analyzer_(term)) for term in terms]
        assert len(set(stems)) == len(stems)
        assert not {"no", "de", "muy"} & set(terms)


def test_a_negation_stays_in_its_phrase():
    late = [f"el paquete no llegó {when}" for when in ("hoy", "ayer", "nunca jamás", "el lunes", "a casa")]
    dear = [
        f"{what} no vale su precio" for what in ("la silla", "la mesa", "el sofá", "la cama", "el espejo")
    ]
    terms = " | ".join(
        term
        for top in ts.Clusters("es", n_clusters=2).fit(late + dear).top_terms().values()
        for term, _ in top
    )
    assert "no llegó" in terms
    assert "no" not in terms.split(" | ")


def test_chinese_terms_are_words():
    hotels = [
        f"{a}酒店的{b}很{c}" for a in ("这家", "那个", "我们") for b in ("房间", "早餐") for c in "好差大"
    ]
    phones = [
        f"{a}手机的{b}很{c}" for a in ("这款", "那个", "我们") for b in ("屏幕", "电池") for c in "好差大"
    ]
    model = ts.Clusters("zh", n_clusters=2).fit(hotels + phones)
    assert adjusted_rand_score([0] * 18 + [1] * 18, model.labels_) == 1
    assert not any(name.startswith("的") or "的," in name for name in model.names_)
    assert {"酒店" in name or "手机" in name for name in model.names_} == {True}


def test_the_file_holds_no_text(tmp_path):
    texts = [*ANSWERS, "Soy Anacleto Zorrilla y el pedido llegó tarde"]
    ts.Clusters().fit(texts).save(tmp_path / "model")
    content = (tmp_path / "model").read_bytes()
    assert b"anacleto" not in content.lower()
    assert not any(text.lower().rstrip(".").encode() in content for text in ANSWERS if len(text.split()) > 3)


@pytest.mark.parametrize(
    "texts", [["one"], ["same text"] * 30, ["red fox", "", "blue owl"], ["no", "nada", "no"]]
)
def test_a_few_texts_need_no_options(texts):
    model = ts.Clusters().fit(texts)
    assert (model.labels_ >= 0).tolist() == list(map(bool, texts))
    assert model.describe(texts)["size"].min() > 0


class TestOtherVectors:
    def test_a_model_joins_texts_that_share_no_word(self, tmp_path):
        (tmp_path / "vectors.txt").write_text(
            "cat 1 0\nkitten 1 .1\npuppy 1 .2\nbus 0 1\ntram .1 1\ncar .2 1\nvan 0 1\n"
        )
        meanings = ts.DenseBagOfWords.from_vectors(tmp_path / "vectors.txt")
        model = ts.Clusters("en", n_clusters=2, models=[meanings]).fit(
            ["cat", "bus", "kitten", "tram", "puppy", "car"]
        )
        model.save(tmp_path / "model")
        assert adjusted_rand_score(model.labels_, [0, 1] * 3) == 1
        assert ts.load(tmp_path / "model").predict(["van", "zzz"]).tolist() == [model.labels_[1], -1]

    @pytest.mark.parametrize("other", [ts.TfIdf(), ts.LSA(n_components=5), ts.DenseBagOfWords()])
    def test_an_unfitted_model_is_fitted_as_a_copy(self, other):
        texts, labels = planted(50, 1500)
        model = ts.Clusters(n_clusters=50, models=[other]).fit(iter(texts))
        assert adjusted_rand_score(labels, model.labels_) > 0.6
        assert model.predict(iter(texts)).tolist() == model.labels_.tolist()
        assert not other.is_fitted

    @pytest.mark.parametrize("container", [np.array, pd.DataFrame, np.ndarray.tolist])
    @pytest.mark.parametrize("width", [20, 600])
    def test_a_matrix_alone_is_clustered(self, container, width):
        matrix, labels = blobs(width=width)
        model = pickle.loads(pickle.dumps(ts.Clusters().fit(container(matrix))))
        assert adjusted_rand_score(labels, model.labels_) == 1
        assert model.predict(np.vstack([matrix[:4], 0 * matrix[:1]])).tolist() == [*model.labels_[:4], -1]

    def test_texts_name_the_clusters_of_their_embeddings(self):
        (matrix, _), (texts, _) = blobs(), planted(4, 300)
        both, alone = ts.Clusters().fit(texts, embeddings=matrix), ts.Clusters().fit(matrix)
        assert both.names_[both.labels_[2]].startswith("t2w")
        for model in (both, alone):
            assert model.describe(texts)["name"][model.labels_[2]].startswith("t2w")
            assert model.describe(texts[:40], embeddings=matrix[:40])["size"].tolist() == [10] * 4
            with pytest.raises(ValueError, match="40 texts, but the model was fitted on 300"):
                model.describe(texts[:40])

    def test_bad_embeddings_are_named(self):
        matrix = blobs()[0]
        model = ts.Clusters().fit(matrix)
        with pytest.raises(TypeError, match="fitted on embeddings"):
            model.predict(["a text"])
        with pytest.raises(ValueError, match="5 columns, but those of the fit had 20"):
            model.predict(matrix[:, :5])
        with pytest.raises(ValueError, match="400 texts, but 300 embeddings"):
            model.fit(TEXTS, embeddings=matrix)
        with pytest.raises(ValueError, match="all zero"):
            model.fit(0 * matrix)
        matrix[7, 3] = np.nan
        with pytest.raises(ValueError, match="Row 7"):
            model.fit(matrix)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be at least 1"),
        ({"n_clusters": 5000}, "more than the limit"),
        ({"n_clusters": 500}, "more than the data has"),
        ({"models": ts.TfIdf()}, "must be a list"),
        ({"analyzer": ts.Analyzer(words=None, chars=(2, 3))}, "single words"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ts.OptionError, match=message):
        ts.Clusters(**options).fit(TEXTS)


def test_new_texts_go_to_the_cluster_of_their_theme():
    model = ts.Clusters(n_clusters=4).fit(TEXTS)
    texts, labels = topical_texts(100, seed=9)
    assert adjusted_rand_score(LABELS + labels, [*model.labels_, *model.predict(texts)]) > 0.9
