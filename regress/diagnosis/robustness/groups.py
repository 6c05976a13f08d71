"""Variants that come of the rows' groups: each left out, and comparisons within them only."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions
from regress.core.groups import is_constant_within
from regress.design.factors import Factor
from regress.design.formula import Formula
from regress.design.syntax import Name
from regress.diagnosis.partial import row_shares
from regress.diagnosis.robustness.study import Remark, Study, Variant
from regress.diagnosis.unusual import largest
from regress.errors import RegressError
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.tables.editing.conversion import value_text
from regress.tables.editing.preparation import Filter
from regress.wording import quoted

MOST_GROUPS = 8  # of more, only the extreme ones are refitted
EXTREMES, WEAKEST = 2, 3  # how many that move the estimate each way, and that take most from its t
MOST_DUMMIES = 100
ROWS_A_DUMMY = 10  # with fewer, a dummy for each group biases a logistic fit


def each_group_left_out(study: Study) -> Iterator[Variant | Remark]:
    fit = study.fit
    for name in study.groupings:
        codes, cells, preparation = fit.design.groups(name), fit.design.column(name), fit.spec.preparation
        firsts = np.flatnonzero(~pd.Series(codes).duplicated())
        chosen = np.arange(len(firsts)) if len(firsts) <= MOST_GROUPS else _most_telling(study, codes)
        if len(chosen) < len(firsts):
            yield Remark(
                f"All {len(firsts):,} groups of {quoted(name)} were screened. The {len(chosen)} whose loss "
                "moves the estimate or its significance most were refitted."
            )
        for value in sorted(
            cells.iloc[firsts[chosen]].tolist(), key=lambda v: (len(str(v)) * _is_number(v), str(v))
        ):
            text, is_number = value_text(value), _is_number(value)
            rule = Filter(name, "not in", (float(value) if is_number else text,))
            speaks = len(text) > 3 and not text[0].isdigit()
            yield study.variant(
                f"Without {quoted(name)} = {quoted(text)}",
                f"without {quoted(text)}" if speaks else f"without {quoted(name)} = {quoted(text)}",
                preparation=replace(preparation, filters=(*preparation.filters, rule)),
            )


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _most_telling(study: Study, codes: Positions) -> Positions:
    """By one step from the whole fit: those that move the estimate most, or most endanger its verdict."""
    fit, estimates = study.fit, study.fit.estimates
    value, loading, _ = study.effect.function(fit)
    shares = row_shares(fit, loading[None])[0]
    scores = shares * estimates.weighted_residuals
    sums, left = np.bincount(codes, scores), 1 - _parts(np.bincount(codes, shares**2))
    without = value - sums / np.maximum(left, 1e-6)
    if fit.uncertainty.dependence:
        variances = (1 - _parts(sums**2)) / left**2
    elif fit.uncertainty.robust:
        variances = (1 - _parts(np.bincount(codes, scores**2))) / left**2
    else:
        variances = (1 - _parts(np.bincount(codes, estimates.weighted_residuals**2))) / left
    strength = np.abs(without) / np.sqrt(np.maximum(variances, 1e-12))
    significant = study.effect.of(fit).p_value < 1 - fit.spec.confidence
    chosen = largest(without, EXTREMES), largest(-without, EXTREMES)
    return np.unique(np.concatenate([*chosen, largest(-strength if significant else strength, WEAKEST)]))


def _parts(totals: NDArray[np.number]) -> Array:
    return np.asarray(np.minimum(totals / (totals.sum() or 1), 1 - 1e-9))


def within_groups(study: Study) -> Iterator[Variant | Remark]:
    fit, formula = study.fit, study.fit.design.formula
    for name in study.groupings:
        if name in formula.absorbed or any(basis.label == name for basis, _ in fit.design.categories):
            continue  # the fit itself compares within them
        codes = fit.design.groups(name)
        if all(is_constant_within(codes, fit.design.groups(column)) for column in study.focus_columns):
            yield Remark(
                f"{quoted(study.effect.focus)} is the same throughout each {quoted(name)}, so there is no "
                "comparison within them."
            )
            continue
        try:
            absorbs = fit.spec.method == "ls" and not isinstance(fit.estimates, Generalized)
            model = formula.absorbing([*formula.absorbed, name])
            model = model if absorbs else with_dummies(fit, model)
        except RegressError as error:
            yield Remark(f"There is no comparison within each {quoted(name)}. {error}")
        else:
            yield study.variant(f"Within each {quoted(name)}", f"within each {quoted(name)}", model)


def with_dummies(fit: Fit, formula: Formula) -> Formula:
    """For the fits that cannot absorb effects."""
    levels = sum(int(fit.design.groups(name).max()) + 1 for name in formula.absorbed)
    plain = all(name in fit.design.table for name in formula.absorbed)
    if not plain or levels > min(MOST_DUMMIES, fit.design.n / ROWS_A_DUMMY):
        raise RegressError(f"That fit cannot absorb effects, and {levels:,} groups are too many for dummies.")
    dummies = tuple((Factor(Name(name), "factor"),) for name in formula.absorbed)
    return replace(formula, terms=(*formula.terms, *dummies), absorbed=(), intercept=formula.has_constant)
