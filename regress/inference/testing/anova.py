"""Sums of squares of types I, II and III, as in R's `anova` and `car::Anova`. Least squares needs no refit.

Leaving columns out of the model loses a subspace of the effects Q'y. Its squared length there is the rise in
RSS, and Wald's test of it is the term's F under any kind of error.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.design.layout import Layout, Piece
from regress.errors import RegressError
from regress.inference.estimation.likelihood_statistics import deviance_test
from regress.inference.estimation.parameters import Parameters
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.wording import quoted

RESIDUALS = "Residuals"
TYPES = {1: 1, 2: 2, 3: 3, "I": 1, "II": 2, "III": 3}
# A column with a smaller share in a dependency takes no part in it.
SMALLEST_SHARE = 1e-9


def anova(fit: Model, type: int | str = 2) -> pd.DataFrame:
    """A row per term and then `Residuals`. A term that adds nothing to the others has 0 df and no test."""
    if not isinstance(type, int | np.integer | str) or type not in TYPES:
        raise RegressError(f"There is no ANOVA of type {quoted(type)}. Choose 1, 2 or 3.")
    fit.estimates.require("anova")
    estimates, rows = fit.estimates, []
    subspaces = {1: _sequential, 2: _hierarchical, 3: _marginal}[TYPES[type]](fit)
    if isinstance(estimates, Generalized):
        return _deviances(fit, estimates, subspaces)
    for lost, tested, _ in subspaces:
        sum_sq = float(np.sum((lost @ estimates.effects) ** 2))
        f, p_value = (np.nan, np.nan) if tested is None else fit.uncertainty.f_test(tested)[:2]
        share = sum_sq / (sum_sq + estimates.rss) if len(lost) and not estimates.exact else np.nan
        rows.append((sum_sq, len(lost), f, p_value, share))
    rows.append((estimates.rss, estimates.df_residual, np.nan, np.nan, np.nan))
    return pd.DataFrame(
        dict(
            zip(["sum_sq", "df", "f", "p_value", "partial_r_squared"], zip(*rows, strict=True), strict=True)
        ),
        index=[*(term.label for term in fit.design.layout.terms), RESIDUALS],
    )


# For each term, the orthonormal loadings of its sum of squares, of its test if it has one, and of the terms
# that are left out while it is tested.
Subspaces = Iterator[tuple[Array, Array | None, Array]]


def _deviances(fit: Model, estimates: Generalized, subspaces: Subspaces) -> pd.DataFrame:
    """The same subspaces, but each is refitted. Firth's fit minimizes no deviance, so it has none."""
    rows = []
    for lost, tested, absent in subspaces:
        drop = np.nan
        if not estimates.penalized:
            drop = max(
                estimates.deviance_without(np.vstack([absent, lost])) - estimates.deviance_without(absent), 0
            )
        rows.append((drop, len(lost), *deviance_test(estimates, fit.uncertainty, drop, tested)))
    rows.append((estimates.deviance, estimates.df_residual, np.nan, np.nan))
    index = [*(term.label for term in fit.design.layout.terms), RESIDUALS]
    return pd.DataFrame(rows, index, ["deviance", "df", "chi_square", "p_value"])


def _sequential(fit: Model) -> Subspaces:
    axes, starts = np.eye(fit.estimates.rank), np.cumsum([0, *fit.parameters.kept])
    for term in fit.design.layout.terms:
        own = axes[starts[term.columns.start] : starts[term.columns.stop]]
        yield own, own, axes[starts[term.columns.stop] :]


def _hierarchical(fit: Model) -> Subspaces:
    terms, coding = fit.design.layout.terms, _Coding(fit, _well_conditioned(fit))
    interactions = [(frozenset(term.term), term.columns) for term in terms if len(term.term) > 1]
    for term in terms:
        own = frozenset(term.term)
        containing = [column for factors, columns in interactions if own < factors for column in columns]
        whole = coding.lost_without([*containing, *term.columns])
        if not containing:
            yield whole, whole, whole[:0]
            continue
        inner = coding.lost_without(containing) @ whole.T
        lost, absent = _complement(inner) @ whole, inner @ whole
        if not fit.uncertainty.robust:
            yield lost, lost, absent
            continue
        # As car does: what is tested is uncorrelated with the interactions under the robust covariance.
        covariance = fit.uncertainty.covariance_of(whole)
        variances = np.linalg.eigvalsh(inner @ covariance @ inner.T)
        defined = not len(inner) or variances[0] > 1e-13 * variances[-1]
        yield lost, _complement(inner @ covariance) @ whole if defined else None, absent


