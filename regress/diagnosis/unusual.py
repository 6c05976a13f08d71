"""Outliers, high-leverage rows and influential rows: three labels, kept apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from regress.core.blocks import Array, Positions
from regress.inference.fit import Fit

KINDS = ("outlier", "high leverage", "influential")


@dataclass(frozen=True)
class Cutoffs:
    student_residual: float
    leverage: float
    cooks_distance: float


@dataclass(frozen=True)
class Unusual:
    table: pd.DataFrame  # on the frame's index, most influential first
    counts: dict[str, int]  # by kind, over all rows
    cutoffs: Cutoffs


def cutoffs(fit: Fit) -> Cutoffs:
    """The usual 3, twice the mean and 0.5, moved where the size of the data would make them meaningless."""
    n, rank, df = fit.design.n, fit.estimates.whole_rank, fit.estimates.df_residual
    return Cutoffs(
        # Among many rows some pass 3 by chance: allow half a row's worth of chance in all.
        student_residual=max(3.0, -float(stdtrit(max(df - 1, 1), 0.25 / n))),
        leverage=min(2 * rank / n, 0.99),
        # At 1 / rank some linear function of the coefficients moves by a standard error; 1 / df is ordinary.
        cooks_distance=min(0.5, 1 / rank + 8 / df),
    )


def bonferroni_p(fit: Fit, student: Array | float) -> Array:
    """Of studentized residuals. As in `car::outlierTest`, a row of leverage 1 counts as no test."""
    tested = np.count_nonzero(~np.isnan(fit.influence.student_residual))
    return np.asarray(np.minimum(2 * tested * stdtr(fit.estimates.df_residual - 1, -np.abs(student)), 1))


def largest(scores: NDArray[np.floating], count: int) -> Positions:
    """The positions of the largest scores, largest first. NaN is never among them."""
    if count <= 0:
        return np.empty(0, dtype=np.intp)
    # The count-th largest of any subset bounds the answer from below, so only the rows above need sorting.
    subset = scores[:: max(1, len(scores) // (50 * count + 10_000))]
    subset = subset[~np.isnan(subset)]
    floor = np.partition(subset, -count)[-count] if len(subset) >= count else -np.inf
    above = np.flatnonzero(scores > floor)
    if len(above) < count:
        above = np.append(above, np.flatnonzero(scores == floor)[:count])
    return above[np.argsort(-scores[above], kind="stable")[:count]]


def influential_rows(fit: Fit) -> Positions:
    return np.flatnonzero(fit.influence.cooks_distance > cutoffs(fit).cooks_distance)


def notable_rows(fit: Fit, each: int) -> Positions:
    """Every influential row, and the `each` most extreme by each of the three measures."""
    cooks = fit.influence.cooks_distance
    tops = [
        largest(scores, each)
        for scores in (cooks, np.abs(fit.influence.std_residual), fit.estimates.leverage)
    ]
    return np.unique(np.concatenate([*tops, influential_rows(fit)]))


def unusual_rows(fit: Fit, everything: bool = False, most: int = 40, fewest: int = 5) -> Unusual:
    """The labelled rows: all influential ones and up to `most` of each other kind, or else `everything`.

    The `fewest` most influential rows are listed even without a label.
    """
    influence, leverage, limits = fit.influence, fit.estimates.leverage, cutoffs(fit)
    flags = (
        np.abs(influence.student_residual) > limits.student_residual,
        leverage > limits.leverage,
        influence.cooks_distance > limits.cooks_distance,
    )
    if everything:
        rows = np.arange(fit.design.n)
    else:
        rows = notable_rows(fit, most)
        labelled = rows[np.any([flag[rows] for flag in flags], axis=0)]
        rows = np.union1d(labelled, largest(influence.cooks_distance, fewest))
    rows = rows[
        np.lexsort((-leverage[rows], -np.nan_to_num(influence.cooks_distance[rows]), leverage[rows] < 1))
    ]
    student = influence.student_residual[rows]
    marks = np.column_stack([flag[rows] for flag in flags]).tolist()
    table = pd.DataFrame(
        {
            "row": fit.design.row_names(rows),
            "kind": [", ".join(kind for kind, on in zip(KINDS, mark, strict=True) if on) for mark in marks],
            "student_residual": student,
            "bonferroni_p": bonferroni_p(fit, student),
            "leverage": leverage[rows],
            "cooks_distance": influence.cooks_distance[rows],
            "observed": fit.design.response[rows],
            "fitted": fit.fitted[rows],
        },
        index=fit.design.index[rows],
    )
    return Unusual(table, {kind: int(flag.sum()) for kind, flag in zip(KINDS, flags, strict=True)}, limits)
