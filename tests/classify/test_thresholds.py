import numpy as np
from samples import topical_texts

import termspace as ts


def test_a_label_that_cannot_be_learned_is_not_given_to_every_text():
    texts, topics = topical_texts(600)
    is_noisy = np.random.default_rng(0).random(600) < 0.3
    labels = [[str(topic)] + ["noise"] * int(noisy) for topic, noisy in zip(topics, is_noisy, strict=True)]
    predicted = ts.Classifier().fit(texts[:300], labels[:300]).predict(texts[300:])
    assert np.mean(["noise" in some for some in predicted]) < 0.1
    assert np.mean([str(t) in some for t, some in zip(topics[300:], predicted, strict=True)]) > 0.9
