"""The errors as the held-out rows show them: a fitted spread, times a shape that need not be normal."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special

from regress.core.blocks import Array, RowSource
from regress.core.sampling import sample_positions
from regress.core.spread import fit_spread
from regress.inference.model import Model

MOST_ROWS, MOST_CELLS = 20_000, 1_000_000
MOST_COLUMNS = 60  # with more, the spread follows the fitted value alone
KNOTS = 21
CAUTION = 0.5  # each tail's share is lowered by so many of its standard errors

_fitted: WeakKeyDictionary[Model, "Errors"] = WeakKeyDictionary()


@dataclass(frozen=True)
class Features:
    """Ranks among the fitted rows, and their squares. So no far value can run away with the spread."""

    knots: list[tuple[Array, Array]]  # for each variable, some of its values and their centred ranks

    @classmethod
    def learn(cls, variables: Array) -> "Features":
        knots = []
        for values in np.sort(variables, axis=1):
            marks = np.unique(np.quantile(values, np.linspace(0, 1, KNOTS), method="nearest"))
            ranks = (np.searchsorted(values, marks) + np.searchsorted(values, marks, "right")) / len(values)
            knots.append((marks, ranks - 1))
        return cls(knots)

    def __call__(self, variables: Array) -> Array:
        """The fitted value comes first and is scaled up, which penalizes it less: it is the usual cause."""
        ranks = np.array(
            [np.interp(values, *knots) for values, knots in zip(variables, self.knots, strict=True)]
        )
        return np.vstack([2 * ranks[0], 2 * ranks[0] ** 2, 2 * ranks[0] ** 3, ranks[1:], ranks[1:] ** 2])


@dataclass(frozen=True)
class Errors:
    features: Features
    intercept: float
    slopes: Array
    bounds: tuple[float, float]  # of the log spread, as far as the fitted rows reach
    scores: Array  # the held-out errors over their spreads, sorted

    def spread(self, source: RowSource, fitted: Array) -> Array:
        """Of new rows of weight 1."""
        linear = np.empty(source.n)
        for rows, block in source.blocks():
            linear[rows] = self.slopes @ self.features(_variables(block, fitted[rows]))
        return np.asarray(np.exp(np.clip(linear + self.intercept, *self.bounds)))

    def limits(self, confidence: float) -> tuple[float, float]:
        """A new score falls below the k-th of n with chance k / (n + 1), whatever their distribution."""
        n, tail = len(self.scores), (1 - confidence) / 2
        tail /= 1 + CAUTION / np.sqrt(n * tail)
        low, high = np.quantile(self.scores, [tail, 1 - tail], method="weibull")
        # Beyond the outermost score, the limits go on as those of a t distribution with long tails do.
        stretch = max(special.stdtrit(5, tail) / special.stdtrit(5, 1 / (n + 1)), 1)
        middle = np.median(self.scores)
        return float(middle + stretch * (low - middle)), float(middle + stretch * (high - middle))


def held_out_errors(fit: Model) -> Errors:
    if fit in _fitted:
        return _fitted[fit]
    design, estimates = fit.design, fit.estimates
    errors, rest = estimates.held_out_residuals, estimates.one_minus_leverage()
    rows = np.flatnonzero(np.isfinite(errors))
    rows = rows[sample_positions(len(rows), min(MOST_ROWS, MOST_CELLS // design.layout.width), errors[rows])]
    columns = np.empty((design.layout.width, len(rows)))
    design.layout.fill(design.values, rows, columns)
    # Rows that share a fitted value must tie. Ranks would magnify any trace of their own response in it.
    step = 1e-6 * np.std(design.response)
    variables = _variables(columns, np.round(fit.fitted[rows] / step) * step)
    scores = (errors * np.sqrt(rest) * (1 if design.root_weights is None else design.root_weights))[rows]
    values = (features := Features.learn(variables))(variables).T
    sizes = np.abs(scores) + 0.01 * np.abs(scores).mean() + 1e-150
    coefficients, linear = fit_spread(values - (means := values.mean(axis=0)), sizes)
    intercept, bounds = coefficients[0] - means @ coefficients[1:], (linear.min(), linear.max())
    found = Errors(features, intercept, coefficients[1:], bounds, np.sort(scores * np.exp(-linear)))
    return _fitted.setdefault(fit, found)


def _variables(columns: Array, fitted: Array) -> Array:
    return np.vstack([fitted, columns[: len(columns) * (len(columns) <= MOST_COLUMNS)]])
