"""The new rows' errors, beside those that the model makes on each fitted row when that row is left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from regress import wording
from regress.core.blocks import Array, Positions
from regress.design.build import checked_frame
from regress.design.derived import source_columns
from regress.design.design import Design, grouping_columns
from regress.design.expression import columns_of
from regress.design.levels import encode_levels
from regress.design.new_rows import conform, with_fitted_names
from regress.design.rows import Cells
from regress.design.steps.replay import steps_behind
from regress.errors import RegressError
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.inference.predicting.prediction import Prediction, prediction
from regress.wording import quoted

MOST_PERSISTENCE = 0.95


def response_sources(design: Design, frame: pd.DataFrame) -> tuple[list[str], bool]:
    """The columns that the response is made of, and whether these rows have them all."""
    given = with_fitted_names(design, frame).columns
    wanted = source_columns(design.formula.response_columns, {*design.table.columns, *given})
    needed = steps_behind(design, wanted, given)[1]
    return needed, set(needed) <= set(given)


def observed_response(design: Design, frame: pd.DataFrame) -> Array:
    """On the model's scale. NaN where it is missing, or is a value that the model cannot take."""
    needed, present = response_sources(design, frame)
    if not present:
        raise RegressError(f"The new rows lack {wording.names(needed)}, so there is nothing to check.")
    columns = design.formula.response_columns
    cells = Cells(conform(design, frame, columns)[0])
    if design.response_levels:
        codes, labels = encode_levels(cells.series(columns[0]))
        meaning = {level: float(value) for value, level in enumerate(design.response_levels)}
        return np.array([*(meaning.get(label, np.nan) for label in labels), np.nan])[codes]
    values = cells.numbers(design.formula.response)
    return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True, eq=False)
