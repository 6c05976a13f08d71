"""Logistic and Poisson regression, beside statsmodels, glum and scikit-learn, where those are installed.

We go from a DataFrame to the coefficient table, with default errors. The peers get a ready, standardized
array and their quickest solver that converges; glum and scikit-learn compute no standard errors.
"""

import importlib.util
import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import special

import regress
from benchmarks.data import shape, table
from benchmarks.harness import Result, best_time

ROWS, COVARIATES = 1_000_000, 20
AGREEMENT = 1e-5  # a peer whose slopes miss ours by more has not finished, and is not timed


def sample(family: str) -> pd.DataFrame:
    frame, random = table(ROWS, COVARIATES), np.random.default_rng(1)
    numbers = frame.drop(columns="y")
    linear = ((numbers - numbers.mean()) / numbers.std()).to_numpy() @ random.normal(0, 0.15, COVARIATES)
    drawn = (
        random.random(ROWS) < special.expit(linear)
        if family == "binomial"
        else random.poisson(np.exp(linear))
    )
    return frame.assign(y=drawn.astype(float))


def peers(family: str, x: np.ndarray, y: np.ndarray) -> Iterator[tuple[str, Callable[[], np.ndarray]]]:
    """Each gives its slopes. One name may come with several solvers."""
    model, columns = sm.Logit if family == "binomial" else sm.Poisson, sm.add_constant(x)
    yield "statsmodels", lambda: model(y, columns, check_rank=False).fit(disp=0).params[1:]
    if importlib.util.find_spec("glum"):
        from glum import GeneralizedLinearRegressor

        yield "glum", lambda: GeneralizedLinearRegressor(family=family, gradient_tol=1e-7).fit(x, y).coef_
    if importlib.util.find_spec("sklearn"):
        from sklearn.linear_model import LogisticRegression, PoissonRegressor

        kind, free = (
            (LogisticRegression, {"C": np.inf}) if family == "binomial" else (PoissonRegressor, {"alpha": 0})
        )
        for solver in ("newton-cholesky", "lbfgs"):
            peer = kind(solver=solver, tol=1e-7, max_iter=500, **free)
            yield "scikit-learn", lambda peer=peer: peer.fit(x, y).coef_.ravel()


def run() -> Iterator[Result]:
    for family, task in (("binomial", "Logistic regression"), ("poisson", "Poisson regression, HC3")):
        frame = sample(family)

        def ours(frame: pd.DataFrame = frame, family: str = family) -> pd.DataFrame:
            return regress.fit(frame, "y ~ .", family=family).coefficients

        numbers, slopes, times = frame.drop(columns="y"), ours()["std_estimate"].to_numpy()[1:], {}
        x = np.ascontiguousarray((numbers - numbers.mean()) / numbers.std())
        for name, peer in peers(family, x, frame["y"].to_numpy()):
            if np.abs(peer() - slopes).max() < AGREEMENT:
                times[name] = min(best_time(peer), times.get(name, np.inf))
        yield Result(task, shape(ROWS, COVARIATES), best_time(ours), times, speedup=3)
        tracemalloc.start()
        ours()
        share = tracemalloc.get_traced_memory()[1] / frame.memory_usage().sum()
        tracemalloc.stop()
        yield Result(
            "Its extra memory, over the data's size", shape(ROWS, COVARIATES), share, unit="x", at_most=2
        )
