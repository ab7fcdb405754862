import errno
import io

import numpy as np
import pytest

import termspace as ts


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8, 13])
def test_a_total_keeps_the_order_of_the_parts(count):
    assert ts.Parts(range(count)).total(lambda part: [part]) == list(range(count))


def test_kept_parts_come_back_whole_and_a_change_does_not_reach_them():
    values = [(np.arange(size), "text", np.zeros(0)) for size in (5000, 0, 3)]
    kept = ts.Parts(iter(values)).map(lambda part: part)
    for _ in range(2):
        for (back, number), value in zip(kept.zip(range(3)).collect(lambda pair: pair), values, strict=True):
            np.testing.assert_equal(back, values[number])
            np.testing.assert_equal(back, value)
            back[0][:] = -1


def test_each_new_part_has_something_of_every_old_one():
    regrouped = ts.Parts(["ab", "cd", "ef"]).regroup(lambda part, place: part[place], [1, 0])
    assert list(regrouped.collect("".join)) == ["bdf", "ace"]


def test_a_full_disk_says_how_to_choose_another(monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("termspace.support.parts.TemporaryFile", lambda prefix: Full())
    with pytest.raises(OSError, match="TMPDIR"):
        ts.Parts([1, 2]).map(str)
