"""Predictions for new rows, with intervals, and a reason wherever one is missing or doubtful."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from regress import wording
from regress.core.blocks import Array
from regress.design.design import Design
from regress.design.expression import Problem
from regress.design.new_rows import conform, weight_columns
from regress.design.response import Transform, response_transform
from regress.design.rows import Cells
from regress.errors import RegressError
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.inference.predicting import ranges
from regress.inference.predicting.empirical import held_out_errors
from regress.inference.predicting.extrapolation import extrapolation, outside_ranges
from regress.inference.predicting.levels import at_levels
from regress.inference.predicting.means import loadings_at, means
from regress.inference.predicting.smearing import smeared
from regress.tables.columns import as_numbers
from regress.wording import number, quoted

VALUES = ["fitted", "conf_low", "conf_high", "pred_low", "pred_high"]
FEWEST_HELD_OUT = 30  # errors, to build an interval from
FOR_LEVELS = "Levels need the rows' `order`, and a table of every period after the last known one."


@dataclass(frozen=True)
class Prediction:
    table: pd.DataFrame  # VALUES and `extrapolates`, on the scale of the formula's left side
    original: pd.DataFrame | None  # the same on the column's own scale, if the response is transformed
    transform: Transform | None  # the way there
    leverage: Array  # x'(X'WX)⁻¹x
    remarks: list[Problem]  # why rows have no prediction, have no prediction interval, or extrapolate
    smear: Callable[[], Array] | None = None  # where `original` has medians

    @cached_property
    def mean(self) -> Array | None:
        """On the column's own scale, where that is not the prediction itself."""
        return None if self.smear is None else self.smear()

    @property
    def notes(self) -> list[str]:
        """The remarks as sentences that name their rows."""
        remarks = sorted(self.remarks, key=lambda remark: int(remark.rows.argmax()))
        return [f"R{wording.rows(self.table.index[each.rows])[1:]}: {each.reason}" for each in remarks]

    @property
    def row_notes(self) -> "pd.Categorical[str]":
        """Each row's remarks, and "" where it has none."""
        codes, texts = np.zeros(len(self.table), dtype=np.intp), [""]
        for remark in self.remarks:
            before, within = np.unique(codes[remark.rows], return_inverse=True)
            codes[remark.rows] = len(texts) + within
            texts += [f"{texts[code]} {remark.reason}".strip() for code in before]
        return pd.Categorical(texts).take(codes)


