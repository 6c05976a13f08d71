"""One coefficient or covariate at a time, with the others held fixed. Nothing is refitted."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.design.layout import TermColumns
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.wording import no_such, quoted


@dataclass(frozen=True)
class AddedVariable:
    """A column and the response, each less its fit on the other columns, as in car's `avPlots`."""

    x: Array
    y: Array
    slope: float  # of y on x, which is the coefficient itself


@dataclass(frozen=True)
class Component:
    """A covariate's share of the fitted values, about its mean, as in car's `crPlots`."""

    x: Array  # the covariate, or a category's codes
    component: Array
    with_residual: Array
    levels: tuple[str, ...]


def estimated(fit: Fit) -> list[str]:
    """The coefficients that have an estimate, with the intercept last: it is seldom the one of interest."""
    names, skipped = fit.design.names, int(fit.design.formula.intercept)
    kept, unbounded = (
        np.flatnonzero(fit.parameters.kept).tolist(),
        fit.estimates.unbounded(fit.parameters.basis),
    )
    return [names[j] for j in kept[skipped:] + kept[:skipped] if not unbounded[j]]


def position_of(fit: Fit, coefficient: str) -> int:
    if coefficient not in fit.design.names:
        raise RegressError(no_such("coefficient", coefficient, fit.design.names))
    position = fit.design.names.index(coefficient)
    if not fit.parameters.kept[position]:
        raise RegressError(
            f"{quoted(coefficient)} is aliased and has no estimate. Choose another coefficient."
        )
    return position


def row_shares(fit: Fit, loadings: Array, factors: Array | None = None) -> Array:
    """loadings · Q': how much each row's weighted response adds to each of these linear functions.

    Each row's shares are multiplied by its entry of `factors`, while they are still in cache.
    """
    solution = fit.estimates.solution
    shares, combinations = np.empty((len(loadings), fit.design.n)), loadings @ solution.whitener.T

    def of_block(rows: slice, block: Array) -> None:
        if solution.factorization.slices:  # too much cancels to take the product in the cheaper order
            found = loadings @ solution.whiten(block[:-1])
        else:
            found = combinations @ block[:-1]
        np.multiply(found, 1.0 if factors is None else factors[rows], out=shares[:, rows])

    solution.source.each(of_block)
    return shares


def added_variable(fit: Fit, coefficient: str) -> AddedVariable:
    """Frisch, Waugh and Lovell: a coefficient's row shares are its column's residuals over their squares."""
    fit.estimates.require("projection")
    position = position_of(fit, coefficient)
    loading, slope = fit.parameters.basis[position], float(fit.parameters.estimates[position])
    x = row_shares(fit, loading[None] / (loading @ loading))[0]
    if fit.estimates.root_weights is not None:
        x /= fit.estimates.root_weights
    return AddedVariable(x, fit.estimates.working_residuals + slope * x, slope)


def additive_covariates(fit: Fit) -> list[str]:
    """Those that have a component of their own, being in no interaction."""
    layout = fit.design.layout
    crossed = {part.variable for term in layout.terms if len(term.parts) > 1 for part in term.parts}
    labels = {layout.variables[index].label for index in crossed}
    return list(dict.fromkeys(v.label for v in layout.variables if not v.constant and v.label not in labels))


def component(fit: Fit, covariate: str) -> Component:
    """`x` and `I(x^2)` make one curve, so they are one component."""
    design = fit.design
    if covariate not in (choices := additive_covariates(fit)):
        raise RegressError(no_such("covariate outside an interaction called", covariate, choices))
    terms = [
        t for t in design.layout.terms if design.layout.variables[t.parts[0].variable].label == covariate
    ]
    total = np.sum([_contribution(fit, term) for term in terms], axis=0)
    total -= total.mean()
    index = terms[0].parts[0].variable
    return Component(
        design.values[index],
        total,
        total + fit.estimates.working_residuals,
        design.layout.variables[index].levels,
    )


def _contribution(fit: Fit, term: TermColumns) -> Array:
    (part,) = term.parts
    variable, values = fit.design.layout.variables[part.variable], fit.design.values[part.variable]
    coefficients = fit.estimates.solution.coefficients[term.columns.start : term.columns.stop]
    if variable.levels:
        by_level = np.zeros(len(variable.levels))
        by_level[list(part.pieces)] = coefficients
        return by_level[values]
    columns = np.empty((len(part.pieces), len(values)))
    variable.write(values, part.pieces, columns)
    return coefficients @ columns
