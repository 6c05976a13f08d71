"""The deeper views' numbers, beside statsmodels and R. Everyone starts from a fitted model.

statsmodels' own DFBETAS and covariance ratio refit once a row, so past 1,000 rows it gets the closed forms,
written on its leverage. The partial views are timed without drawing, as `avPlots` and `crPlots` compute them.
"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm

import regress
from benchmarks.data import r_frame, shape, table
from benchmarks.harness import WORTH_RACING, Result, best_time, r_peer
from regress.diagnosis.deletion import deletion_table
from regress.diagnosis.dependencies import dependencies
from regress.diagnosis.fragility import fragility
from regress.diagnosis.lineup import lineup
from regress.diagnosis.partial import added_variable, component
from regress.figures.covariates import covariate_plots
from regress.figures.lineup import lineup_figure
from regress.figures.partial import added_variable_plot

SHOWN = ("x0", "x1", "x2", "x3")  # a tab shows four plots at once


def their_deletion(fit: sm.regression.linear_model.RegressionResults) -> object:
    influence = fit.get_influence()
    if fit.nobs <= 1_000:
        return influence.dfbetas, influence.dffits, influence.cov_ratio
    room, standardized = 1 - influence.hat_matrix_diag, influence.resid_studentized_internal
    ratio = (fit.df_resid - standardized**2) / (fit.df_resid - 1)
    studentized = standardized / np.sqrt(ratio)
    dfbetas = fit.model.pinv_wexog * (studentized / np.sqrt(room))
    dfbetas /= np.sqrt(np.diag(fit.normalized_cov_params))[:, None]
    return dfbetas, studentized * np.sqrt((1 - room) / room), ratio ** len(fit.params) / room


def their_added_variable(fit: sm.regression.linear_model.RegressionResults) -> object:
    """The two regressions of `plot_partregress`."""
    others = np.delete(fit.model.exog, 1, axis=1)
    return [sm.OLS(values, others).fit().resid for values in (fit.model.endog, fit.model.exog[:, 1])]


def their_dependencies(fit: sm.regression.linear_model.RegressionResults) -> object:
    eigenvalues, directions = np.linalg.eigh(np.corrcoef(fit.model.exog[:, 1:], rowvar=False))
    return np.sqrt(eigenvalues[-1] / eigenvalues), directions**2 / eigenvalues


def beside_peers(frame: pd.DataFrame, folder: Path) -> Iterator[Result]:
    fit, size = regress.fit(frame, "y ~ ."), shape(len(frame), frame.shape[1] - 1)
    theirs = sm.OLS(frame["y"].to_numpy(), sm.add_constant(frame.drop(columns="y").to_numpy())).fit()
    setup = r_frame(frame, folder / "data") + "; fit <- lm(y ~ ., d); X <- model.matrix(fit)"

    def deletion() -> object:
        vars(fit).pop("influence", None)
        return deletion_table(fit)

    tasks: list[tuple[str, Callable[[], object], Callable[..., object] | None, str]] = [
        (
            "DFBETAS, DFFITS and covariance ratio",
            deletion,
            their_deletion,
            "i <- lm.influence(fit); dfbetas(fit, i); dffits(fit, i); covratio(fit, i)",
        ),
        (
            "An added-variable plot's points",
            lambda: added_variable(fit, "x0"),
            their_added_variable,
            "lsfit(X[, -2], cbind(X[, 2], d$y), intercept = FALSE)$residuals",
        ),
        ("A component plot's points", lambda: component(fit, "x0"), None, 'residuals(fit, "partial")[, 1]'),
        (
            "Condition indices and proportions",
            lambda: dependencies(fit),
            their_dependencies,
            "eigen(cor(X[, -1]))",
        ),
    ]
    for task, ours, peer, in_r in tasks:
        peers = r_peer(setup, in_r) | (
            {"statsmodels": best_time(lambda f=peer: f(theirs), 0.5)} if peer else {}
        )
        target = 2 if min(peers.values(), default=0) > WORTH_RACING else None
        yield Result(task, size, best_time(ours, 0.5), peers, speedup=target, at_most=None if target else 0.3)
    if len(frame) > 1_000:  # the pseudo-inverse, which is most of the work, is part of statsmodels' fit
        peers = {
            "statsmodels": best_time(
                lambda: their_deletion(sm.OLS(theirs.model.endog, theirs.model.exog).fit())
            )
        }
        ours = best_time(lambda: deletion_table(regress.fit(frame, "y ~ .")))
        yield Result("DFBETAS, DFFITS and covariance ratio, with the fit", size, ours, peers, speedup=2)


def whole_views(frame: pd.DataFrame, seconds: float) -> Iterator[Result]:
    """What opening a tab computes. None of the peers has these."""
    fit, size = regress.fit(frame, "y ~ ."), shape(len(frame), frame.shape[1] - 1)
    robust = fit.refit(errors="HC3")
    weakest = str(fit.coefficients["t"].abs().idxmin())
    views: dict[str, Callable[[], object]] = {
        "Four plots of residuals against covariates": lambda: covariate_plots(fit, SHOWN),
        "Four added-variable plots": lambda: [added_variable_plot(fit, name) for name in SHOWN],
        "A lineup of 20": lambda: lineup_figure(lineup(fit)),
        "Fragility of the weakest coefficient's sign, with its refit": lambda: fragility(
            fit, weakest, "sign"
        ),
        "Fragility of its significance, HC3, with its refit": lambda: fragility(robust, weakest),
    }
    for task, work in views.items():
        yield Result(task, size, best_time(work, 0.5), at_most=seconds)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        for rows, covariates in ((1_000, 10), (1_000_000, 20)):
            yield from beside_peers(table(rows, covariates), Path(folder))
    yield from whole_views(table(5_000, 10), 0.3)
    yield from whole_views(table(1_000_000, 20), 5)
