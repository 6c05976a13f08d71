"""Ridge regression, with its penalty chosen by leave-one-out error in closed form.

With T T' = (X'X + penalty)⁻¹ and Q = XT, the hat matrix is QQ' and the coefficients are T Q'y, as in least
squares. But Q'Q falls short of the identity, by the penalty's share of each direction.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from regress.core.blocks import Array, RowSource, cross_products
from regress.core.factorization import Factorization
from regress.core.precise import EPSILON
from regress.core.solver import Solution

STEPS_A_DECADE = 4
# Powers of ten, times the rows. With less, a leverage near 1 would be lost in the cross-products' rounding.
LEAST_PENALTY, MOST_PENALTY = -8, 3
CONSTANT = 1e-12  # a column with less of its sum of squares left after centring


class Rotation(Factorization):
    """One whose whitener is not triangular."""

    def whiten(self, columns: Array) -> Array:
        return self.whitener.T @ columns


@dataclass(frozen=True)
class Path:
    """An entry, or a column, for each penalty."""

    penalties: Array
    loo_rmse: Array
    df: Array  # the trace of the hat matrix
    slopes: Array  # of the standardized columns
    best: int


@dataclass(frozen=True)
class Shrunk(Solution):
    path: Path = field(kw_only=True)

    @property
    def df_residual(self) -> int:
        return max(self.source.n - round(self.path.df[self.path.best]), 1)


def ridge(source: RowSource, to_penalized: Array, centre: float) -> Shrunk:
    """`source` holds the intercept, the other columns, and the response less `centre`.

    Those others times `to_penalized` are the columns to standardize and penalize.
    """
    source, n = source.held(), source.n
    gram = sum((cross_products(block) for _, block in source.blocks()), np.zeros((source.width,) * 2))
    weight, means = gram[0, 0], gram[0, 1:] / gram[0, 0]
    centred = gram[1:, 1:] - weight * np.outer(means, means)
    varying = centred.diagonal()[:-1] > CONSTANT * gram.diagonal()[1:-1]
    to_penalized = to_penalized * varying[:, None]
    products = to_penalized.T @ centred[:-1, :-1] @ to_penalized
    sd = np.sqrt(products.diagonal() / weight)
    sd[~(sd > 0)] = np.inf
    squares, axes = np.linalg.eigh(products / sd / sd[:, None])
    # A direction that is only rounding error, as most are with more columns than rows, is exactly empty.
    squares[squares < 8 * EPSILON * squares[-1]] = 0
    turn = to_penalized / sd @ axes
    along = np.where(squares > 0, turn.T @ centred[:-1, -1], 0)
    turn = np.vstack([-means[:-1] @ turn, turn])  # from a row to its centred principal components

    lowest, highest = (
        round(STEPS_A_DECADE * (power + math.log10(n))) for power in (LEAST_PENALTY, MOST_PENALTY)
    )
    penalties = weight / n * 10 ** (np.arange(lowest, highest + 1) / STEPS_A_DECADE)
    inverses = 1 / (squares + penalties[:, None])
    slopes = turn @ (inverses * along).T
    slopes[0] += means[-1]
    df, filled = 1 + inverses @ squares, squares > 0
    # The rows' own results are kept for the penalty that GCV favours. On many rows it is the winner too.
    rss = centred[-1, -1] - (inverses * (2 - inverses * squares)) @ along**2
    guess = int(np.argmin(rss / np.maximum(n - df, EPSILON) ** 2))
    press, residuals, leverage = _each_row(
        source, turn[:, filled], inverses[:, filled], slopes, weight, guess
    )
    if (best := int(np.argmin(press))) != guess:
        _, residuals, leverage = _each_row(
            source, turn[:, filled], inverses[[best]][:, filled], slopes[:, [best]], weight, 0
        )
    path = Path(penalties, np.sqrt(press / weight), df, axes @ (inverses * along).T, best)

    whitener = np.column_stack([np.eye(len(turn), 1) / math.sqrt(weight), turn * np.sqrt(inverses[best])])
    effects = np.append((means[-1] + centre) * math.sqrt(weight), along * np.sqrt(inverses[best]))
    coefficients = slopes[:, best].copy()
    coefficients[0] += centre
    none = np.zeros(len(turn))
    factors = Rotation(none == 0, whitener, np.empty((len(turn), 0)), effects, gram, none, 8 * EPSILON)
    shrinkage = np.append(0, penalties[best] * inverses[best])
    return Shrunk(
        source,
        factors,
        coefficients,
        none,
        effects,
        residuals,
        leverage,
        float(residuals @ residuals),
        False,
        False,
        {},
        shrinkage=shrinkage,
        path=path,
    )


def _each_row(
    source: RowSource, turn: Array, inverses: Array, coefficients: Array, weight: float, kept: int
) -> tuple[Array, Array, Array]:
    """The sum of squared leave-one-out errors under each penalty; the residuals and leverage under one."""
    press, rank, (residuals, leverage) = np.zeros(len(inverses)), turn.shape[1], np.empty((2, source.n))
    both = np.ascontiguousarray(np.hstack([turn, coefficients]).T)
    for rows, block in source.blocks():
        products = both @ block[:-1]
        components, errors = products[:rank], np.subtract(block[-1], products[rank:], out=products[rank:])
        leverages = inverses @ np.square(components, out=components)
        leverages += block[0] ** 2 / weight
        residuals[rows], leverage[rows] = errors[kept], leverages[kept]
        errors /= np.subtract(1, leverages, out=leverages)
        press += np.einsum("ij,ij->i", errors, errors)
    return press, residuals, leverage
