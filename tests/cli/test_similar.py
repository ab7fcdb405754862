import pytest

import termspace as ts


@pytest.mark.parametrize(
    ("options", "model"),
    [
        (
            "word2vec --window 3 --min-count 4 --epochs 2",
            ts.Word2Vec(n_components=8, window=3, min_count=4, epochs=2),
        ),
        ("lsa --lang es", ts.LSA("es", n_components=8)),
    ],
)
def test_it_lists_what_the_library_does(run, posts, options, model):
    run(f"vectorize posts.csv --method {options} --dimensions 8 -o out")
    listed = run("similar out/model.termspace Rocket -n 3 --json").json
    assert [(row["term"], row["similarity"]) for row in listed] == model.fit(posts.texts).similar_terms(
        "rocket", 3
    )


def test_it_takes_an_index_and_a_word_that_was_not_seen(run, posts):
    run("index posts.csv --method word2vec -o posts.index")
    unseen = run("similar posts.index rockets -n 1")
    assert unseen.out.split()[:3] == ["term", "similarity", "rocket"]
    assert "a guess from its spelling" in unseen.err
    assert "guess" not in run("similar posts.index Rocket").err


def test_what_cannot_be_answered_is_explained(run, error, posts):
    run("vectorize posts.csv -o sparse")
    assert "TfIdf, which does not compare words" in error("similar sparse/model.termspace rocket")
    run("vectorize posts.csv --method word2vec -o out")
    assert "does not know 'ζωή'" in error("similar out/model.termspace ζωή")
    assert "Lower --min-count" in error("vectorize posts.csv --method doc2vec --min-count 999 -o out")
    assert "--words would be ignored" in error("vectorize posts.csv --method word2vec --words 1-2 -o out")
