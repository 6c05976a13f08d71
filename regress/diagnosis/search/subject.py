"""A fit as the searches see it: its covariates, its first trial, and how its rows hang together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import fft, special

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions, shuffled
from regress.core.trial import Rows
from regress.core.what_if import first_trial
from regress.design.bases import Values
from regress.design.syntax import Node
from regress.diagnosis.structure.search import Structure
from regress.diagnosis.unusual import largest
from regress.inference.fit import Fit

# Past this many rows, candidates are shortlisted on a sample. The shortlist is judged on every row.
SCREEN_ROWS = 8_000
FAR_ROWS = 2_000  # how many rows of highest leverage are searched for pairs and groups
SCORE_KNOTS = 48
# A curve that is fitted to a drifting series takes up its slowest waves, so what is left understates them.
PERSISTENCE_MARGIN = 3.0
ROWS_A_LEVEL = 20  # of an absorbed category, in a sample


@dataclass(frozen=True, eq=False)
class Covariate:
    """Something that residuals can be plotted against. The fitted value has no expression."""

    label: str
    values: Values
    sampled: Rows  # a random sample
    screen: Rows  # that sample and the rows of highest leverage
    expression: Node | None = None
    levels: tuple[str, ...] = ()

    @cached_property
    def sample(self) -> Array:
        return np.sort(self.values[self.sampled])

    @cached_property
    def distinct(self) -> int:
        """Exact only where the values are few."""
        if (distinct := 1 + np.count_nonzero(np.diff(self.sample))) > 3:
            return int(distinct)
        return len(np.unique(self.values[self.screen]))

    @cached_property
    def limits(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @cached_property
    def _location(self) -> tuple[float, float]:
        return float(self.quantiles(0.5)), float(self.values[self.screen].std()) or 1.0

    def quantiles(self, shares: Array | float) -> Array:
        return self.sample[np.rint(np.multiply(shares, len(self.sample) - 1)).astype(int)]

    def standardize(self, values: Array) -> Array:
        middle, sd = self._location
        return (values - middle) / sd

    def standardized(self, rows: Rows) -> Array:
        return self.standardize(self.values[rows])

    @cached_property
    def _score_knots(self) -> tuple[Array, Array]:
        shares = (np.arange(SCORE_KNOTS) + 0.5) / SCORE_KNOTS
        knots = np.unique(self.quantiles(shares))
        if len(knots) == 1:
            return np.array(self.limits), np.array([0.0, 1.0])
        ranks = np.searchsorted(self.sample, knots) + np.searchsorted(self.sample, knots, "right")
        return knots, special.ndtri(ranks / (2 * len(self.sample)))

    def scores(self, rows: Rows) -> Array:
        """Approximate normal scores of the ranks, so that no far value can dominate a test."""
        return np.interp(self.values[rows], *self._score_knots)


class Subject:
    def __init__(self, fit: Fit, order: str | None) -> None:
        self.fit, self.order_name = fit, order
        design, estimates = fit.design, fit.estimates
        self.n, self.persistent = design.n, False
        self.order = None if order is None else design.row_order(order)
        self.clusters = fit.uncertainty.units()[0] if fit.uncertainty.clusters else None
        size = float(np.linalg.norm(self.weighted(design.response)))
        rounding = max(1e-11 * estimates.rss**0.5, 1e-14 * size)
        wanted = max(SCREEN_ROWS, 10 * estimates.rank)
        self.sampled: Rows = slice(None)
        if self.n > 1.5 * wanted:
            self.sampled = self._sample(wanted)
        self.trial = first_trial(estimates.solution, rounding)
        self.covariates = [
            self.covariate(variable.label, values, variable.expression, variable.levels)
            for variable, values in design.covariates
            if not variable.constant
        ]
        self.numbers = [covariate for covariate in self.covariates if not covariate.levels]

    def follow(self, structure: Structure) -> None:
        """Takes up the dependence that was found, beside any that the model names."""
        if self.clusters is None and structure.grouped:
            self.clusters = structure.grouped.column.codes
        if (serial := structure.serial) and serial.correlation > 0:
            self.order, self.persistent = serial.series.rows, True
            self.order_name = serial.series.time.name if serial.series.time else None

    def _sample(self, wanted: int) -> Positions:
        """Scattered rows would each be alone in an absorbed level, so then they come from fewer levels."""
        residuals, absorbed = self.fit.estimates.weighted_residuals, self.fit.estimates.absorbed
        if absorbed is None or (levels := max(absorbed.sizes)) * ROWS_A_LEVEL <= wanted:
            return sample_positions(self.n, wanted, residuals)
        codes = absorbed.codes[absorbed.sizes.index(levels)]
        most = max(wanted // ROWS_A_LEVEL, wanted * levels // self.n)
        rows = np.flatnonzero(
            np.isin(codes, sample_positions(levels, most, np.bincount(codes, residuals**2).astype(float)))
        )
        return rows[sample_positions(len(rows), wanted, residuals[rows])]

    @cached_property
    def leverage(self) -> Array:
        """On the coefficients: the share that the covariates take of what any absorbed effects leave."""
        whole, absorbed = self.trial.leverage, self.fit.estimates.absorbed
        if absorbed is None:
            return whole
        return (whole - absorbed.leverage) / np.where(absorbed.leverage < 1, 1 - absorbed.leverage, np.inf)

    def covariate(
        self, label: str, values: Values, expression: Node | None = None, levels: tuple[str, ...] = ()
    ) -> Covariate:
        return Covariate(label, values, self.sampled, self.screen, expression, levels)

    @cached_property
    def far(self) -> Positions:
        """The rows of highest leverage, the highest first. Chance breaks ties, not the file's order."""
        leverage = self.leverage
        rows = np.flatnonzero(leverage >= (1 - 1e-6) * leverage[largest(leverage, FAR_ROWS)[-1]])
        rows = rows[shuffled(self.trial.residuals[rows])]
        # Equal leverages differ in their last digits. The odds keep those near 1 apart when rounded.
        odds = leverage[rows] / np.maximum(1 - leverage[rows], 1e-30)
        return rows[largest(odds.astype(np.float32), FAR_ROWS)]

    @cached_property
    def screen(self) -> Rows:
        """The rows on which candidates are shortlisted. No row is likelier for its residual."""
        if isinstance(self.sampled, slice):
            return self.sampled
        return np.union1d(self.sampled, self.far[: FAR_ROWS // 4])

    @cached_property
    def fitted(self) -> Covariate | None:
        """None where it adds nothing to the covariates."""
        if len(self.covariates) < 2:
            return None
        fitted = self.covariate("the fitted value", self.fit.estimates.linear)
        return fitted if np.ptp(fitted.sample) > 1e-9 * self.trial.sigma else None

    @cached_property
    def two_valued(self) -> bool:
        response = self.fit.design.response
        return len(pd.unique(response[self.sampled])) <= 2 and len(pd.unique(response)) == 2

    def weighted(self, columns: Array, rows: Rows = slice(None)) -> Array:
        roots = self.fit.estimates.root_weights
        return columns if roots is None else columns * roots[rows]

    def in_runs(self, rows: Positions) -> bool:
        """Whether these rows come in runs along the order, of two or more on average."""
        if self.order is None or len(rows) < 2:
            return False
        chosen = np.zeros(self.n, dtype=bool)
        chosen[rows] = True
        neighbours = np.count_nonzero(np.diff(np.flatnonzero(chosen[self.order])) == 1)
        return bool(2 * neighbours >= len(rows))

    def dependence(self, scores: Array) -> float:
        """How much clusters or the order inflate the variance of a sum over all rows; 1 at least."""
        if self.clusters is None and self.order is None:
            return 1.0
        scores = scores - scores.mean()
        if not (total := scores @ scores) > 0:
            return 1.0
        inflation = 1.0
        if self.clusters is not None:
            sums = np.bincount(self.clusters, scores)
            inflation = max(inflation, sums @ sums / total)
        if self.order is not None:
            series = scores[self.order]
            correlation = min(series[1:] @ series[:-1] / total, 0.98)
            inflation = max(inflation, (1 + correlation) / (1 - correlation))
            if self.persistent:
                inflation = PERSISTENCE_MARGIN * max(inflation, _long_run(series))
        return float(inflation)


def _long_run(series: Array) -> float:
    """1 + twice the sum of the autocorrelations, up to where that is largest."""
    lags = len(series) // 4 + 1
    size = fft.next_fast_len(len(series) + lags, True)  # so that none of these lags wraps round
    spectrum = fft.rfft((series / np.abs(series).max()).astype(np.float32), size)  # twice as fast
    products = fft.irfft(np.multiply(spectrum, spectrum.conj(), out=spectrum), size)[:lags]
    return float(2 * np.cumsum(products).max() / products[0] - 1)