def prediction(
    fit: Model, frame: pd.DataFrame, weights: ArrayLike | None = None, back_transform: bool = True
) -> Prediction:
    frame, failures = conform(fit.design, frame)
    outside = outside_ranges(fit.design, frame)
    finite = [name for name, rows in outside.items() if np.isfinite(as_numbers(frame[name])[rows]).all()]
    source, offset, problems = fit.design.replay(frame, finite)
    levels = at_levels(fit.estimates, frame, source)
    fitted, variance, leverage, estimable = means(fit, levels.within)
    fitted += offset + levels.mean
    variance += fit.estimates.variance * levels.leverage
    leverage += levels.leverage
    unusable = np.zeros(len(frame), dtype=bool)
    too_large = Problem("The values are too large to compute with", ~np.isfinite(leverage))
    aliased = wording.names((fit.design.names[j] for j in np.flatnonzero(~fit.parameters.kept)), 4)
    unknown = (
        f"The fitted rows cannot tell {aliased} from the other columns, and this combination of values "
        "depends on the difference"
    )
    causes = [*failures, *problems, *levels.problems, too_large, Problem(unknown, ~estimable)]
    causes += ranges.separated(fit, levels.within)
    if remarks := _first_causes(causes, unusable, "prediction"):
        fitted[unusable] = leverage[unusable] = np.nan

    with np.errstate(over="ignore", invalid="ignore"):
        df, unseen = fit.uncertainty.at_rows(len(frame), partial(loadings_at, fit, levels.within))
        if np.max(unseen, initial=0) > 1e-6:  # as for a cluster that has its own dummy
            variance += fit.estimates.variance * unseen * (leverage - levels.leverage)
        t = fit.uncertainty.critical_t(df)
        if isinstance(fit.estimates, Generalized):
            values = ranges.on_response_scale(fit.estimates, fitted, variance, t, fit.spec.confidence)
        else:
            own_variance = _own_variance(fit, frame, weights, unusable, remarks)
            relative = own_variance / fit.estimates.variance if fit.estimates.variance else 1.0
            spread, errors = np.sqrt(relative), None
            if _is_empirical(fit):
                errors = held_out_errors(fit)
                fitted_spread = errors.spread(source, fitted)
                spread, reach = spread * fitted_spread, fitted_spread * np.sqrt(relative + leverage)
                prediction_limits = tuple(fitted + end * reach for end in errors.limits(fit.spec.confidence))
            else:
                prediction_limits = _limits(
                    fitted, variance + own_variance, _pooled_t(fit, t, variance, own_variance)
                )
            values = [fitted, *_limits(fitted, variance, t), *prediction_limits]

    far, extrapolates = extrapolation(fit, outside, leverage)
    remarks += far
    transform = response_transform(fit.design) if back_transform else None
    if transform is None or not transform.steps:
        return Prediction(_table(values, extrapolates, frame.index), None, None, leverage, remarks)
    original = np.array(
        [transform.inverse(values[0]), *transform.interval(*values[1:3]), *transform.interval(*values[3:])]
    )
    if (beyond := np.isnan(original[0]) & ~unusable).any():
        original[:, beyond] = np.nan
        reason = f"No value of {quoted(transform.column)} gives this {quoted(fit.design.response_label)}."
        remarks.append(Problem(reason, beyond))
    tables = _table(values, extrapolates, frame.index), _table(original, extrapolates, frame.index)
    if transform.linear or isinstance(fit.estimates, Generalized):
        return Prediction(*tables, transform, leverage, remarks)
    sizes = (
        errors.scores
        if errors
        else fit.residuals * (1 if fit.design.root_weights is None else fit.design.root_weights)
    )
    return Prediction(
        *tables, transform, leverage, remarks, partial(smeared, transform, fitted, spread, sizes)
    )


def _is_empirical(fit: Model) -> bool:
    """Whether the prediction intervals come from the residuals. With too few, normal ones are safer."""
    return (
        fit.spec.prediction_intervals == "empirical"
        and not fit.estimates.exact
        and int(np.count_nonzero(fit.estimates.leverage < 1)) >= FEWEST_HELD_OUT
    )


def _own_variance(
    fit: Model,
    frame: pd.DataFrame,
    weights: ArrayLike | None,
    unusable: NDArray[np.bool_],
    remarks: list[Problem],
) -> Array | float:
    """Of each new row about its mean. Adds a remark for the rows that have no weight."""
    cells = Cells(frame)
    variance = fit.estimates.variance / _weights(fit.design, cells, weights)
    if (unweighted := np.isnan(variance) & ~unusable).any():
        weight = "The weight" if weights is not None else f"The weight {quoted(fit.spec.weights)}"
        causes = [*cells.problems, Problem(f"{weight} is missing or not positive", unweighted)]
        remarks += _first_causes(causes, ~unweighted, "prediction interval")
    return variance


def _first_causes(causes: list[Problem], explained: NDArray[np.bool_], lost: str) -> list[Problem]:
    """One remark for each row that is not yet `explained`, in which it is then marked."""
    remarks = []
    for cause in causes:
        if (fresh := cause.rows & ~explained).any():
            remarks.append(Problem(f"{cause.reason}, so there is no {lost}.", fresh))
            explained |= fresh
    return remarks


