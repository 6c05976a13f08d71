"""Do neighbours in time share their errors, and is that a drift, a trend, a season or plain persistence?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import fft, linalg, special

from regress.core.blocks import Array
from regress.core.groups import group_sums
from regress.diagnosis import policy
from regress.diagnosis.search import p_values
from regress.diagnosis.structure.columns import Column
from regress.diagnosis.structure.scores import Dependence, Scores, powers, without_curve

MOST_LAGS = 12  # far enough for a monthly season
FIRST_LAG_SHARE = 0.8  # of the false alarms
LONGEST = 2**16  # periods whose spectrum is taken
SEASONS = (4, 7, 12, 24)
ALPHA_SEASON = 0.001
SLOW_COVARIATE = 0.5  # its correlation between neighbours

Pattern = Literal["drift", "trend", "season", "persistence"]


class Series:
    """The residuals and directions in time order. Rows that share a period are summed."""

    def __init__(
        self, scores: Scores, time: Column | None, unit: Column | None = None, panel_unit: str | None = None
    ) -> None:
        """Without `time`, the file's order counts. With `unit`, the units' series are laid end to end."""
        self.scores, self.time, self.unit, self.panel_unit = scores, time, unit, panel_unit
        codes = np.arange(scores.n) if time is None else time.codes
        self.tied = unit is None and time is not None and time.repeats > 0
        placed = scores.n if time is None else int(time.sizes[: time.levels].sum())
        self.rows = np.argsort(codes, kind="stable")[:placed]
        if unit is not None:
            self.rows = self.rows[np.argsort(unit.codes[self.rows], kind="stable")]
        self.sizes = time.sizes[: time.levels] if time and self.tied else np.ones(placed)
        self.residuals = self.along(scores.residuals[:, None])[:, 0]
        self.n = len(self.residuals)
        ranks = np.arange(self.n) if self.tied else codes[self.rows]
        self.periods = ranks if time is None or self.n > LONGEST else time.periods[ranks]

    def along(self, values: Array, most: int | None = None) -> Array:
        """Periods × columns, from rows × columns."""
        if self.time is None or not self.tied:
            return values[self.rows[:most]]
        sums = group_sums(self.time.codes, values)[: self.time.levels]
        return (sums / np.sqrt(self.sizes)[:, None])[:most]

    @cached_property
    def directions(self) -> Array:
        return self.along(self.scores.directions, LONGEST).astype(float)

    @cached_property
    def has_residuals(self) -> bool:
        """False where each period has an effect of its own in the model."""
        return self.n >= 4 and float(np.mean(self.residuals**2)) > 1e-6

    @cached_property
    def correlations(self) -> Array:
        """At lags from 1 on, less what fitting alone gives independent errors."""
        series = self.residuals.clip(*np.array([-4, 4]) * self.residuals.std())
        lags = range(1, max(min(MOST_LAGS, self.n // 5), 1) + 1)
        found = np.array([series[lag:] @ series[:-lag] for lag in lags]) / (series @ series)
        estimates, basis = self.scores.fit.estimates, self.scores.basis
        if self.n < 100 * len(basis) ** 2 and basis.size < 2_000_000:  # else it is too small to count
            columns = self.along(basis.T)
            df = max(self.n - float(np.vdot(columns, columns)), 1)
            found += [np.vdot(columns[lag:], columns[:-lag]) / df for lag in lags]
        for codes in () if estimates.absorbed is None or self.tied else estimates.absorbed.codes:
            own = codes[self.rows]
            shares = 1 / np.bincount(own)[own]
            found += [(own[lag:] == own[:-lag]) @ shares[lag:] / estimates.df_residual for lag in lags]
        return found.clip(-0.99, 0.99)

    @cached_property
    def covariate_correlation(self) -> float:
        """Between neighbours, in the answer's direction that moves most slowly."""
        asked = self.directions[:, self.scores.answers]
        return float(((asked[1:] * asked[:-1]).sum(axis=0) / (asked**2).sum(axis=0).clip(1e-9)).max())

    @property
    def has_slow_covariate(self) -> bool:
        return self.covariate_correlation > SLOW_COVARIATE

    def strongest_lag(self, alpha: float) -> tuple[int, float]:
        """The lag with the strongest evidence, and its margin."""
        lags = np.arange(1, len(self.correlations) + 1)
        shares = np.where(lags == 1, FIRST_LAG_SHARE, (1 - FIRST_LAG_SHARE) / max(len(lags) - 1, 1))
        # Where the spread changes with time, products of neighbours vary more than 1 / n says.
        squares = self.residuals.clip(*np.array([-4, 4]) * self.residuals.std()) ** 2
        uneven = max(
            self.n
            * (squares[1:] @ squares[:-1])
            / squares.sum() ** 2
            / (1.1 + 2 * self.correlations[0] ** 2),
            1,
        )
        df = min(self.n, self.scores.fit.estimates.df_residual + 1)
        z = np.abs(self.correlations) * np.sqrt((df + 2) / uneven)
        margins = np.log(alpha * shares / 2) - special.log_ndtr(-z)
        return int(lags[np.argmax(margins)]), float(margins.max())

    def inflation(self) -> Array:
        """Of each direction's variance, under the autoregression that BIC prefers."""
        correlations, size = (
            np.append(1, self.correlations),
            fft.next_fast_len(4 * len(self.directions), True),
        )
        best, least = correlations[1:2], np.inf
        for order in range(1, len(correlations)):
            if linalg.eigvalsh(linalg.toeplitz(correlations[: order + 1]))[0] < 1e-3:
                break
            weights = linalg.solve_toeplitz(correlations[:order], correlations[1 : order + 1])
            bic = self.n * np.log(1 - weights @ correlations[1 : order + 1]) + order * np.log(self.n)
            best, least = (weights, bic) if bic < least else (best, least)
        covariances = fft.irfft(np.abs(fft.rfft(np.append(1, -best), size)) ** -2.0, size)
        products = fft.irfft(np.abs(fft.rfft(self.directions, size, axis=0)) ** 2, size, axis=0)
        between = covariances[1:] @ products[1:] / covariances[0]
        if not self.tied:
            return np.asarray(1 + between / products[0].clip(1e-12))
        level = np.mean(self.residuals**2) / self.scores.variance  # above 1 if a period's rows move together
        return np.asarray(1 + (level * (products[0] + between) - products[0]) / self.scores.n)

    @cached_property
    def trend(self) -> tuple[float, float]:
        """The share of the residuals that a straight trend explains, and the correlation that it leaves."""
        columns = self.along(self.scores.basis.T, LONGEST)
        series, line = self.residuals[:LONGEST], powers(self.periods[:LONGEST], 1)
        before, left = (
            without_curve(series, np.ones(len(series)), np.column_stack([columns, line[:, :width]]))
            for width in (1, 2)
        )
        total = max(float(left @ left), 1e-12)
        return float((before @ before - total) / (series @ series)), float(
            left[1:] @ left[:-1] / total + 4 / self.n
        )

    @cached_property
    def season(self) -> tuple[int, float]:
        """The length of a cycle, or 0; and its share of the residuals' changes, in which a drift is faint."""
        changes, best, strongest = np.diff(self.residuals), (0, 0.0), np.log(ALPHA_SEASON / len(SEASONS))
        for length in (length for length in SEASONS if self.n >= 3 * length):
            places = self.periods[1:] % length
            explained = np.bincount(places, changes) ** 2 @ (1 / np.bincount(places).clip(1))
            share, df = min(explained / (changes @ changes), 1 - 1e-12), len(changes) - length
            # The changes of independent errors alternate, which up to doubles F.
            log_p = p_values.log_p(share / (1 - share) * df / (length - 1) / 2, length - 1, df)
            if log_p < strongest:
                best, strongest = (length, float(share)), log_p
        return best


