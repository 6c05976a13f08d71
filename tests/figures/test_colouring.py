import numpy as np
import pandas as pd
import pytest

import regress
from regress.figures.colouring import colouring


def classes(values, **options):
    """Each row's label."""
    frame = pd.DataFrame({"c": values, "y": np.sin(np.arange(len(values)))})
    colours = colouring(regress.fit(frame, "y ~ 1", **options), "c")
    assert len(set(colours.palette)) == len(colours.labels) == len(set(colours.codes))
    return [colours.labels[code] for code in colours.codes]


def test_numbers_fall_into_fifths():
    assert classes(np.arange(1, 11))[::2] == ["1 to 2", "3 to 4", "5 to 6", "7 to 8", "9 to 10"]


def test_ties_stay_together():
    assert set(classes([0] * 40 + list(range(1, 11)))) == {"0", "1 to 10"}


def test_close_numbers_get_the_digits_that_tell_them_apart():
    assert classes(1000.00015 + np.arange(10) / 1000)[0] == "1,000.000 to 1,000.001"


def test_dates_read_as_dates():
    assert classes(pd.date_range("2020-01-01", periods=10))[0] == "2020-01-01 to 2020-01-02"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([4, 6, 8, 4], ["4", "6", "8", "4"]),
        (["a", None, "b"], ["a", "missing", "b"]),
        ([True, False, True], ["True", "False", "True"]),
        ([np.nan] * 3, ["missing"] * 3),
        ([*"aabbccddeeffgg", "h", None], [*"aabbccddeeffgg", "other or missing", "other or missing"]),
    ],
)
def test_few_values_are_levels(values, expected):
    assert classes(values) == expected


def test_only_the_rows_in_use_count():
    assert classes(["a", "b", "c", "b"], exclude=[0]) == ["b", "c", "b"]
