"""Classifier in coding work: several labels, few labels, texts of no class, wrong labels, and file sizes."""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from classes import CORPORA, OTHERS, calibration_error, splits, strong_recipe
from harness import Bench
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

import termspace as ts

INTENTS = "intents_en_clinc150"
#: Corpora beside those of `classes.py` on which unlabelled texts must do no harm.
SHORT = ["short_en_stackoverflow", "short_en_searchsnippets", "short_en_googlenews_titles", "tweets_en_emoji"]


def where(part, keep):
    """The texts and labels of the pairs whose label passes `keep`."""
    return tuple(map(list, zip(*(pair for pair in zip(*part, strict=True) if keep(pair[1])), strict=True)))


def in_scope(bench, name):
    return [where(part, lambda label: label != "oos") for part in splits(bench, name)]


def sample(part, n):
    rows = np.random.default_rng(0).permutation(len(part[0]))[:n]
    return tuple([column[row] for row in rows] for column in part)


def few(part, n_each):
    """The same texts, with None for all but `n_each` random labels of each class."""
    texts, labels = part
    kept, seen = [None] * len(labels), Counter()
    for row in np.random.default_rng(0).permutation(len(labels)):
        seen[labels[row]] += 1
        if seen[labels[row]] <= n_each:
            kept[row] = labels[row]
    return texts, kept


def labelled(part):
    return where(part, lambda label: label is not None)


def race_several_labels(bench):
    train, (texts, labels) = splits(bench, "multilabel_en_goemotions")
    columns = MultiLabelBinarizer().fit(train[1])

    def peer():
        recipe = strong_recipe(lambda machine: OneVsRestClassifier(machine, n_jobs=-1))
        return recipe.fit(train[0], columns.transform(train[1])).predict(texts)

    def check(ours, peers):
        truth, both = columns.transform(labels), (columns.transform(ours), peers)
        return "; ".join(
            "{}-F1 {:.3f} against {:.3f}".format(mean, *(f1_score(truth, x, average=mean) for x in both))
            for mean in ("macro", "micro")
        )

    bench.race("several labels", lambda: ts.Classifier().fit(*train).predict(texts), peer, 8, check)


def few_labels(bench):
    print("\n| ten labels a class | accuracy | with the unlabelled texts |\n|---|--:|--:|")
    for name, stacked in ((INTENTS, False), (INTENTS, True), ("newsgroups", False)):
        if bench.wants(title := f"few labels, {name}" + ", pretrained" * stacked):
            train, test = in_scope(bench, name)
            classifier = ts.Classifier(models=[ts.DenseBagOfWords.pretrained("en")] if stacked else [])
            scores = [
                classifier.fit(*part).score(*test) for part in (labelled(few(train, 10)), few(train, 10))
            ]
            print(f"| {title} | {scores[0]:.3f} | {scores[1]:.3f} |", flush=True)


def harm(bench):
    print("\n| corpus | ten labels a class: change of accuracy | a quarter labelled |\n|---|--:|--:|")
    for name in [*CORPORA[1:], *OTHERS, *SHORT]:
        if not bench.wants(f"harm, {name}"):
            continue
        train, test = (sample(part, 2000) for part in splits(bench, name))
        quarter = train[0], [None if row % 4 else label for row, label in enumerate(train[1])]
        cells = []
        for part in (few(train, 10), quarter):
            without, with_them = (
                ts.Classifier().fit(*known).predict(test[0]) == np.array(test[1], object)
                for known in (labelled(part), part)
            )
            gains = with_them.astype(int) - without
            cells.append(f"{gains.mean():+.3f} ± {gains.std() / np.sqrt(len(gains)):.3f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def confidence(bench):
    print("\n| trained on | accuracy | mean probability | calibration error | out of scope over 0.9 |")
    print("|---|--:|--:|--:|--:|")
    strays = where(splits(bench, INTENTS)[1], lambda label: label == "oos")[0]
    for name, n_each in ((INTENTS, None), (INTENTS, 2), ("short_en_stackoverflow", 2), ("newsgroups", 2)):
        train, (texts, labels) = in_scope(bench, name)
        classifier = ts.Classifier().fit(*(labelled(few(train, n_each)) if n_each else train))
        odds = classifier.predict_proba(texts)
        right = classifier.classes_[odds.argmax(axis=1)] == np.array(labels, object)
        sure = f"{(classifier.predict_proba(strays).max(axis=1) > 0.9).mean():.1%}" if name == INTENTS else ""
        figures = right.mean(), odds.max(axis=1).mean(), calibration_error(odds, right)
        title = name + (f", {n_each} a class" if n_each else "")
        print(f"| {title} | {' | '.join(f'{x:.3f}' for x in figures)} | {sure} |", flush=True)


def suspects(bench):
    print(
        "\n| 150 wrong labels in 3,000 | precision of the top 150 | listed by default | precision | recall |"
    )
    print("|---|--:|--:|--:|--:|")
    for name in ("short_en_stackoverflow", "reviews_zh_shopping", "tweets_en_emotion"):
        (texts, labels), chance = sample(splits(bench, name)[0], 3000), np.random.default_rng(0)
        labels[:150] = [str(chance.choice(sorted(set(labels) - {label}))) for label in labels[:150]]
        found = ts.Classifier().suspect_labels(texts, labels, n=len(texts))
        top, listed = found.row[:150] < 150, found.row[found.doubt >= 0.5] < 150
        print(
            f"| {name} | {top.mean():.2f} | {len(listed)} | {listed.mean():.2f} | {listed.sum() / 150:.2f} |"
        )


def questions_by_paragraph(bench):
    """The questions on JSQuAD's first 800 paragraphs. Every fourth is for testing."""
    paragraph = dict(zip(*(bench.column("jsquad_ja_qrels", c) for c in ("query_id", "doc_id")), strict=True))
    kept = set(list(dict.fromkeys(paragraph.values()))[:800])
    labels = [paragraph[query] for query in bench.column("jsquad_ja_queries", "id")]
    rows = list(zip(*where((bench.column("jsquad_ja_queries"), labels), kept.__contains__), strict=True))
    train = [row for number, row in enumerate(rows) if number % 4]
    return [tuple(zip(*part, strict=True)) for part in (train, rows[::4])]


def sizes(bench):
    print("\n| classifier | texts | classes | file | accuracy |\n|---|--:|--:|--:|--:|")
    corpora = {
        "questions by paragraph": questions_by_paragraph(bench),
        "newsgroups": splits(bench, "newsgroups"),
    }
    for name, (train, test) in corpora.items():
        classifier = ts.Classifier().fit(*train)
        with tempfile.TemporaryDirectory() as folder:
            classifier.save(path := Path(folder, "model"))
            figures = f"{path.stat().st_size / 1e6:.1f} MB | {ts.load(path).score(*test):.3f}"
        print(f"| {name} | {len(train[0]):,} | {len(classifier.classes_)} | {figures} |", flush=True)


def main():
    bench = Bench(__doc__)
    race_several_labels(bench)
    few_labels(bench)
    harm(bench)
    for table in (confidence, suspects, sizes):
        if bench.wants(table.__name__):
            table(bench)


if __name__ == "__main__":
    main()
