import csv
import io
import re

import numpy as np
import pandas as pd
import pytest

from regress.export.spreadsheet import as_written, csv_bytes

FORMULAS = [
    "=1+1",
    "+1+1",
    "-1+1",
    "@SUM(A1)",
    "\t=1",
    "\r=1",
    " =1",
    "\u200b=1",
    "＝1",
    "a;=1",
    "a\n=1",
    '";"=1',
]


def cells(content, separator=","):
    text = io.StringIO(content.decode("utf-8-sig"), newline="")
    return [cell for row in csv.reader(text, delimiter=separator) for cell in row]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_no_cell_or_header_starts_a_formula_under_any_separator(dtype, separator):
    frame = pd.DataFrame({name: pd.Series(FORMULAS, dtype=dtype) for name in FORMULAS}).set_axis(FORMULAS)
    assert not [c for c in cells(csv_bytes(frame, index="=row"), separator) if re.match(r"\s*[=+\-@＝]", c)]


def test_harmless_text_is_unchanged_and_different_texts_stay_different():
    harmless = ["-5", "+0.5", "-", "a-b", "a = b", 'say "hi", twice', "价格"]
    assert as_written(harmless) == harmless
    assert len(set(as_written(["=1", "'=1", "''=1"]))) == 3


def test_numbers_dates_and_missing_cells_come_back_exactly():
    frame = pd.DataFrame(
        {
            "x": [-1 / 3, np.nan, 1e-300],
            "n": [-1, 2**62, 0],
            "day": pd.to_datetime(["2020-01-31", None, "1850-06-01"]),
            "time": pd.to_datetime(["2020-01-31 01:02:03.500", None, "2020-02-01 00:00:00.000"]),
            "text": ["a", None, "b"],
        }
    )
    back = pd.read_csv(io.BytesIO(csv_bytes(frame, index=True)), index_col="row", parse_dates=["day", "time"])
    pd.testing.assert_frame_equal(back, frame, check_exact=True, check_names=False)
