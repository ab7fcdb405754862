import pandas as pd
import pytest

import termspace as ts
from termspace.explore import collocations, index_terms, keyness, top_terms

TEXTS = [
    "La salle d'attente est trop petite",
    "Les salles d'attente, le café",
    "",
    "房间很干净",
    "房间太小",
] * 8


@pytest.mark.parametrize(
    "analyzer", [None, ts.Analyzer("fr", reduce="lemma"), ts.Analyzer("fr", reduce="stem")]
)
def test_an_index_answers_as_its_texts_do_in_any_order_of_questions(analyzer):
    index, labels = index_terms(TEXTS, analyzer=analyzer), [0, 0, 0, 1, 1] * 8
    questions = [
        (top_terms, {}),
        (keyness, {"labels": labels}),
        (collocations, {"words": (2, 2)}),
        (top_terms, {"words": (1, 2)}),
    ]
    for question, options in questions:
        pd.testing.assert_frame_equal(
            question(index, **options), question(TEXTS, analyzer=analyzer, **options)
        )
    top, counts = top_terms(index, None).set_index("term"), index.counts()
    assert counts.terms == sorted(top.index)
    assert counts.matrix.sum(axis=0).tolist() == top["count"][counts.terms].tolist()
    assert (index.matrix(counts.terms) != counts.matrix).nnz == 0


def test_the_language_of_the_texts_splits_their_elisions():
    assert top_terms(TEXTS[:2], 1)["term"].tolist() == ["attente"]


def test_counts_of_some_rows_are_those_of_their_texts():
    taken, counted = ts.Analyzer().count(TEXTS).take([3, 1]), ts.Analyzer().count([TEXTS[3], TEXTS[1]])
    assert (ts.TfIdf().fit_transform(taken) != ts.TfIdf().fit_transform(counted)).nnz == 0


def test_another_analyzer_is_refused():
    with pytest.raises(ValueError, match="indexed by"):
        top_terms(index_terms(TEXTS, analyzer="fr"), analyzer="es")
