import pytest

from termspace.support.label_cells import find_separator, split_cell


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["Precio", "Envío", "Precio; Envío"], ";"),
        (["Precio", "Otro", "Precio;Trato"], ";"),
        (["1|2", "2|3", "3|1"], "|"),
        (["Price", "Staff", "Price, Staff"], ","),
        (["Price, too high", "Staff", "Staff; Price, too high"], ";"),
        (["['a', 'b']", "[]"], "[]"),
        (["Sales/Refund", "Sales/Upgrade", "Sales", "N/A"], None),
        (["Sales/Refund", "Sales/Upgrade", "Support/Refund", "Support/Upgrade", "Support"], None),
        (["a/b", "b/c", "a/c"], "/"),
        (["Yes, often", "Yes, once", "No, never"], None),
        (["4", "5", "3", "4,5", "3,5"], None),
        (["C", "C++", "A+", "A"], None),
        (["[deleted]", "[removed]", 3], None),
    ],
)
def test_only_cells_whose_parts_recur_are_taken_for_lists(cells, separator):
    found = find_separator(cells)
    assert (found and found[0]) == separator


def test_a_cell_gives_each_label_once_without_spaces():
    assert split_cell(" a ;b;; a;", ";") == ["a", "b"]
    assert split_cell("['a b' 'c']", "[]") == split_cell('["a b", "c"]', "[]") == ["a b", "c"]
