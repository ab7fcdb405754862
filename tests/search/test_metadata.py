import pickle
import random
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import termspace as ts
from termspace.files.dates import read_days

COLUMNS = {
    "store": ["Norte", "Sur", None, "Norte"],
    "grade": [1, 2, 5, None],
    "price": [0.5, float("nan"), 4.1, 2.0],
    "paid": [True, False, True, True],
    "day": [datetime(2023, 12, 31, 23), datetime(2024, 1, 5), datetime(2024, 1, 5, 18, 30), None],
}
FILTERS = [
    ({}, [0, 1, 2, 3]),
    ({"store": "Norte"}, [0, 3]),
    ({"store": "Este"}, []),
    ({"store": {"Sur", None}}, [1, 2]),
    ({"store": []}, []),
    ({"store": slice("O", None)}, [1]),
    ({"grade": [1, 2.0], "store": "Sur"}, [1]),
    ({"grade": np.array([5, 7])}, [2]),
    ({"grade": slice(2, 5)}, [1]),
    ({"grade": slice(None, 2.5)}, [0, 1]),
    ({"grade": slice(5, 1)}, []),
    ({"price": 4.1}, [2]),
    ({"price": None}, [1]),
    ({"paid": False}, [1]),
    ({"day": date(2024, 1, 5)}, [1, 2]),
    ({"day": "2023"}, [0]),
    ({"day": pd.Timestamp("2024-01-05 18:30")}, [2]),
    ({"day": slice("2024-01", "2024-01-05T13:00+01:00")}, [1]),
    ({"day": slice(None, datetime(2024, 1, 1, tzinfo=UTC))}, [0]),
]


def found(index, where):
    return sorted(hit.id for hit in index.search("tea", 9999, where))


def typed(columns):
    return pd.DataFrame(columns).astype({"store": "category", "grade": "Int8", "price": "float32"})


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pa.table, typed])
def test_filters_take_values_sets_and_ranges(table):
    index = ts.Index().add(["tea"] * 4, metadata=table(COLUMNS))
    for one in (index, pickle.loads(pickle.dumps(index))):
        assert [found(one, where) for where, _ in FILTERS] == [expected for _, expected in FILTERS]
        assert one.metadata(2) == {name: values[2] for name, values in COLUMNS.items()}


MADRID = pd.Series(pd.to_datetime(["2024-01-01 00:30", "2024-07-01 01:30", None])).dt.tz_localize(
    "Europe/Madrid"
)
MIXED = [
    datetime.fromisoformat("2024-01-01T00:30+01:00"),
    datetime.fromisoformat("2024-07-01T01:30+02:00"),
    None,
]


@pytest.mark.parametrize(
    "times", [MADRID, pa.array(MADRID), pl.Series(MADRID), MIXED, pd.Series(MIXED, dtype=object)]
)
def test_a_zoned_time_has_its_local_day_as_in_explore_and_equals_the_same_moment_anywhere(times):
    index = ts.Index().add(["tea"] * 3, metadata={"at": times, "n": [1, 2, 3]})
    days = read_days("at", MIXED, required=True)
    for one in (index, pickle.loads(pickle.dumps(index))):
        assert [found(one, {"at": day}) for day in days] == [[0], [1], [2]]
        assert (found(one, {"at": "2023"}), found(one, {"at": "2024-07"})) == ([], [1])
        assert found(one, {"at": ["2023-12-31T23:30Z", datetime(2024, 6, 30, 23, 30, tzinfo=UTC)]}) == [0, 1]
        assert found(one, {"at": slice("2024", "2024-06-30T18:30-05:00")}) == [0]
        assert found(one, {"at": slice("2024-06-30T18:30-05:00", None)}) == [1]
        assert one.metadata(1) == {"at": MIXED[1], "n": 2}
        assert one.metadata(1)["at"].hour == 1
    index.upsert(["tea"], [0], {"n": [7]}).upsert(["tea"], [1], {"at": [datetime(2025, 1, 1)]})
    assert [index.metadata(id)["at"] for id in range(3)] == [MIXED[0], datetime(2025, 1, 1), None]


def test_filters_equal_a_loop_after_any_changes():
    chance, index, rows = random.Random(0), ts.Index(), {}
    for turn in range(25):
        ids = chance.sample(range(700), 600 if turn == 1 else chance.choice([1, 40]))
        columns = {
            "n": [chance.choice([None, *range(400)]) for _ in ids],
            "s": chance.choices("abc", k=len(ids)),
        }
        columns = {
            name: column for name, column in columns.items() if turn == 1 or (turn and chance.random() < 0.6)
        }
        index.upsert(["tea"] * len(ids), ids, columns).remove(ids[1:2])
        for place, id in enumerate(ids):
            rows[id] = rows.get(id, {}) | {name: column[place] for name, column in columns.items()}
        rows = {id: row for id, row in rows.items() if id not in ids[1:2]}
        low, some = chance.randrange(400), chance.sample(range(400), 50)
        for wanted, values in (
            ((slice(low, None), range(low, 400)), (some, some), (None, [None])) if turn else ()
        ):
            expected = [
                id for id, row in rows.items() if row.get("n") in values and row.get("s") in ("a", "c")
            ]
            assert found(index, {"n": wanted, "s": ["a", "c"]}) == sorted(expected)


def test_a_filter_changes_no_score():
    index = ts.Index().add(["tea", "tea cup", "cup", "green tea pot"], metadata=COLUMNS)
    assert index.search("tea", where={"store": "Norte"}) == [h for h in index.search("tea") if h.id != 1]


def test_the_file_keeps_no_value_of_a_removed_text():
    index = ts.Index().add(["tea"] * 3, metadata={"name": ["Ana", "Secreto", "Ana"]}).remove([1])
    assert b"Secreto" not in pickle.dumps(index)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: found(index, {"shop": 1}), "no metadata 'shop'. Its columns are: store, grade"),
        (lambda index: found(index, {"grade": "1"}), "holds numbers"),
        (lambda index: found(index, {"day": 2024}), "holds dates"),
        (lambda index: found(index, {"day": "5/1/24"}), "Write"),
        (lambda index: found(index, {"grade": slice(1, 5, 2)}), "has a step"),
        (lambda index: found(index, "grade > 1"), "must be a dict"),
        (
            lambda index: index.add(["tea"], metadata={"grade": ["high"]}),
            "holds numbers, and these are strings",
        ),
        (lambda index: index.add(["tea"], metadata={"grade": [1, 2]}), "1 texts but 2 rows"),
        (lambda index: index.add(["tea"], metadata={"a": [1], "b": [1, 2]}), "differ in length"),
        (lambda index: index.add(["tea"] * 2, metadata={"a": [1, "x"]}), "all strings"),
        (lambda index: index.add(["tea"], metadata={"a": [[1]]}), "must be strings, numbers or dates"),
        (lambda index: index.add(["tea"], metadata={"a": "x"}), "a list or a column"),
        (lambda index: index.upsert(["tea"], [0], [{"a": 1}]), "a dict of columns"),
    ],
)
def test_bad_metadata_is_named_and_changes_nothing(call, message):
    index = ts.Index().add(["tea"] * 4, metadata=COLUMNS)
    with pytest.raises((ValueError, TypeError), match=message):
        call(index)
    assert found(index, {}) == [0, 1, 2, 3]