@dataclass(frozen=True, eq=False, kw_only=True)
class Serial(Dependence):
    series: Series
    lag: int

    @property
    def correlation(self) -> float:
        return float(self.series.correlations[self.lag - 1])

    @cached_property
    def pattern(self) -> Pattern:
        series = self.series
        if series.season[1] >= policy.SEASON_SHARE:  # it hides what else there is, so it goes first
            return "season"
        if series.has_slow_covariate and self._drifts:
            explained, left = series.trend
            return "trend" if explained >= policy.TREND_SHARE and left < policy.AFTER_TREND else "drift"
        return "trend" if series.trend[0] >= policy.TREND_SHARE else "persistence"

    @property
    def _drifts(self) -> bool:
        """The residuals drift; or a covariate does, and has taken up some of their drift in fitting."""
        series = self.series
        own, covariate = (
            series.n * (1 - r) / (1 + r) for r in (series.correlations[0], series.covariate_correlation)
        )
        shared = np.sqrt(self.inflation[self.scores.answers].max()) >= policy.DRIFT_FACTOR
        return bool(
            own < min(policy.DRIFT_ROWS, series.n / 3) or (shared and covariate < policy.DRIFT_ROWS / 2)
        )


def measure(series: Series, alpha: float) -> Serial | None:
    lag, margin = series.strongest_lag(alpha)
    if margin <= 0:
        return None
    inflation = series.inflation()
    factors = series.scores.factors(inflation)
    return Serial(
        scores=series.scores, margin=margin, inflation=inflation, factors=factors, series=series, lag=lag
    )
