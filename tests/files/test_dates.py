from datetime import date

import pytest

from termspace.files.dates import read_days


@pytest.mark.parametrize(
    "written",
    [
        ["1/13/24", "2/1/24 9:30", "12/31/99"],
        ["13/01/24", "01/02/24", "31/12/99"],
        ["13.01.24", "01.02.2024", "31.12.99"],
    ],
)
def test_a_year_may_have_two_digits(written):
    days = [date(2024, 1, 13), date(2024, 2, 1), date(1999, 12, 31)]
    assert read_days("by", written, required=False) == days


def test_a_short_year_that_could_come_first_is_refused():
    with pytest.raises(ValueError, match="the day or the year first"):
        read_days("by", ["24/01/13", "24/02/20"], required=False)


def test_versions_are_not_dates():
    assert read_days("by", ["1.2.10", "1.13.24", "10.2.11"], required=False) is None
