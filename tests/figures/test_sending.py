import base64
import json

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from regress.figures.sending import as_json


@pytest.mark.parametrize(
    "values",
    [
        np.array([0.1, np.nan, 3.0]),
        np.array([1, -2, 2**40]),
        np.arange(6.0).reshape(2, 3).T,
        np.arange(250, 256, dtype=np.uint8).reshape(2, 3),
    ],
)
def test_numbers_arrive_unchanged_as_typed_arrays(values):
    sent = json.loads(as_json(values))
    assert sent["dtype"] in ("f8", "u1")  # plotly.js has no 64-bit integers
    shape = [int(length) for length in sent.get("shape", "-1").split(",")]
    arrived = np.frombuffer(base64.b64decode(sent["bdata"]), sent["dtype"]).reshape(shape)
    np.testing.assert_array_equal(arrived, values)


def test_other_values_are_written_as_plotly_writes_them():
    values = [
        np.array([0.0, 1.0]),
        np.array(["<a>", "é", None], dtype=object),
        pd.date_range("2020-01-01", periods=3).to_numpy(),
        [np.float64(1.5), np.int64(2), float("nan")],
    ]
    assert json.loads(as_json(values)) == json.loads(to_json_plotly(values, engine="json"))
