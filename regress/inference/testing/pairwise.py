"""A category's adjusted means, and their differences with Holm's, Tukey's or Dunnett's adjustment.

Numbers are held at their means, and other categories' levels count equally, as in emmeans and type III tests.
"""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.errors import RegressError
from regress.inference.covariances import ESTIMATE_COLUMNS
from regress.inference.model import Model
from regress.inference.predicting.typical import Typical, covariate
from regress.wording import no_such, quoted

Adjustment = Literal["holm", "tukey", "dunnett"]
# The last two integrate numerically, at some milliseconds for each comparison.
MOST_COMPARISONS = {"holm": 5_000, "tukey": 300, "dunnett": 60}


def _cells(fit: Model, category: str, by: str | None) -> tuple[Typical, tuple[str, ...], dict[str, Array]]:
    """The levels, and the working columns of their means, by what to call each level of `by`."""
    varying = [covariate(fit, name) for name in dict.fromkeys([str(category), str(by or category)])]
    for each in varying:
        if len(each.levels) < 2:
            raise RegressError(
                f"{quoted(each.name)} has no levels to compare. Choose a category, or enter this column as "
                "one."
            )
    levels, typical = varying[0].levels, Typical(fit, *varying, equal_levels=True)
    groups = [f" ({by}: {group})" for group in varying[1].levels] if len(varying) > 1 else [""]
    _check_size(len(levels) * len(groups), MOST_COMPARISONS["holm"])
    settings = ((np.arange(len(levels)), np.full(len(levels), code)) for code in range(len(groups)))
    return (
        typical,
        levels,
        {group: typical.columns(*at[: len(varying)]) for group, at in zip(groups, settings, strict=True)},
    )


def _check_size(total: int, most: int) -> None:
    if total > most:
        raise RegressError(
            f"That is {total:,} comparisons, past the limit of {most:,}. Merge rare levels, or test the "
            "differences that matter one by one."
        )


def means(fit: Model, category: str, by: str | None = None) -> pd.DataFrame:
    """On the scale of the formula's left side, or of the link. One that is not estimable is NaN."""
    typical, levels, groups = _cells(fit, category, by)
    labels = [f"{level}{group}" for group in groups for level in levels]
    table = pd.DataFrame(typical.t_table(np.hstack(list(groups.values()))), labels, ESTIMATE_COLUMNS)
    if fit.design.offset is not None:
        table[["estimate", "conf_low", "conf_high"]] += fit.design.moments(fit.design.offset)[0]
    return table.drop(columns=["t", "p_value"])


def pairwise(fit: Model, category: str, by: str | None = None, adjust: Adjustment = "holm") -> pd.DataFrame:
    """Every difference, or for Dunnett each from the reference level. One that is not estimable is NaN.

    Holm adjusts the whole table's p-values. The others adjust the intervals too, within each level of `by`.
    """
    fit.estimates.require("tests")
    if adjust not in MOST_COMPARISONS:
        raise RegressError(no_such("adjustment", str(adjust), MOST_COMPARISONS))
    typical, levels, groups = _cells(fit, category, by)
    earlier, later = np.triu_indices(len(levels), 1)
    if adjust == "dunnett":
        control = next(basis.reference for basis, _ in fit.design.categories if basis.label == category)
        later = np.delete(np.arange(len(levels)), control)
        earlier = np.full(len(later), control)
    _check_size(len(later) * len(groups), MOST_COMPARISONS[adjust])
    tables = []
    for group, columns in groups.items():
        differences = columns[:, later] - columns[:, earlier]
        labels = [f"{levels[b]} − {levels[a]}{group}" for a, b in zip(earlier, later, strict=True)]
        table = pd.DataFrame(typical.t_table(differences), labels, ESTIMATE_COLUMNS)
        table.insert(4, f"p_{adjust}", np.nan)
        if adjust != "holm" and (tested := table["p_value"].notna().to_numpy()).any():
            adjusted = _simultaneous(fit, adjust, table[tested], typical.loadings(differences[:, tested]))
            table.loc[tested, [f"p_{adjust}", "conf_low", "conf_high"]] = np.array(list(adjusted))
        tables.append(table)
    table = pd.concat(tables)
    return table.assign(p_holm=holm(table["p_value"].to_numpy())) if adjust == "holm" else table


def _simultaneous(
    fit: Model, adjust: Adjustment, table: pd.DataFrame, loadings: Array
) -> Iterator[list[float]]:
    """Each difference's p-value and limits, from the distribution of the largest |t| among them."""
    from scipy import optimize, stats  # slow to load

    covariance = fit.uncertainty.covariance_of(loadings)
    correlations = covariance / np.sqrt(np.outer(*[covariance.diagonal()] * 2))
    size, confidence = np.linalg.matrix_rank(loadings), fit.spec.confidence

    def within(t: float, df: float) -> float:
        if adjust == "tukey" or size == 1:
            return float(stats.studentized_range.cdf(t * np.sqrt(2), size + 1, df))
        joint, limits = (
            stats.multivariate_t(shape=correlations, df=df, allow_singular=True),
            np.full(len(table), t),
        )
        return float(joint.cdf(limits, lower_limit=-limits, random_state=0))

    @cache
    def critical(df: float) -> float:
        """It lies between the unadjusted value and Bonferroni's."""
        low, high = stats.t.isf((1 - confidence) / np.array([2, 2 * len(table)]), df)
        return float(optimize.brentq(lambda t: within(t, df) - confidence, 0.9 * low, 1.1 * high, xtol=1e-7))

    dfs = np.broadcast_to(fit.uncertainty.degrees_of_freedom(loadings), len(table))
    for (estimate, error, t, p_value), df in zip(table.iloc[:, :4].to_numpy(), dfs.tolist(), strict=True):
        # The integral has no digits far in the tail, where these two bounds nearly meet.
        adjusted = float(np.clip(1 - within(abs(t), df), p_value, min(1, p_value * len(table))))
        yield [adjusted, estimate - critical(df) * error, estimate + critical(df) * error]


def holm(p_values: Array) -> Array:
    """Holm's (1979) step-down adjustment. NaN stays NaN and is not counted, as in R."""
    tested = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:tested]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(tested, 0, -1)), 1)
    return adjusted
