from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from termspace.engine.search import set_join
from termspace.engine.search.prefix_lists import term_sets


def arranged(sets):
    columns = np.array([term for one in sets for term in one], np.int32)
    offsets = np.cumsum([0, *map(len, sets)])
    shape = len(sets), columns.max(initial=0) + 1
    return term_sets(csr_array((np.ones(len(columns)), columns, offsets), shape), 3)


def similar(one, others, threshold):
    """The exact similarity to each of the others that reaches the threshold."""
    least = Fraction(str(threshold))
    shared = ((row, len(one & other), max(len(one), len(other))) for row, other in others.items())
    return {row: Fraction(a, b) for row, a, b in shared if a and a * least.denominator >= b * least.numerator}


def check(sets, threshold):
    kept, expected = {}, []
    for row, one in enumerate(sets):
        expected.append(next(iter(similar(one, kept, threshold).items()), (-1, 0)))
        if expected[-1][0] < 0:
            kept[row] = one
    found = set_join.earlier_matches(arranged(sets), threshold, 3)
    assert list(zip(*found, strict=True)) == [(row, float(share)) for row, share in expected]

    split = len(sets) // 2
    others = dict(enumerate(sets[split:], split))
    found = set_join.closest_matches(arranged(sets), split, threshold, 3)
    for one, row, similarity in zip(sets[:split], *found, strict=False):
        matches = similar(one, others, threshold) or {-1: 0}
        assert similarity == float(matches[row]) == float(max(matches.values()))
    assert found.rows.tolist() == set_join.closest_matches(arranged(sets), split, threshold, 1).rows.tolist()
    return len(sets) - len(kept)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sets(st.integers(0, 9)), max_size=30), st.sampled_from([0.01, 0.5, 0.7, 0.75, 0.8, 1.0]))
def test_matches_equal_brute_force(sets, threshold):
    check(sets, threshold)


@pytest.mark.parametrize(("n_sets", "size", "n_templates"), [(900, 8, 4), (500, 12, 100), (120, 600, 10)])
@pytest.mark.parametrize("threshold", [0.5, 0.8])
def test_variants_of_templates_match_as_by_brute_force_in_many_pieces(
    monkeypatch, n_sets, size, n_templates, threshold
):
    for name, value in {"_MOST_PAIRS": 1, "_WORK_PER_BLOCK": 1 << 14}.items():
        monkeypatch.setattr(set_join, name, value)
    rng = np.random.default_rng(0)
    templates = rng.integers(0, 30 * size, (n_templates, size))
    sets = [
        {
            *row[rng.random(size) < rng.uniform(0.6, 1)].tolist(),
            *rng.integers(0, 3 * size, size // 8).tolist(),
        }
        for row in templates[rng.integers(0, n_templates, n_sets)]
    ]
    assert 0 < check(sets, threshold) < n_sets
