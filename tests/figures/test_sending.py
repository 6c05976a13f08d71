import json

import numpy as np
import pandas as pd

from regress.figures.sending import as_json, contents
from regress.figures.theme import axis, figure


def test_the_json_is_what_plotly_itself_writes():
    columns = (
        np.array([0.1, np.nan, 3.0]),
        np.array([1, 2, 2**40]),
        np.arange(6.0).reshape(2, 3),
        np.array(["<a>", "é", None], dtype=object),
        pd.date_range("2020-01-01", periods=3).to_numpy(),
        [np.float64(1.5), np.int64(2), float("nan")],
    )
    traces = [{"type": "scatter", "x": column} for column in columns]
    drawn = figure(traces, axis("x", range=np.array([0.0, 1.0])))
    assert json.loads(as_json(contents(drawn))) == json.loads(drawn.to_json())
