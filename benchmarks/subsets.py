"""Best subsets of every size, from a DataFrame to the table, with R's leaps on the very same data."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import regress
from benchmarks.data import r_frame
from benchmarks.harness import Result, best_time, r_peer
from regress.inference.selection.search import Search

ROWS = 1_000
TARGETS = {20: 0.3, 30: 3.0}
# Name: (correlation of neighbouring covariates, their effects). Equal effects are the search's hardest case.
KINDS = {
    "a few real effects": (0.5, lambda terms, random: 0.5 * (np.arange(terms) % 4 == 0)),
    "varied effects, correlation 0.9": (0.9, lambda terms, random: random.normal(size=terms)),
    "pure noise": (0.5, lambda terms, random: np.zeros(terms)),
    "equal effects": (0.5, lambda terms, random: np.ones(terms)),
}


def simulated(rows: int, terms: int, kind: str = "a few real effects") -> pd.DataFrame:
    random, (correlation, effects) = np.random.default_rng(1), KINDS[kind]
    lags = np.abs(np.subtract.outer(np.arange(terms), np.arange(terms)))
    x = np.linalg.cholesky(correlation**lags) @ random.normal(size=(terms, rows))
    return pd.DataFrame(x.T).add_prefix("x").assign(y=effects(terms, random) @ x + random.normal(size=rows))


def leaps(frame: pd.DataFrame, method: str = "exhaustive") -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        load = r_frame(frame, Path(folder, "data"))
        setup = f"library(leaps); {load}; x <- as.matrix(d[, -ncol(d)]); y <- d[, ncol(d)]"
        times = r_peer(setup, f'regsubsets(x, y, nvmax = ncol(x), method = "{method}", really.big = TRUE)')
    return {"R leaps": times["R"]} if times else {}


def run() -> Iterator[Result]:
    for terms, target in TARGETS.items():
        for kind in KINDS:
            frame = simulated(ROWS, terms, kind)
            ours = best_time(lambda frame=frame: regress.best_subsets(frame, "y ~ .", folds=None), budget=1)
            yield Result(f"Best subsets, {kind}", f"{ROWS:,} × {terms}", ours, leaps(frame), at_most=target)

    frame = simulated(ROWS, 30)
    for name in frame.columns[:6]:
        frame[name] = pd.qcut(frame[name], 4, labels=list("abcd"))
    formula = "y ~ (x0 + x4 + x8 + x12)^2 + " + " + ".join(frame.columns[:24])
    ours = best_time(lambda: regress.best_subsets(frame, formula, folds=None), budget=1)
    yield Result("Best subsets, 6 categories and 6 interactions", f"{ROWS:,} × 30 terms", ours, at_most=3)

    frame = simulated(1_000_000, 20)
    fit = regress.fit(frame, "y ~ .")
    ours = best_time(lambda: list(Search(fit).steps), budget=1)
    yield Result("Best subsets, the search alone", "1,000,000 × 20", ours, at_most=TARGETS[20])
    ours = best_time(lambda: regress.best_subsets(frame, "y ~ .", folds=None))
    yield Result("Best subsets, with the fit and leave-one-out errors", "1,000,000 × 20", ours, leaps(frame))

    frame = simulated(5_000, 200)
    ours = best_time(lambda: regress.stepwise(frame, "y ~ .", folds=None))
    yield Result("Stepwise both ways (leaps: backward only)", "5,000 × 200", ours, leaps(frame, "backward"))
    ours = best_time(lambda: regress.stepwise(frame, "y ~ ."))
    yield Result("The same, repeated in ten folds as by default", "5,000 × 200", ours)
