"""Seeded tables of any shape, and their way into R."""

from pathlib import Path

import numpy as np
import pandas as pd


def table(
    rows: int, covariates: int, correlation: float = 0.6, levels: int = 0, seed: int = 0
) -> pd.DataFrame:
    """`y` on correlated covariates `x0`, `x1`, … with their own means and units, and on a category `g`."""
    rng = np.random.default_rng(seed)
    common, response, columns = rng.normal(size=rows), rng.normal(size=rows), {}
    for j in range(covariates):
        values = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * rng.normal(size=rows)
        response += rng.normal() * values / np.sqrt(covariates)
        columns[f"x{j}"] = values * 10 ** rng.uniform(-1, 2) + rng.uniform(-50, 50)
    frame = pd.DataFrame({"y": response} | columns)
    if levels:
        codes = rng.integers(levels, size=rows)
        frame["y"] += rng.normal(size=levels)[codes]
        frame["g"] = pd.Categorical.from_codes(codes, [f"level {level:04}" for level in range(levels)])
    return frame


def r_frame(frame: pd.DataFrame, path: Path) -> str:
    """Writes the frame to `path`, and gives the R code that reads it as `d`."""
    numbers = frame.assign(g=frame["g"].cat.codes) if "g" in frame else frame
    numbers.to_numpy(float).T.tofile(path)
    return f"""d <- readBin("{path.as_posix()}", "double", {numbers.size})
        d <- as.data.frame(matrix(d, {len(frame)}))
        names(d) <- strsplit("{" ".join(numbers.columns)}", " ")[[1]]
        if ("g" %in% names(d)) d$g <- factor(d$g)"""


def shape(rows: int, columns: int, *remarks: str) -> str:
    return ", ".join([f"{rows:,} × {columns:,}", *remarks])
