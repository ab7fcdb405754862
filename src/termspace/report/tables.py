"""The page's tables as they are downloaded, with their figures unrounded."""

from typing import Any

import numpy as np
import pandas as pd

from termspace.report.study import Study


def tables(study: Study) -> dict[str, dict[str, Any]]:
    """Each has a `name` for its file, its `heads` and its `rows`."""
    say, labels, found = study.say, np.array(study.labels.names, object), {}

    def add(key: str, name: str, table: pd.DataFrame) -> None:
        table = table.drop(columns="forms", errors="ignore")
        heads = [say(f"head.{column}") for column in table.columns]
        found[key] = {"name": name, "heads": heads, "rows": table.to_numpy(object).tolist()}

    add("words", say("terms.words"), study.words)
    add("phrases", say("terms.phrases"), study.phrases)
    if comparison := study.comparison:
        add(
            "labels",
            say("menu.labels"),
            comparison.keyness.assign(label=lambda t: labels[t["label"].astype(int)]),
        )
        names = labels[[profile.label for profile in comparison.profiles]]
        left, right = np.triu_indices(len(names), 1)
        cosines = comparison.similarity[left, right].astype(float).round(5)
        pairs = pd.DataFrame({"label": names[left], "other_label": names[right], "similarity": cosines})
        add("likeness", say("menu.likeness"), pairs)
    if study.topics:
        table = study.topics.table.rename(columns={"texts": "quotes", "size": "texts"})
        table = table.assign(terms=table["terms"].map(", ".join))
        add(
            "topics",
            say("menu.topics"),
            table[["topic", "name", "texts", "share", "stability", "weak", "terms"]],
        )
    for kind, table in ({"sizes": study.trends.sizes} | study.trends.series if study.trends else {}).items():
        table = table.rename(columns={"group": "period"}).assign(period=table["group"].dt.date.astype(str))
        if kind == "label":
            table["label"] = labels[table["label"]]
        if kind == "topic":
            table.insert(2, "name", np.array(study.topic_names, object)[table["topic"]])
        columns = ["period", "texts"] if kind == "sizes" else table.columns
        add(f"{kind}-trends", f"{say('menu.trends')} ({say(f'head.{columns[1]}')})", table[columns])
    if study.repeats:
        sizes = pd.DataFrame({"group": range(1, len(study.repeats) + 1), "texts": map(len, study.repeats)})
        add("repeats", say("menu.repeats"), sizes)
    return found
