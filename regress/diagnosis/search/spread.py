"""What the size of the residuals changes with.

The test is Glejser's, on capped sizes so that no few rows can dominate it, and with the correction of Machado
and Santos Silva (2000), without which skewed errors would set it off.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.trial import Rows, Trial
from regress.design.bases import Values
from regress.diagnosis import policy
from regress.diagnosis.search import p_values
from regress.diagnosis.search.subject import Covariate, Subject

CAP = 2.8  # on a residual's size, in SDs; a normal SD is 1.25 times the mean size
FEWEST_IN_A_LEVEL = 6
MOST_TRIED = 2
TREND_SHARE = 0.7  # of a number's false alarms; the rest is for spread that is widest or narrowest mid-way
WEIGHT, TIME = "the weight", "time"

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Spread:
    driver: Covariate  # what the spread changes with
    sd: Array  # of each row, relative to the rest


class SpreadSearch:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.drivers = list(subject.covariates)
        shares = [1.0] * len(self.drivers)
        weights = subject.fit.design.weights
        weight = subject.covariate(WEIGHT, weights) if weights is not None and np.ptp(weights) > 0 else None
        for driver in (subject.fitted, weight, _time(subject)):
            if driver:
                self.drivers.append(driver)
                shares.append(max(len(subject.covariates) / 3, 1))
        self.alphas = policy.ALPHA_VARIANCE * np.array(shares) / (sum(shares) or 1)
        self.features = [_features(driver, subject.screen) for driver in self.drivers]

    def best(self, bulk: Trial, residuals: Array) -> Spread | None:
        """`residuals` are standardized, and include the rows that `bulk` sets aside."""
        if not self.drivers or bulk.exact or bulk.df < 6:
            return None
        screen, with_outliers = self.subject.screen, residuals != 0
        level_inflation = 1 / max(1 - bulk.rank / bulk.n, 0.1)
        for rows in [bulk.judged] + [with_outliers] * bool(with_outliers[bulk.aside].any()):
            sizes = _Sizes(residuals[screen], rows[screen], level_inflation)
            margins = np.log(self.alphas) - [sizes.log_p(features) for features in self.features]
            least = 0 if isinstance(screen, slice) else p_values.SCREENING_MARGIN
            # Dependent rows can fake the strongest pattern and leave a weaker one standing.
            for at in [at for at in np.argsort(-margins, kind="stable")[:MOST_TRIED] if margins[at] > least]:
                features = _features(self.drivers[at], slice(None))
                log_p = _Sizes(residuals, rows, level_inflation).log_p(features, self.subject)
                if p_values.margin(log_p, self.alphas[at]) <= 0:
                    continue
                # Outliers may suggest a pattern, but the others must bear it out.
                if rows is with_outliers:
                    log_p = _Sizes(residuals, bulk.judged, level_inflation).log_p(features, self.subject)
                    if p_values.margin(log_p, p_values.CONFIRMATION) <= 0:
                        continue
                return Spread(self.drivers[at], _relative_sd(features, residuals, with_outliers, screen))
        return None


def _time(subject: Subject) -> Covariate | None:
    """The spread of a series can change with the years although no covariate does."""
    if not (order := subject.fit.spec.order):
        return None
    rows, places = subject.fit.design.row_order(order), np.full(subject.n, subject.n / 2)
    places[rows] = np.arange(len(rows))
    return subject.covariate(TIME, places)


def _features(driver: Covariate, rows: Rows) -> Array:
    """A category's codes, or a number's scores."""
    return driver.values[rows] if driver.levels else driver.scores(rows)


class _Sizes:
    """Absolute residuals: capped, corrected for skewness and centred."""

    def __init__(self, residuals: Array, rows: Mask, level_inflation: float) -> None:
        """`level_inflation` allows for the correlation of residuals that share their level's coefficient."""
        self.rows, self.level_inflation = slice(None) if rows.all() else rows, level_inflation
        self.all_rows = len(rows)
        residuals = residuals[self.rows]
        sizes = np.abs(residuals)
        cap = CAP * 1.25 * sizes.mean()
        slope = np.mean(np.sign(residuals) * (sizes < cap))
        sizes = np.minimum(sizes, cap) - slope * residuals.clip(-2 * cap, 2 * cap)
        self.sizes = sizes - sizes.mean()
        self.total = float(self.sizes @ self.sizes)

    def log_p(self, features: Values, subject: Subject | None = None) -> float:
        """With `subject`, dependent rows are allowed for."""
        if self.total < 1e-12 * len(self.sizes):
            return 0.0
        features = features[self.rows]
        if features.dtype.kind == "i":
            counts = np.bincount(features)
            means = np.bincount(features, self.sizes) / np.maximum(counts, 1) * (counts >= FEWEST_IN_A_LEVEL)
            df = min(np.count_nonzero(counts >= FEWEST_IN_A_LEVEL), np.count_nonzero(counts) - 1)
            return self._test(means[features], int(df), subject, self.level_inflation)
        line = features - features.mean()
        if (length := line @ line) < 1e-12:
            return 0.0
        trend = line * (line @ self.sizes / length)
        square = line * line
        square -= length / len(line) + line * (square @ line / length)
        log_p = self._test(trend, 1, subject) - np.log(TREND_SHARE)
        if (length := square @ square) > 1e-9:
            both = trend + square * (square @ self.sizes / length)
            log_p = min(log_p, self._test(both, 2, subject) - np.log(1 - TREND_SHARE))
        return float(log_p)

    def _test(self, pattern: Array, df: int, subject: Subject | None, inflation: float = 1.0) -> float:
        gain, df_residual = float(pattern @ pattern), len(pattern) - df - 1
        if subject is not None:
            scores = np.zeros(self.all_rows)
            scores[self.rows] = pattern * (self.sizes - pattern)
            inflation *= subject.dependence(scores)
        # A score test, nearly χ²: absolute residuals are skewed, so the usual F test rejects too often.
        return p_values.log_p(
            gain / max(df, 1) / (self.total / len(pattern)) / inflation, df, 20 * df_residual
        )


def _relative_sd(features: Values, residuals: Array, rows: Mask, screen: Rows) -> Array:
    """Mean sizes by level, or a log-quadratic in the scores. Sizes are capped afresh at each step."""
    if features.dtype.kind == "i":
        codes, sizes = features[rows], np.abs(residuals[rows])
        counts = np.bincount(codes, minlength=features.max() + 1)
        means = np.full(len(counts), sizes.mean())
        for _ in range(4):  # an added row of average size shrinks a small level's mean to the rest
            capped = np.minimum(sizes, 4 * means[codes])
            means = (np.bincount(codes, capped, len(counts)) + capped.mean()) / (counts + 1)
        sd = means[features]
    else:
        scores, sizes = features[screen][rows[screen]], np.abs(residuals[screen][rows[screen]])
        sd = np.exp(np.polyval(log_sd_curve(scores, sizes, 2), features))
    sd /= np.sqrt(np.mean(sd**2))
    return np.maximum(sd, 0.01)


def log_sd_curve(x: Array, sizes: Array, degree: int) -> Array:
    """A polynomial for the log of the residuals' mean size, by Fisher scoring for a gamma model."""
    powers, curve = np.vander(x, degree + 1), np.zeros(degree + 1)
    solver, curve[-1] = np.linalg.pinv(powers), np.log(sizes.mean() or 1)
    for _ in range(12):
        curve += solver @ (np.minimum(sizes / np.exp((powers @ curve).clip(-30, 30)), 4) - 1)
    return curve