class Scored:
    """`frame`, `predicted` and `observed` have every new row. Other arrays have those in `rows`."""

    fit: Model
    frame: pd.DataFrame
    predicted: Prediction
    observed: Array
    rows: Positions  # with a response and a prediction; repeated as frequency weights say
    weights: Array | None  # precision weights, if every scored row has one

    @cached_property
    def table(self) -> pd.DataFrame:
        table = self.predicted.table.iloc[self.rows].assign(observed=self.observed[self.rows])
        return table.assign(error=table["observed"] - table["fitted"])

    @cached_property
    def errors(self) -> Array:
        return self.table["error"].to_numpy()

    @cached_property
    def old_errors(self) -> Array:
        """Of every fitted row. NaN for one that the others cannot predict."""
        estimates = self.fit.estimates
        errors = estimates.held_out_residuals
        if isinstance(estimates, Generalized):  # the closed form is approximate, and must stay in range
            response = self.fit.design.response
            return np.asarray(response - np.clip(response - errors, 0, estimates.family.ceiling))
        return errors

    @cached_property
    def comparable(self) -> tuple[Array, Array]:
        """The old errors and the new, each divided by the relative SD that the model gives its row."""
        old, new, estimates = self.old_errors, self.errors, self.fit.estimates
        if self.weights is not None and (roots := self.fit.design.root_weights) is not None:
            old, new = old * roots, new * np.sqrt(self.weights)
        if isinstance(estimates, Generalized) and estimates.family.ceiling > 1:
            floor = 0.1 * estimates.fitted.mean()  # or one event at a tiny mean would outweigh all else
            old = old / np.sqrt(estimates.fitted + floor)
            new = new / np.sqrt(self.table["fitted"].to_numpy() + floor)
        return old, new

    def worth(self, old: Array, persistence: float = 1.0) -> tuple[float, float]:
        """How many independent rows the fitted and the new rows are worth, for the mean of these values.

        That is fewer than their number where the model's errors allow for clusters or for time. For a slope
        in place of a mean, give the `persistence` of what it is along.
        """
        fit, known = self.fit, np.isfinite(old)
        n, m, centred = int(known.sum()), len(self.rows), np.where(known, old - old[known].mean(), 0)
        if not (fit.uncertainty.dependence and (variance := float(centred @ centred) / n)):
            return n, m
        if not fit.spec.groupings:
            series = centred[fit.design.row_order(fit.spec.order)] if fit.spec.order else centred
            rho = float(np.clip(series[1:] @ series[:-1] / n / variance, 0, MOST_PERSISTENCE)) * persistence
            return max(n * (1 - rho) / (1 + rho), 1), max(m * (1 - rho) / (1 + rho), 1)
        effects = np.ones(2)
        for name in fit.spec.groupings:
            sizes = np.bincount(groups := fit.design.groups(name), known)
            pairs = float(np.square(np.bincount(groups, centred)).sum()) - n * variance
            rho = float(np.clip(pairs / max(float(sizes @ sizes) - n, 1) / variance, 0, 1))
            usual = float(sizes @ sizes) / n
            effects += rho * (np.array([usual, self._cluster_size(name) or min(usual, m)]) - 1)
        return n / effects[0], m / effects[1]

    def persistence(self, centred: Array) -> float:
        """The correlation of the scored rows' values with their neighbours' in time, or 1 without times."""
        design, order = self.fit.design, self.fit.spec.order
        placing = [name for name in (self.fit.spec.unit, order) if name]
        if not set(placing) <= set(self.frame.columns):
            return 1.0
        if order:
            times = conform(design, self.frame, placing)[0][placing].iloc[self.rows]
            centred = centred[times.reset_index(drop=True).sort_values(placing).index]
        return max(float(centred[1:] @ centred[:-1] / (centred @ centred)), 0)

    def _cluster_size(self, name: str) -> float | None:
        """Of the cluster that the average new row is in, if the new rows say."""
        if not set(columns := grouping_columns(self.fit.design.frame, name)) <= set(self.frame.columns):
            return None
        sizes = self.frame[columns].iloc[self.rows].value_counts().to_numpy()
        return float(sizes @ sizes / sizes.sum()) if sizes.any() else None

    def p_larger(self, old: Array, new: Array) -> float:
        """The chance of so large a mean in the new rows, were all rows shuffled between old and new.

        The shuffling's distribution is matched on three moments, so long tails raise no false alarm.
        """
        (n, m), old = self.worth(old), old[np.isfinite(old)]
        pooled = np.concatenate([old, new])
        if len(old) < 2 or not (sd := pooled.std()):
            return 1.0
        z = (new.mean() - old.mean()) / sd / np.sqrt(1 / n + 1 / m)
        skewness = np.mean(((pooled - pooled.mean()) / sd) ** 3) * (n - m) / np.sqrt(n * m * (n + m))
        if skewness < 0.01:  # the normal curve errs on the safe side of a short tail
            return float(special.ndtr(-z))
        shape = 4 / skewness**2
        return float(special.gammaincc(shape, max(shape + z * np.sqrt(shape), 0)))

    def p_different(self, old: Array, new: Array) -> float:
        return 2 * min(self.p_larger(old, new), self.p_larger(-old, -new))

    def p_commoner(self, seen: int, among: int, share: float, like: Array) -> float:
        """Of so many rows of a kind that made up `share` of the fitted rows, itself only a sample."""
        from scipy.stats import betabinom  # slow to load

        n, m = self.worth(like)
        scale = m / len(self.rows)
        return float(
            betabinom.sf(round(seen * scale) - 1, round(among * scale), n * share + 1, n * (1 - share))
        )


def score(fit: Model, frame: pd.DataFrame) -> Scored:
    design = fit.design
    frame = with_fitted_names(design, checked_frame(frame))
    observed, predicted = observed_response(design, frame), prediction(fit, frame)
    if isinstance(fit.estimates, Generalized):
        observed = np.where((observed >= 0) & (observed <= fit.estimates.family.ceiling), observed, np.nan)
    rows = np.flatnonzero(np.isfinite(observed + predicted.table["fitted"].to_numpy()))
    if not len(rows):
        why = predicted.notes[0] if np.isfinite(observed).any() else ""
        raise RegressError(
            f"No new row has both a usable {quoted(design.response_label)} and a prediction. {why}".strip()
        )
    weights, node = None, design.weighting
    if node is not None and set(source_columns(columns_of(node))) <= set(frame.columns):
        weights = Cells(conform(design, frame, columns_of(node))[0]).numbers(node)[rows]
        if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
            weights = None
    if weights is not None and fit.spec.weight_type == "frequency":
        rows = np.repeat(rows, np.ceil(weights).astype(np.intp))
    return Scored(
        fit, frame, predicted, observed, rows, weights if fit.spec.weight_type == "precision" else None
    )
