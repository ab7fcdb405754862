from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from termspace.support.columns import column_values

TIMES = [datetime(2024, 1, 1, 23, 30), datetime(2024, 5, 1)]


@pytest.mark.parametrize("convert", [pa.Table.to_pandas, pl.from_arrow, pa.table])
@pytest.mark.parametrize("kind", [pa.timestamp("ns"), pa.timestamp("ns", "America/Mexico_City")])
def test_a_table_of_one_column_keeps_its_local_times(convert, kind):
    column = pa.array(TIMES, kind)
    found = column_values(convert(pa.table({"day": column})), "dates")
    assert list(map(str, found)) == list(map(str, column.to_pylist()))


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table, lambda data: pd.DataFrame(data, dtype="Int64")])
def test_a_table_of_one_column_keeps_long_numbers_beside_a_gap(make):
    assert column_values(make({"id": [2**60 + 1, None]}), "ids")[0] == 2**60 + 1


def test_numpy_dates_stay_dates():
    assert column_values(np.array([*TIMES, None], "datetime64[ns]"), "dates") == [*TIMES, None]