def _marginal(fit: Model) -> Subspaces:
    layout = fit.design.layout
    if all(len(term.parts) == 1 for term in layout.terms) and layout.formula.intercept:
        yield from _hierarchical(fit)
        return
    coding = _Coding(fit, fit.parameters, _sum_contrasts(layout))
    for term in layout.terms:
        lost = coding.lost_without(term.columns)
        yield lost, lost, lost[:0]


def _well_conditioned(fit: Model) -> Parameters:
    """Type II does not depend on where a number's zero lies, and z-scores keep products and powers apart."""
    return (fit.standardized if fit.design.layout.has_products else None) or fit.parameters


class _Coding:
    """The coefficients of the columns X · recoding, which span the same model."""

    def __init__(self, fit: Model, coefficients: Parameters, recoding: Array | None = None) -> None:
        self.basis, null_space = coefficients.basis, coefficients.null_space
        sizes = np.sqrt(np.diag(fit.estimates.solution.factorization.cross_products)[:-1])
        if recoding is not None:
            solved = np.linalg.solve(recoding, np.hstack([self.basis, null_space]))
            self.basis, null_space = np.hsplit(solved, [fit.estimates.rank])
        # Each column's share in each dependency, whatever its units. The intercept only balances the sum.
        self.units = np.where(sizes > 0, sizes, 1) / np.abs(np.diag(coefficients.mapping))
        shares = null_space * self.units[:, None]
        self.shares = shares / np.linalg.norm(shares[fit.design.formula.intercept :], axis=0)

    def lost_without(self, columns: Sequence[int]) -> Array:
        """The estimable functions of these coefficients alone, as orthonormal loadings."""
        loadings, shares = self.basis[columns], self.shares[columns]
        if shares.any():
            combinations, sizes, _ = np.linalg.svd(shares)
            free = combinations[:, np.count_nonzero(sizes > SMALLEST_SHARE) :]
            loadings = free.T @ (loadings * self.units[columns, None])
        if len(loadings) == 1:
            return loadings / np.linalg.norm(loadings)
        return np.linalg.qr(loadings.T)[0].T


def _complement(rows: Array) -> Array:
    """Orthonormal rows at right angles to these independent ones."""
    return np.linalg.qr(rows.T, mode="complete")[0][:, len(rows) :].T


def _sum_contrasts(layout: Layout) -> Array:
    """S such that X · S has each dummy less 1/levels, which spans what sum contrasts span."""
    variables = layout.variables
    categories = [index for index, variable in enumerate(variables) if variable.levels]

    @cache
    def find(pieces: frozenset[Piece]) -> list[tuple[int, int]] | None:
        if (found := layout.sum_for(pieces)) is not None:
            return found
        for index in set(categories) - {index for index, _ in pieces}:  # a full set of dummies adds up to 1
            levels = [
                layout.sum_for(pieces | {(index, level)}) for level in range(len(variables[index].levels))
            ]
            if None not in levels:
                return [entry for entries in levels for entry in entries or ()]
        return None

    recoding = np.eye(layout.width)
    for term in layout.terms:
        centred = [
            part.variable for part in term.parts if len(part.pieces) < len(variables[part.variable].levels)
        ]
        subsets = [s for size in range(1, len(centred) + 1) for s in itertools.combinations(centred, size)]
        for column, dropped in itertools.product(term.columns, subsets):
            targets = find(frozenset(piece for piece in layout.columns[column] if piece[0] not in dropped))
            if targets is None:
                raise RegressError(
                    f"The model has {quoted(term.label)} without all of its main effects, so sum contrasts "
                    "would change the fitted values. Add the main effects, or use type II."
                )
            amount = math.prod(-1 / len(variables[index].levels) for index in dropped)
            for target, sign in targets:
                recoding[target, column] += sign * amount
    return recoding