def assumptions(fit: Model, transform: Transform | None) -> list[str]:
    """What a reader must know about this model's predictions, whatever the rows."""
    if isinstance(fit.estimates, Generalized):
        return ranges.assumptions(fit, fit.estimates)
    design, sentences = fit.design, _on_scale(fit, transform)
    if design.weights is not None and not fit.spec.has_sampling_weights:
        sentences.append(
            f"A new row's variance is σ² over its weight, {quoted(fit.spec.weights)}. The weight changes the "
            "prediction interval alone."
        )
    if "tests" in fit.estimates.unsupported:
        sentences.append("Ridge's intervals hold on average over rows like the fitted ones, not at each one.")
    if _is_empirical(fit):
        sentences.append(
            "The prediction interval comes from the errors on rows left out, times a fitted spread."
        )
    elif fit.spec.prediction_intervals == "empirical":
        sentences.append(
            f"The prediction interval is the normal one: an empirical one needs {FEWEST_HELD_OUT} residuals."
        )
    if fit.uncertainty.robust and not _is_empirical(fit):
        sentences.append(
            f"The confidence interval uses the model's errors: {fit.uncertainty.label}. The prediction "
            "interval adds the pooled residual variance, so it is too narrow wherever the spread is larger."
        )
    if design.formula.absorbed and fit.uncertainty.robust:
        sentences.append(
            f"The uncertainty of the effects of {wording.names(design.formula.absorbed)} is that of "
            "independent rows with the pooled variance."
        )
    return sentences


def _on_scale(fit: Model, transform: Transform | None) -> list[str]:
    design, sentences = fit.design, []
    if design.models_changes and transform is None:
        sentences.append(f"This predicts the change from an earlier period, not the level. {FOR_LEVELS}")
    elif design.models_changes and transform:
        sentences.append(
            f"A level is the last known {quoted(transform.column)} plus each change predicted since. "
            "Its intervals take the changes' errors for independent."
        )
    if transform is not None and transform.linear:
        sentences.append(f"On the scale of {quoted(transform.column)} the prediction is still a mean.")
    elif transform is not None:
        sentence = f"On the scale of {quoted(transform.column)} the prediction is a median, not a mean."
        if (
            transform.log_base
            and design.weights is None
            and not (_is_empirical(fit) or design.models_changes)
        ):
            factor = float(np.mean(transform.log_base**fit.residuals))
            sentence += f" For the mean, as when you add predictions up, multiply by {number(factor)}"
            sentence += " (Duan's smearing estimate)."
        sentences.append(sentence)
    return sentences


def _weights(design: Design, cells: Cells, given: ArrayLike | None) -> Array | float:
    """NaN where unknown. To assume a weight of 1, as R does, is wrong unless the weights are near 1."""
    if given is not None:
        try:
            weights = np.broadcast_to(np.asarray(given, dtype=float), len(cells.frame))
        except (TypeError, ValueError):
            raise RegressError("Give `weights` as one number, or as one for each new row.") from None
    elif (node := design.weighting) is None or design.spec.weight_type != "precision":
        return 1.0
    elif set(weight_columns(design)) <= set(cells.frame.columns):
        weights = cells.numbers(node)
    else:
        return np.nan
    return np.where(weights > 0, weights, np.nan)


def _pooled_t(fit: Model, t: Array, variance: Array, own_variance: Array | float) -> Array:
    """For a new row. Few df for its mean matter only as far as the mean's variance does (Cochran and Cox)."""
    if ((own_t := fit.uncertainty.critical_t(fit.uncertainty.df)) == t).all():
        return t
    return np.asarray(own_t + (t - own_t) * np.nan_to_num(variance / (variance + own_variance)))


def _limits(centre: Array, variance: Array, t: Array) -> tuple[Array, Array]:
    """Overwrites `variance`: on a million rows, fresh memory costs more than the arithmetic."""
    margin = np.sqrt(variance, out=variance)
    margin *= t
    return centre - margin, np.add(centre, margin, out=margin)


def _table(values: Iterable[Array], extrapolates: NDArray[np.bool_], index: pd.Index) -> pd.DataFrame:
    columns = dict(zip(VALUES, values, strict=True)) | {"extrapolates": extrapolates}
    return pd.DataFrame(columns, index=index, copy=False)
