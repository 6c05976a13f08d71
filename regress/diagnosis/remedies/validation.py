"""Whether a changed model holds on rows that it has not seen: those held out, and those beyond the edges."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions, shuffled
from regress.core.validation import k_fold
from regress.design.design import Design
from regress.design.levels import is_category
from regress.design.response import original_response, response_transform
from regress.diagnosis.structure.search import unnamed_groups
from regress.diagnosis.unusual import largest
from regress.errors import RegressError
from regress.inference.covariances.covariance import Folds
from regress.inference.estimators import Generalized, RobustEstimates
from regress.inference.fit import Fit
from regress.inference.selection.log_loss import held_out_linear
from regress.tables.columns import as_numbers

FOLDS = 10
MANY_ROWS, FOLDS_ON_MANY_ROWS = 50_000, 3
MOST_LOST = 0.02  # the share of rows that the change may leave with no prediction
# On the response's own scale, a change may trade one error for the other, but only so far.
WORST_RMSE, WORST_MAE = 1.25, 1.03
HARM = 1.1  # a rise in the root mean square error that counts as harm
CLEAR_GAIN = 0.95  # a fall in the absolute error that makes up for some of that
GROSS_HARM = 2.0  # which nothing makes up for
EDGE_ROWS = 4  # the rows to come may lie as far beyond a column's end as its last few span
MOST_GROWTH = 4.0  # a positive column goes on by their ratio, up to this
FEW_VALUES = 8  # a column with no more will hardly take new ones
WILD = 1.0  # a prediction this many times the response's range outside it


class Validation:
    """Of changes to one fit, which keep its rows."""

    def __init__(self, fit: Fit, like: "Validation | None" = None) -> None:
        """`like` lends its folds."""
        self.fit, self.like = fit, like

    def wins(self, after: Fit) -> bool:
        """By the likelihood of the held-out rows, and with predictions that are no worse."""
        if (losses := self._losses(after)) is None:
            return False
        before, now = losses[:, 0].sum(axis=1)
        if isinstance(after.estimates, Generalized):
            return bool(now <= before)
        with np.errstate(all="ignore"):
            optimism = after.design.n * np.log(now / before * self.fit.estimates.rss / after.estimates.rss)
        better = after.estimates.exact or not likelihood_gain(self.fit, after) <= optimism
        rmse, mae = _ratios(*losses[:, 1])
        return better and mae < WORST_MAE and rmse < (WORST_RMSE if mae < CLEAR_GAIN else HARM)

    def error_ratios(self, after: Fit) -> tuple[float, float]:
        """Its root mean square and absolute errors on held-out rows, over the fit's."""
        return (math.inf, math.inf) if (losses := self._losses(after)) is None else _ratios(*losses[:, 1])

    def does_no_harm(self, after: Fit) -> bool:
        """For a change that was chosen on some of the rows: how it does on all of them."""
        rmse, mae = self.error_ratios(after)
        return (rmse < HARM or mae < WORST_MAE) and rmse < WORST_RMSE**2 and self.stays_tame(after)

    def _losses(self, after: Fit) -> Array | None:
        """Before and after × the two kinds × the rows that both can predict. None if it loses too many."""
        if self.folds is None and isinstance(after.estimates, Generalized):  # which has no closed form
            losses = np.array([self._before_in_folds, self._held_out(after, self._random_folds)])
        else:
            losses = np.array([self._before, self._held_out(after, self.folds)])
        known = np.isfinite(losses[0]).all(axis=0)
        both = known & ~np.isnan(losses[1]).any(axis=0)
        return losses[:, :, both] if both.sum() >= (1 - MOST_LOST) * known.sum() else None

    @cached_property
    def _before(self) -> Array:
        return self._held_out(self.fit, self.folds)

    @cached_property
    def _before_in_folds(self) -> Array:
        return self._held_out(self.fit, self._random_folds)

    @cached_property
    def _random_folds(self) -> Folds:
        k = FOLDS if self.fit.design.n < 500 else FOLDS // 2
        return (np.argsort(shuffled(self.fit.residuals)) % k).astype(np.uint8)

    @property
    def folds(self) -> Folds | None:
        """Whole groups or stretches of time, if the rows hang together. None leaves out single rows."""
        return self.like.folds if self.like else self._grouped[0] if self._grouped else None

    @cached_property
    def _grouped(self) -> tuple[Folds, Array] | None:
        """The folds, and the fit's own errors in them."""
        fit, random = self.fit, np.random.default_rng(0)
        if fit.uncertainty.dependence:
            folds = fit.uncertainty.folds(FOLDS, random)[0]
        elif (groups := unnamed_groups(fit)) is not None:
            folds = (random.permutation(groups.max() + 1) % FOLDS).astype(np.uint8)[groups]
        else:
            return None
        # A group cannot be predicted from a handful of others, or at all if it has an effect of its own.
        if folds.max() < FOLDS // 2:
            return None
        folds = folds % np.uint8(FOLDS if fit.design.n <= MANY_ROWS else FOLDS_ON_MANY_ROWS)
        errors = k_fold(fit.estimates.solution, folds)
        return (folds, errors) if np.isnan(errors).mean() < 0.5 else None

    def _k_fold(self, fit: Fit, folds: Folds) -> Array:
        known = None if self.like or fit is not self.fit else self._grouped
        return known[1] if known and known[0] is folds else k_fold(fit.estimates.solution, folds)

    def _held_out(self, fit: Fit, folds: Folds | None) -> Array:
        """Each row's loss as the model counts it, and its absolute error in the column's units."""
        design, estimates = fit.design, fit.estimates
        weights = 1.0 if design.weights is None else design.weights
        if isinstance(estimates, Generalized):
            folds = self._random_folds if folds is None else folds
            linear, family = held_out_linear(estimates, folds), estimates.family
            losses, predicted = family.deviances(design.response, linear), family.mean(linear)
        else:
            # A robust fit's stray rows have no weight, so they are as good as held out already.
            if folds is None or isinstance(estimates, RobustEstimates):
                errors = estimates.held_out_residuals
            else:
                errors = self._k_fold(fit, folds) / np.sqrt(weights)
            losses, predicted = errors**2, design.response - errors
        observed, predicted = _own_scale(design, design.response, predicted)
        return np.array([losses * weights, np.abs(observed - predicted)])

    def stays_tame(self, after: Fit) -> bool:
        """Whether it makes no wild prediction a little beyond the edges, unless the fit makes one too."""
        if (edges := self._edges) is None:
            return True
        (observed, before), (_, now) = self._predictions, _pushed(after, *edges)
        ends = _further_out(observed, np.array([observed.argmin(), observed.argmax()]))
        low, high = np.nanmin([*before, *ends]), np.nanmax([*before, *ends])
        return not (np.maximum(now - high, low - now) > WILD * np.ptp(observed)).any()

    @cached_property
    def _predictions(self) -> list[Array]:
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


