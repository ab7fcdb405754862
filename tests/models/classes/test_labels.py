import numpy as np
import pandas as pd
import pytest
from contract import CONTAINERS

from termspace.models.classes.labels import LabelSets, as_array, as_lists, read_labels


@pytest.mark.parametrize("container", CONTAINERS)
def test_any_container_gives_plain_labels(container):
    classes, numbers = read_labels(CONTAINERS[container](["b", "ñ", "b", "a"]))
    assert (classes, numbers.tolist()) == (["a", "b", "ñ"], [1, 2, 1, 0])
    assert {type(label) for label in classes} == {str}


@pytest.mark.parametrize(
    ("labels", "expected", "kind"),
    [
        (np.array([10, -1, 2], np.int8), [-1, 2, 10], "i"),
        (pd.Series([2.0, 1.0]), [1, 2], "i"),
        ([np.True_, False], [False, True], "b"),
        (["1", 1, np.str_("a\0b"), 2**70], [1, 2**70, "1", "a\0b"], "O"),
    ],
)
def test_labels_keep_their_type_and_numbers_sort_as_numbers(labels, expected, kind):
    classes, _ = read_labels(labels)
    assert [(type(c), c) for c in as_array(classes).tolist()] == [(type(c), c) for c in expected]
    assert as_array(classes).dtype.kind == kind


@pytest.mark.parametrize(
    ("labels", "error", "message"),
    [
        (None, ValueError, "There are no labels"),
        (["a", "b", None], ValueError, "row 2 is missing"),
        (np.array([1, np.nan]), ValueError, "row 1 is missing"),
        (pd.Series(["a", pd.NA], dtype="string"), ValueError, "row 1 is missing"),
        ([1, 2.5], TypeError, "row 1 is 2.5"),
        (["a", "a", ["a", "b"]], TypeError, r"row 2 is \['a', 'b'\]"),
        ("label", TypeError, "got str"),
        (np.eye(3), ValueError, r"shape \(3, 3\)"),
    ],
)
def test_bad_labels_are_named(labels, error, message):
    with pytest.raises(error, match=message):
        read_labels(labels)


def test_an_empty_list_is_a_label_and_a_missing_one_is_not():
    sets = LabelSets.read(pd.Series([("b", "a", "b"), [], None, "c", np.array(["a"]), np.nan, {"c"}]))
    assert as_lists(sets.members, sets.classes).tolist() == [["a", "b"], [], [], ["c"], ["a"], [], ["c"]]
    assert sets.labelled.tolist() == [True, True, False, True, True, False, True]
    assert (sets.members.max(), sets[np.array([3, 4])].classes) == (1, ["a", "c"])
    with pytest.raises(TypeError, match=r"row 2 is 2\.5"):
        LabelSets.read([[1, 2], None, [3, 2.5]])


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1], "2 texts, but sample_weight has 1"), ([0, 0], "must not all be 0")]
    + [([1, bad], "from 0 up, but text 2 of 2 has") for bad in (-1, np.nan, np.inf, None, "two", [2])],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(ValueError, match=message):
        LabelSets.read(["a", "b"], None).weights(weights)


def test_weights_may_be_a_files_cells_and_a_text_with_no_label_needs_none():
    sets = LabelSets.read(["a", "b", None], None)
    assert sets.weights(["2", "0,5", None]).tolist() == [2, 0.5, 1]
    assert sets.weights([True, 3, np.nan]).tolist() == [1, 3, 1]
    with pytest.raises(ValueError, match="text 3 of 3 has -1"):
        sets.weights([1, 1, -1])
