import random

import numpy as np
import pytest
from contract import TEXTS
from samples import topical_texts
from sklearn.metrics import roc_auc_score

import termspace as ts
from termspace.models.dense.keywords import varied

ANALYZERS = {
    "words": ts.Analyzer(),
    "n-grams": ts.Analyzer(words=(1, 3), chars=(1, 5)),
    "evomsa": ts.Analyzer.evomsa("es"),
}


def planted(texts, keyword):
    """The keyword, put at random into a third of the texts: nothing else in them can predict it."""
    chance, result = random.Random(len(texts)), []
    for words in map(str.split, texts):
        if chance.random() < 1 / 3:
            words.insert(chance.randrange(len(words) + 1), keyword)
        result.append(" ".join(words))
    return result


@pytest.mark.parametrize("keyword", ["zorro", "🦊"])
@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_a_keyword_cannot_leak_into_its_own_row(analyzer, keyword):
    model = ts.DenseBagOfWords(ANALYZERS[analyzer], keywords=[keyword, "queso"], emoji=False, norm=None)
    model.fit(planted(TEXTS, keyword))
    unseen = planted(topical_texts(1500, seed=2)[0], keyword)
    scores = model.transform(unseen)
    assert roc_auc_score([keyword in text for text in unseen], scores[:, 0]) == pytest.approx(0.5, abs=0.06)
    assert roc_auc_score(["queso" in text for text in unseen], scores[:, 1]) > 0.8


@pytest.mark.parametrize("analyzer", ["n-grams", "evomsa"])
def test_every_term_that_overlaps_the_keyword_weighs_nothing_and_others_do(analyzer):
    model = ts.DenseBagOfWords(ANALYZERS[analyzer], keywords=["queso"], emoji=False).fit(TEXTS)
    weights = dict(zip(model.terms_, model.weights_[0], strict=True))
    overlapping = set()
    for text in TEXTS:
        # With other letters in the keyword's place, exactly the terms that overlap it change.
        before, after = (model.analyzer_(text.lower().replace("queso", word)) for word in ("queso", "ʘʘʘʘʘ"))
        overlapping |= {term for term, changed in zip(before, after, strict=True) if term != changed}
    assert len(overlapping & set(weights)) > 50
    assert all(weights.get(term, 0) == 0 for term in overlapping)
    assert min(weights["tacos"], weights["q:alsa"]) > 0


def test_a_chinese_keyword_hides_its_characters_and_the_pairs_at_its_edges():
    model = ts.DenseBagOfWords(keywords=["手机"]).fit(["我的手机很好，电池耐用", "这本书不错"] * 5)
    hidden = {term for term, weight in zip(model.terms_, model.weights_[0], strict=True) if weight == 0}
    assert hidden == {"手", "机", "手机", "的手", "机很"}


def test_whole_words_of_a_script_without_spaces_hide_only_themselves():
    analyzer = ts.Analyzer(tokenizer=str.split)
    model = ts.DenseBagOfWords(analyzer, keywords=["แมว"]).fit(["แมว นม วิ่ง", "รถ ถนน"] * 5)
    assert np.array(model.terms_)[model.weights_[0] == 0].tolist() == ["แมว"]


def test_a_near_copy_gives_way_to_a_weaker_keyword_but_is_taken_if_more_are_wanted():
    vectors, merit = np.eye(3, dtype=np.float32)[[0, 0, 1, 2, 0]], np.array([9.0, 8, 2, 1, 7])
    assert varied(vectors, merit, 3).tolist() == [0, 2, 3]
    assert varied(vectors, merit, 4).tolist() == [0, 1, 2, 3]


def test_a_stem_that_would_be_stemmed_again_has_similar_terms():
    texts = ["agujeros negros", "agujeros negros lejanos", "tacos con queso"] * 5
    model = ts.DenseBagOfWords(ts.Analyzer("es", reduce="stem")).fit(texts)
    assert model.analyzer_("agujer") != ["agujer"] == model.analyzer_("agujeros")
    assert model.similar_terms("agujer") == model.similar_terms("agujeros")


def test_function_words_name_no_dimension_although_no_language_was_given():
    texts = [f"{text} {ending} rare{row}" for row, text in enumerate(TEXTS) for ending in ("of the", "de la")]
    texts += [f"singular{row}" for row in range(400)]
    names = set(ts.DenseBagOfWords().fit(texts).get_feature_names_out())
    assert "queso" in names
    assert not names & {"of", "the", "de", "la"}