def _ratios(before: Array, now: Array) -> tuple[float, float]:
    """Of the root mean squares, and of the means."""
    if not before.any():
        return 1.0, 1.0
    with np.errstate(over="ignore"):
        return float(np.linalg.norm(now) / np.linalg.norm(before)), float(now.sum() / before.sum())


def spoils_predictions(fit: Fit, after: Fit) -> bool:
    """For a fit that sets rows aside: whether it misses held-out rows, those included, by clearly more.

    It does where such rows help to predict each other, or alone hold a curve down.
    """
    if isinstance(fit.estimates, Generalized):
        return False
    design, now = fit.design, np.empty(fit.design.n)
    kept = design.index.isin(after.design.index)
    try:
        now[kept] = after.estimates.held_out_residuals
        if not kept.all():
            predicted = after.predict(design.table.loc[design.index[~kept]]).iloc[:, 0].to_numpy()
            now[~kept] = design.response[~kept] - predicted
    except RegressError:  # as for a lag, which a few rows cannot have
        return False
    errors = np.array([fit.estimates.held_out_residuals, now])
    observed, predicted = _own_scale(design, design.response, design.response - errors)
    misses = np.abs(observed - predicted)
    rmse, mae = _ratios(*misses[:, ~np.isnan(misses).any(axis=0)])
    return (rmse > WORST_RMSE and mae > CLEAR_GAIN) or rmse > GROSS_HARM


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
    top = most * min(most / high, MOST_GROWTH) if least >= 0 and high > 0 else 2 * most - high
    return np.interp(x[rows], [least, middle, most], [bottom, middle, top])


def _pushed(fit: Fit, rows: Positions, values: dict[str, Array]) -> list[Array]:
    """In the column's units: the observed responses, and the predictions for these rows at these values."""
    design, estimates = fit.design, fit.estimates
    columns = np.empty((2, design.layout.width, len(rows)))
    design.layout.fill(design.values, rows, columns[0])
    with np.errstate(all="ignore"):
        design.replay(design.only(rows)[0].assign(**values), ())[0].fill(slice(None), columns[1])
        change = estimates.solution.coefficients @ (columns[1] - columns[0])
        if isinstance(estimates, Generalized):
            return _own_scale(design, design.response, estimates.family.mean(estimates.linear[rows] + change))
        return _own_scale(design, design.response, fit.fitted[rows] + change)
