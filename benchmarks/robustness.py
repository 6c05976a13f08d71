"""The robust fit against R's `lmrob`, and all that the Robustness page computes."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import regress
from benchmarks.data import r_frame, shape, table
from benchmarks.harness import Result, best_time, r_peer
from regress.diagnosis.fragility import GOALS, fragility
from regress.export.forest import forest

ROWS, PAGE_ROWS = 100_000, 5_000


def run() -> Iterator[Result]:
    for levels in (0, 20):
        frame = table(ROWS, 10, levels=levels)
        frame.loc[: ROWS // 10, "y"] += 10
        with tempfile.TemporaryDirectory() as folder:
            peer = r_peer(r_frame(frame, Path(folder) / "data"), "robustbase::lmrob(y ~ ., d)")
        ours = best_time(lambda frame=frame: regress.fit(frame, "y ~ .", method="robust").coefficients)
        about = shape(ROWS, 10, *[f"{levels} levels"] * bool(levels), "a tenth stray")
        yield Result("The robust fit, with its errors", about, ours, peer, speedup=2)
    frame, formula = with_faults(), "y ~ x0 + x1 + x2 + x3 + x4 + x5"
    for name, text, options in (
        ("least squares", formula, {}),
        ("absorbed and clustered", f"{formula} | g", {"cluster": "g"}),
        ("logistic", formula.replace("y", "I(y > 0)"), {"family": "binomial"}),
    ):
        seconds = best_time(partial(page, frame, text, options))
        yield Result(
            f"All that the page computes, {name}", shape(PAGE_ROWS, 6, "50 groups"), seconds, at_most=1
        )


def with_faults() -> pd.DataFrame:
    """Groups that move together, a curve and stray rows, so that every kind of variant has work to do."""
    frame = table(PAGE_ROWS, 6, levels=50)
    frame["y"] += 0.3 * np.square((frame["x1"] - frame["x1"].mean()) / frame["x1"].std())
    frame.loc[:4, "y"] += 25
    return frame


def page(frame: pd.DataFrame, formula: str, options: dict[str, str]) -> None:
    fit = regress.fit(frame, formula, **options)
    result = regress.robustness(fit, "x0")
    forest(result), result.on_confounding, [fragility(fit, "x0", goal) for goal in GOALS]
