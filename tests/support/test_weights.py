import numpy as np
import pytest

from termspace.support.weights import read_weights


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1,250", "980"], [1250, 980]),
        (["1.250", "980", "2,5"], [1250, 980, 2.5]),
        (["1,250.5", " 12 ", "1,000,000"], [1250.5, 12, 1e6]),
        (["1.250,5", "3"], [1250.5, 3]),
        (["1,250", "2"], [1.25, 2]),
        (["152.347", "200"], [152.347, 200]),
        (["1.250", "0.875", "980"], [1.25, 0.875, 980]),
        (["1.125", "500", "2000"], [1.125, 500, 2000]),
        (["1.125", "2.375"], [1.125, 2.375]),
        (["1,5", "2.5", 3], [1.5, 2.5, 3]),
    ],
)
def test_the_column_tells_marks_of_thousands_from_decimal_marks(written, meant):
    is_blank = np.array([False] * len(written) + [True])
    assert read_weights([*written, None], is_blank, relative=False).tolist() == [*meant, 0]
