"""Analyses for the store's tests. The frozen samples of each format hold `awkward()`."""

import numpy as np
import pandas as pd

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.tables import Decision, Filter, Preparation, ReadOptions, Table


def analysis_of(frame, formula="y ~ x", **table):
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return Analysis(Table(frame, **table), Spec(formula))


def noise(seed, rows=200):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 2)), columns=["y", "x"])
    return analysis_of(frame, name=f"noise {seed}.csv", format="text")


def awkward():
    """Every type of cell, and every choice that a Spec holds."""
    frame = pd.DataFrame(
        {
            "y": [0.1, 1 / 3, np.nan, -np.inf],
            "größe (m²)": [1, 2, 3, 2**62],
            "group": pd.Categorical(["b", "NA", None, "b"], categories=["b", "unused", "NA"], ordered=True),
            "dose": pd.Categorical([10, 5, 10, None]),
            "name": pd.array(["=1+1", "", None, "名前"], dtype="str"),
            "flag": [True, False, True, True],
            "maybe": pd.array([True, None, False, True], dtype="boolean"),
            "day": pd.to_datetime(["2020-01-31", None, "1850-06-01", "2999-12-31"]).as_unit("s"),
            "moment": pd.to_datetime(["2020-01-31 10:00:00.5"] * 4).as_unit("us").tz_localize("UTC"),
        },
        index=pd.RangeIndex(1, 5),
    )
    frame.attrs["unsettled"] = {"name": "Say what `=1+1` means."}
    decision = Decision("Read 1,5 as 1.5.", "decimal", ",", ((".", "Point"), (",", "Comma")), "y", True)
    options = ReadOptions(sheet="March", header_row=3, columns=(("y", "decimal", ","),))
    table = Table(frame, "sales.xlsx", (decision.note,), options, (decision,), b"the other sheets")
    preparation = Preparation(
        missing_codes=(("y", -999.0),), types=(("dose", "category"),), filters=(Filter("y", ">", (0.0,)),)
    )
    spec = Spec(
        "y ~ log(`größe (m²)`) + group",
        scaling="zscore",
        weights="dose",
        errors="HAC",
        order="day",
        lags=2,
        confidence=0.9,
        references=(("group", "NA"),),
        excluded=(2,),
        label="name",
        preparation=preparation,
    )
    return Analysis(table, spec, (Spec("y ~ flag", errors="HC1", cluster="group"),))


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found.table.frame, expected.table.frame, check_exact=True)
    assert found.table.frame.attrs == expected.table.frame.attrs
    for name in ("digest", "name", "options", "decisions", "format"):
        assert getattr(found.table, name) == getattr(expected.table, name)
    assert list(found.table.notes) == list(expected.table.notes)
    assert (found.spec, found.pinned) == (expected.spec, expected.pinned)
