from collections import Counter
from functools import reduce
from operator import add

from hypothesis import given
from hypothesis import strategies as st

import termspace as ts
from termspace.counts.totals import merge

ANALYZER = ts.Analyzer(words=(1, 2), chars=(3, 3))


@given(st.lists(st.lists(st.text("ab 猫.", max_size=12), max_size=4), min_size=1, max_size=5))
def test_merged_totals_are_those_of_all_the_texts(batches):
    parts = [ANALYZER.count(batch).totals for batch in batches]
    rows = [ANALYZER(text) for batch in batches for text in batch]
    df, counts = (
        Counter(term for row in rows for term in set(row)),
        Counter(term for row in rows for term in row),
    )
    as_tree, places = merge(parts, n_jobs=4)
    for totals in (as_tree, reduce(add, reversed(parts))):
        assert totals.n_texts == len(rows)
        found = zip(totals.terms.to_list(), totals.df, totals.counts, strict=True)
        assert list(found) == [(term, df[term], counts[term]) for term in sorted(df)]
    assert [as_tree.terms[place].to_list() for place in places] == [part.terms.to_list() for part in parts]
