"""Whether a changed model holds on rows that it has not seen: those held out, and those beyond the edges."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions, shuffled
from regress.core.validation import k_fold, leave_one_out
from regress.design.design import Design
from regress.design.levels import is_category
from regress.design.response import original_response, response_transform
from regress.diagnosis.unusual import largest
from regress.inference.covariances.covariance import Folds
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.selection.log_loss import held_out_deviances
from regress.tables.columns import as_numbers

FOLDS = 10
REFITTED_FOLDS = 5
MOST_LOST = 0.02  # the share of rows that the change may leave with no prediction
# On the response's own scale, a change may trade one error for the other, but only so far.
WORST_RMSE, WORST_MAE = 1.3, 1.02
EDGE_ROWS = 4  # the rows to come may lie as far beyond a column's end as its last few span
FEW_VALUES = 8  # a column with no more will hardly take new ones
WILD = 1.0  # a prediction this many times the response's range outside it


class Validation:
    """Of changes to one fit, which keep its rows."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit

    def wins(self, after: Fit) -> bool:
        """By the likelihood of the held-out rows, and with predictions that are no worse."""
        before, now = self._losses, self._held_out(after)
        known = np.isfinite(before).all(axis=0)
        both = known & ~np.isnan(now).any(axis=0)
        if not both.any() or both.sum() < (1 - MOST_LOST) * known.sum():
            return not known.any()
        if isinstance(after.estimates, Generalized):
            return bool(now[0, both].sum() < before[0, both].sum())
        with np.errstate(all="ignore"):
            optimism = np.log(
                now[0, both].sum() / before[0, both].sum() * self.fit.estimates.rss / after.estimates.rss
            )
            fits_better = (
                after.estimates.exact or likelihood_gain(self.fit, after) > after.design.n * optimism
            )
            rmse = np.linalg.norm(now[1, both]) / np.linalg.norm(before[1, both])
            mae = now[1, both].sum() / before[1, both].sum()
        return bool(fits_better and (rmse <= 1 or (rmse < WORST_RMSE and mae < WORST_MAE)))

    def error_ratio(self, after: Fit) -> float:
        """Its held-out error over the fit's, for a change that keeps the scale and the weights."""
        before, now = self._losses[0], self._held_out(after)[0]
        both = np.isfinite(before + now)
        return math.sqrt(now[both].sum() / before[both].sum()) if before[both].any() else 1.0

    @cached_property
    def _losses(self) -> Array:
        return self._held_out(self.fit)

    @cached_property
    def _folds(self) -> Folds | None:
        """Whole groups or stretches of time where the errors allow for them. None leaves out single rows."""
        fit = self.fit
        if fit.uncertainty.dependence:
            folds = fit.uncertainty.folds(FOLDS, np.random.default_rng(0))[0]
            # A group that has an effect of its own in the model cannot be predicted from the others.
            if np.isnan(k_fold(fit.estimates.solution, folds)).mean() < 0.5:
                return folds
        if isinstance(fit.estimates, Generalized):
            return (np.argsort(shuffled(fit.residuals)) % REFITTED_FOLDS).astype(np.uint8)
        return None

    def _held_out(self, fit: Fit) -> Array:
        """Each row's loss as the model counts it and, for least squares, its error in the column's units."""
        design, estimates, folds = fit.design, fit.estimates, self._folds
        if isinstance(estimates, Generalized) and folds is not None:
            return held_out_deviances(estimates, folds)[None] * (
                1 if design.weights is None else design.weights
            )
        weighted = leave_one_out(estimates.solution) if folds is None else k_fold(estimates.solution, folds)
        errors = weighted if design.root_weights is None else weighted / design.root_weights
        observed, predicted = _own_scale(design, design.response, design.response - errors)
        return np.array([weighted**2, np.abs(observed - predicted)])

    def stays_tame(self, after: Fit) -> bool:
        """Whether it makes no wild prediction a little beyond the edges, unless the fit makes it too."""
        if (edges := self._edges) is None:
            return True
        (observed, before), (_, now) = self._predictions, _pushed(after, *edges)
        low, high = np.fmin(before, observed.min()), np.fmax(before, observed.max())
        return not (np.maximum(now - high, low - now) > WILD * np.ptp(observed)).any()

    @cached_property
    def _predictions(self) -> tuple[Array, Array]:
        assert self._edges is not None
        return _pushed(self.fit, *self._edges)

    @cached_property
    def _edges(self) -> tuple[Positions, dict[str, Array]] | None:
        """The rows at each column's ends and of the highest leverage, and their values pushed further out."""
        design = self.fit.design
        columns = {name: design.column(name) for name in design.formula.covariate_columns}
        numbers = {name: as_numbers(values) for name, values in columns.items() if not is_category(values)}
        sample = sample_positions(design.n, 2_000)
        numbers = {name: x for name, x in numbers.items() if len(pd.unique(x[sample])) > FEW_VALUES}
        if not numbers:
            return None
        ends = [end for x in (*numbers.values(), self.fit.fitted) for end in (x.argmin(), x.argmax())]
        rows = np.union1d(ends, largest(self.fit.estimates.leverage, EDGE_ROWS))
        return rows, {name: _further_out(x, rows) for name, x in numbers.items()}


def likelihood_gain(before: Fit, after: Fit) -> float:
    """Twice the rise in log-likelihood, on the response's own scale. NaN where there is no way back to it."""
    if isinstance(before.estimates, Generalized) and isinstance(after.estimates, Generalized):
        return (before.estimates.deviance - after.estimates.deviance) / before.estimates.variance
    gain = after.statistics.log_likelihood - before.statistics.log_likelihood
    if after.design.formula.response != before.design.formula.response:
        gain += _log_jacobian(after.design) - _log_jacobian(before.design)
    return 2 * gain


def _log_jacobian(design: Design) -> float:
    transform = response_transform(design)
    jacobian = math.nan if transform is None else transform.log_jacobian(original_response(design))
    return jacobian if math.isfinite(jacobian) else math.nan


def _own_scale(design: Design, *values: Array) -> list[Array]:
    transform = response_transform(design)
    return [transform.inverse(each, clamp=True) if transform else each for each in values]


def _further_out(x: Array, rows: Positions) -> Array:
    """The ends move by the span of their last few values, the middle not at all, and no value past zero."""
    places = [0, EDGE_ROWS - 1, len(x) // 2, len(x) - EDGE_ROWS, len(x) - 1]
    least, low, middle, high, most = np.partition(x, places)[places]
    bottom = 2 * least - low if least < 0 else max(2 * least - low, least / 2)
    return np.interp(x[rows], [least, middle, most], [bottom, middle, 2 * most - high])


def _pushed(fit: Fit, rows: Positions, values: dict[str, Array]) -> list[Array]:
    """In the column's units: the observed responses, and the predictions for these rows at these values."""
    design, estimates = fit.design, fit.estimates
    columns = np.empty((2, design.layout.width, len(rows)))
    design.layout.fill(design.values, rows, columns[0])
    with np.errstate(all="ignore"):
        design.replay(design.only(rows)[0].assign(**values), ())[0].fill(slice(None), columns[1])
        change = estimates.solution.coefficients @ (columns[1] - columns[0])
        if isinstance(estimates, Generalized):
            return [design.response, estimates.family.mean(estimates.linear[rows] + change)]
        return _own_scale(design, design.response, fit.fitted[rows] + change)
