"""The chosen kind of standard error. Every test and interval of a fit goes through here."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from regress.core import covariance
from regress.core.blocks import Array
from regress.core.precise import EPSILON
from regress.core.solver import Solution
from regress.design.design import Design
from regress.errors import RegressError
from regress.wording import count, quoted

ESTIMATE_COLUMNS = ["estimate", "std_error", "t", "p_value", "conf_low", "conf_high"]
VANISHING = 1e-20  # a robust variance below this share of the classical one is zero


@dataclass(frozen=True)
class Uncertainty:
    """Linear functions are given by their *loadings*: rows L such that the function is L · Q'y."""

    label: str  # "classical", "HC3", "clustered by `firm` (40 clusters)"
    effects: Array
    covariance: Array  # of the effects
    df: int
    confidence: float
    robust: bool = True
    clusters: int | None = None
    lags: int | None = None
    pooled: float = 0.0  # σ̂², beside which a robust variance can be mere rounding
    root: Array | None = None  # of the covariance, where that has lost digits to a far row

    @property
    def critical_t(self) -> float:
        return float(special.stdtrit(self.df, (1 + self.confidence) / 2))

    def covariance_of(self, loadings: Array) -> Array:
        if self.root is None:
            return loadings @ self.covariance @ loadings.T
        return (shares := loadings @ self.root) @ shares.T

    def std_errors(self, loadings: Array) -> Array:
        squares = np.einsum("ij,ij->i", loadings, loadings)
        if not self.robust:
            return np.sqrt(squares) * math.sqrt(self.covariance[0, 0])
        sigma = math.sqrt(self.pooled) or 1.0  # kept apart: an error can be a double where its square is none
        if self.root is None:
            variances = np.einsum("ij,ij->i", loadings @ (self.covariance / sigma**2), loadings)
            sizes = np.sqrt(np.diag(self.covariance))
        else:
            variances = np.square(loadings @ self.root / sigma).sum(axis=1)
            sizes = np.linalg.norm(self.root[:, : len(self.root)], axis=1)  # without the far rows
        # Residuals can cancel exactly, as within a cluster that has its own dummy; what is left is rounding.
        rounding = 16 * EPSILON * (np.abs(loadings) @ sizes / sigma) ** 2 + VANISHING * squares
        return sigma * np.sqrt(np.where(variances <= rounding, 0, variances))

    def t_table(self, estimates: Array, loadings: Array) -> Array:
        """A row for each function, with ESTIMATE_COLUMNS. A standard error of zero gives no t and no p."""
        errors = self.std_errors(loadings)
        t = estimates / np.where(errors > 0, errors, np.nan)
        p, margin = 2 * special.stdtr(self.df, -np.abs(t)), self.critical_t * errors
        if self.pooled:  # the fit is not exact, so neither is the estimate
            margin[errors == 0] = np.nan
        return np.array([estimates, errors, t, p, estimates - margin, estimates + margin]).T

    def f_test(self, directions: Array, departures: Array | None = None) -> tuple[float, float]:
        """Wald's F and its p-value. `directions` are orthonormal loadings; their values default to zero."""
        departures = directions @ self.effects if departures is None else departures
        if self.root is not None:
            f = covariance.wald_f_from_root(departures, directions @ self.root)
        elif self.robust:
            within = self.covariance_of(directions)
            scale = max(float(np.diag(self.covariance).max()), 1e13 * VANISHING * self.pooled)
            f = covariance.wald_f(departures, within, scale)
        elif len(departures) and self.covariance[0, 0] > 0:
            f = float(departures @ departures / len(departures) / self.covariance[0, 0])
        else:
            f = np.nan
        return f, float(special.fdtrc(len(directions), self.df, f))


def uncertainty(design: Design, solution: Solution) -> Uncertainty:
    spec, effects, df = design.spec, solution.effects, solution.df_residual
    robust = partial(Uncertainty, effects=effects, confidence=spec.confidence, pooled=solution.rss / df)
    if spec.cluster is not None:
        codes, groups = pd.factorize(design.column(spec.cluster))
        if len(groups) < 2:
            raise RegressError(
                f"{quoted(spec.cluster)} has one value only, and clustered errors need many clusters."
            )
        label = f"clustered by {quoted(spec.cluster)} ({count(len(groups), 'cluster')})"
        meat = covariance.clustered(solution, codes)
        return robust(label, covariance=meat, df=len(groups) - 1, clusters=len(groups))
    if spec.errors == "HAC" and spec.order is not None:
        lags = covariance.default_lags(design.n) if spec.lags is None else spec.lags
        if lags >= design.n:
            raise RegressError(
                f"{count(lags, 'lag')} are too many for {count(design.n, 'row')}. Use fewer lags."
            )
        label = f"Newey–West along {quoted(spec.order)} ({count(lags, 'lag')})"
        meat = covariance.newey_west(solution, design.row_order(spec.order), lags)
        return robust(label, covariance=meat, df=df, lags=lags)
    if spec.errors == "classical":
        return Uncertainty(
            "classical", effects, covariance.classical(solution), df, spec.confidence, robust=False
        )
    meat, root = covariance.heteroskedastic(solution, spec.errors)
    return robust(spec.errors, covariance=meat, df=df, root=root)
