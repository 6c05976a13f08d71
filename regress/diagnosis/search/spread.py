"""What the size of the residuals changes with.

The test is Glejser's, on capped sizes so that no few rows can lead it, and with the correction of Machado
and Santos Silva (2000), without which skewed errors would set it off.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.design.variables import Values
from regress.diagnosis.search import alarms
from regress.diagnosis.search.subject import Covariate, Subject
from regress.diagnosis.search.trial import Rows, Trial

CAP = 2.8  # in SDs
FEWEST_IN_A_LEVEL = 6
TREND_SHARE = 0.7  # of a number's false alarms; the rest is for spread that is widest or narrowest mid-way
WORTH_ALL_ROWS = -3.0
WEIGHT = "the weight"

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Spread:
    driver: Covariate
    sd: Array  # of each row, relative to the rest


class SpreadSearch:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.drivers = list(subject.covariates)
        shares = [1.0] * len(self.drivers)
        weights = subject.fit.design.weights
        uneven = weights is not None and np.ptp(weights) > 0
        for driver in (subject.fitted, Covariate(WEIGHT, weights, subject.screen) if uneven else None):  # type: ignore[arg-type]
            if driver:
                self.drivers.append(driver)
                shares.append(max(len(subject.covariates) / 3, 1))
        self.allowances = alarms.VARIANCE * np.array(shares) / (sum(shares) or 1)
        self.features = [_features(driver, subject.screen) for driver in self.drivers]

    def best(self, bulk: Trial, residuals: Array) -> Spread | None:
        """`residuals` are standardized, and include the rows that `bulk` sets aside."""
        if not self.drivers or bulk.exact or bulk.df < 6:
            return None
        screen, everyone = self.subject.screen, residuals != 0
        kinship = 1 / max(1 - bulk.whitener.shape[1] / bulk.n, 0.1)
        for rows in [bulk.judged] + [everyone] * bool(everyone[bulk.aside].any()):
            sizes = _Sizes(residuals[screen], rows[screen], kinship)
            margins = np.log(self.allowances) - [sizes.log_p(features) for features in self.features]
            best = int(np.argmax(margins))
            if margins[best] <= (0 if isinstance(screen, slice) else WORTH_ALL_ROWS):
                continue
            features = _features(self.drivers[best], slice(None))
            sizes = _Sizes(residuals, rows, kinship)
            if alarms.margin(sizes.log_p(features, self.subject), self.allowances[best]) <= 0:
                continue
            # Stray rows may suggest a pattern, but the others must bear it out.
            if rows is everyone:
                log_p = _Sizes(residuals, bulk.judged, kinship).log_p(features, self.subject)
                if alarms.margin(log_p, alarms.CONFIRMATION) <= 0:
                    continue
            return Spread(self.drivers[best], _relative_sd(features, residuals, everyone, screen))
        return None


def _features(driver: Covariate, rows: Rows) -> Array:
    """A category's codes, or a number's scores."""
    return driver.values[rows] if driver.levels else driver.scores(rows)


class _Sizes:
    def __init__(self, residuals: Array, rows: Mask, kinship: float) -> None:
        """`kinship` allows for the likeness of residuals that share the coefficient of their level."""
        self.rows, self.kinship = slice(None) if rows.all() else rows, kinship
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
            return self._test(means[features], int(df), subject, self.kinship)
        line = features - features.mean()
        if (length := line @ line) < 1e-12:
            return 0.0
        trend = line * (line @ self.sizes / length)
        bowl = line * line
        bowl -= length / len(line) + line * (bowl @ line / length)
        log_p = self._test(trend, 1, subject) - np.log(TREND_SHARE)
        if (length := bowl @ bowl) > 1e-9:
            both = trend + bowl * (bowl @ self.sizes / length)
            log_p = min(log_p, self._test(both, 2, subject) - np.log(1 - TREND_SHARE))
        return float(log_p)

    def _test(self, pattern: Array, df: int, subject: Subject | None, doubt: float = 1.0) -> float:
        gain, df_residual = float(pattern @ pattern), len(pattern) - df - 1
        if subject is not None:
            scores = np.zeros(self.all_rows)
            scores[self.rows] = pattern * (self.sizes - pattern)
            doubt *= subject.dependence(scores)
        # The score form, on the total variance: sizes are skewed, and the usual F alarms too often on them.
        return alarms.log_p(gain / max(df, 1) / (self.total / len(pattern)) / doubt, df, 20 * df_residual)


def _relative_sd(features: Values, residuals: Array, rows: Mask, screen: Rows) -> Array:
    """Mean sizes by level, or a log-quadratic in the scores. Sizes are capped afresh at each step."""
    if features.dtype.kind == "i":
        codes, sizes = features[rows], np.abs(residuals[rows])
        counts = np.bincount(codes, minlength=features.max() + 1)
        means = np.full(len(counts), sizes.mean())
        for _ in range(4):  # one imagined row of the usual size steadies a small level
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
