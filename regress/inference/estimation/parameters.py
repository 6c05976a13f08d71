"""The user's coefficients as linear functions of the solver's effects."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.factorization import Factorization
from regress.core.precise import product_parts
from regress.design.layout import Piece
from regress.design.scaling import Scale, scales, user_map
from regress.design.spec import Scaling
from regress.errors import RegressError
from regress.inference.estimators import Estimates


@dataclass(frozen=True)
class Parameters:
    """β = basis · Q'y. An aliased column has an estimate of zero and a zero row in `basis`."""

    scales: Mapping[Piece, Scale]
    mapping: Array  # the working columns are X · mapping
    kept: NDArray[np.bool_]
    estimates: Array
    basis: Array
    working_basis: Array  # the same for the coefficients of the working columns
    null_space: Array  # X · null_space = 0, with a 1 for each aliased column; c'β is estimable if c'N = 0


def parameters(fitted: Estimates, scaling: Scaling) -> Parameters:
    design, solution = fitted.design, fitted.solution
    scaled = scales(design.layout, scaling, design.n, _Moments(fitted))
    try:
        mapping = user_map(design.layout, scaled)
    except OverflowError:
        raise RegressError(
            "The powers in the model are too large for their coefficients. Centre the covariates."
        ) from None
    factors = solution.factorization
    if solution.refined:  # an intercept far from the data is a small difference of large numbers
        high, low = product_parts(mapping, solution.coefficients[:, None], 1)
        estimates = high[:, 0] + (low[:, 0] + mapping @ solution.coefficients_low)
    else:
        estimates = mapping @ solution.coefficients
    basis, null_space = _mapped(mapping, factors.whitener), mapping @ factors.null_space
    if not factors.kept.all():
        aliased = ~factors.kept
        null_space = _dependencies(factors, mapping)
        null_space = np.asarray(np.linalg.solve(null_space[aliased].T, null_space.T).T, dtype=float)
        estimates = estimates - null_space @ estimates[aliased]
        basis = basis - null_space @ basis[aliased]
        estimates[aliased], basis[aliased] = 0, 0
    return Parameters(scaled, mapping, factors.kept, estimates, basis, factors.whitener, null_space)


def _mapped(mapping: Array, matrix: Array) -> Array:
    """mapping · matrix. Most rows of the mapping hold only their diagonal, which is quicker to apply."""
    product, mixing = mapping.diagonal()[:, None] * matrix, np.count_nonzero(mapping, axis=1) > 1
    product[mixing] = mapping[mixing] @ matrix
    return product


def _dependencies(factors: Factorization, mapping: Array) -> Array:
    """The null space in the user's columns, with amounts that are only rounding error set to zero."""
    working, sizes = factors.null_space, np.sqrt(np.diag(factors.cross_products))[:-1, None]
    noise = (np.abs(working) * sizes).max(axis=0) * np.maximum(factors.slack, 1e-11)
    doubt = noise / np.where(sizes > 0, sizes, np.inf)
    doubt[~factors.kept] = 0
    # An amount of 1.00000002 is 1: times a large centre, its error would pass for a constant.
    rounded = np.round(working, 3)
    tidy = np.where((np.abs(working - rounded) < doubt) & (doubt < 1e-4), rounded, working)
    tidy[np.abs(working) < doubt] = 0
    null_space = mapping @ tidy
    cancelled = np.abs(null_space) < 1e-12 * (np.abs(mapping) @ np.abs(tidy))
    return np.where(
        cancelled | (np.abs(null_space) < doubt * np.abs(np.diag(mapping))[:, None]), 0.0, null_space
    )


class _Moments:
    """Means and SDs, read off the cross-products where they can be, which spares a pass over the rows."""

    def __init__(self, estimates: Estimates) -> None:
        self.design, self.column_moments = estimates.design, estimates.column_moments

    def __call__(self, piece: Piece) -> tuple[float, float, float]:
        design, (index, power) = self.design, piece
        variable, values = design.layout.variables[index], design.values[index]
        if variable.constant:
            return 0.0, variable.centre**power, 0.0
        if power > 1:
            return design.moments((values - variable.centre) ** power)[0], *design.moments(values**power)
        position = design.layout.positions.get(frozenset([piece]))
        if position is not None and (known := self.column_moments(position)):
            offset, square = known
            if offset**2 < 0.99 * square:  # uneven weights can move the mean far from the working centre
                sd = math.sqrt((square - offset**2) * design.n / (design.n - 1))
                return offset, variable.centre + offset, sd
        offset, sd = design.moments(values - variable.centre)
        return offset, variable.centre + offset, sd
