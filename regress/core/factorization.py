"""The one factorization: a triangular T that makes the columns of Q = XT orthonormal.

A well-conditioned design needs one pass: cross-products and their Cholesky factor. Otherwise that factor
is only a preconditioner, and the pass repeats on XT until what it measures is well conditioned (Cholesky
QR with reorthogonalization). Columns keep their order, so the later of two aliased columns goes.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from regress.core import blocks
from regress.core.blocks import Array, Positions, RowSource
from regress.core.checkpoints import checkpoint
from regress.core.precise import EPSILON, product, product_parts, slices_for, two_sum
from regress.errors import RegressError

if TYPE_CHECKING:
    from regress.core.sparse_rows import SparseRows

# Stored data is rounded, and text files often hold 15 digits: a combination of columns that cancels to
# within this share of their sizes is zero.
ROUNDING = 16 * EPSILON
# A pivot below this share of its diagonal is lost in the cross-products' own rounding.
SMALLEST_PIVOT = 1e-11
# However few digits the data have, a combination that misses a column by more than this share is not it.
MOST_MISS = 1e-4
MOST_PASSES = 12
PANEL_COLUMNS = 64
TOO_LARGE = "The model's columns are too large to square. Use larger units or lower powers."


@dataclass(frozen=True)
class Factorization:
    kept: NDArray[np.bool_]  # False for an aliased column
    whitener: Array  # T, columns × rank; an aliased column's row is zero
    null_space: Array  # columns × aliased: each is a combination of columns that equals zero
    effects: Array  # Q'y
    cross_products: Array  # of the columns and then the response
    noise: Array  # how long each column's rounding error may be
    resolution: float  # the rounding error of a leverage
    # Where XT cancels too much for doubles: T's two factors, and the extra precision that the first needs.
    stages: tuple[Array, Array] | None = None
    slices: int = 0

    @property
    def slack(self) -> Array:
        """By dependency: the share of its largest column by which rounding lets it miss zero."""
        amounts = np.abs(self.null_space)
        largest = (amounts * np.sqrt(np.diag(self.cross_products))[:-1, None]).max(axis=0)
        return self.noise @ amounts / np.where(largest > 0, largest, 1)

    def coefficients(self) -> tuple[Array, Array]:
        """T · Q'y, and what rounding it left over where its columns cancel."""
        if self.stages is None:
            return self.whitener @ self.effects, np.zeros(len(self.kept))
        high, low = two_sum(*product_parts(self.stages[0], self.stages[1] @ self.effects[:, None]))
        return high[:, 0], low[:, 0]

    def whiten(self, columns: Array) -> Array:
        """T' · columns: any rows of the design, transposed as in a block, in the orthonormal coordinates."""
        if self.stages is not None:
            return self.stages[1].T @ product(self.stages[0].T, columns, self.slices)
        transform = self.whitener.T
        if len(transform) < 2 * PANEL_COLUMNS:
            return transform @ columns
        # Panels skip the triangle's zeros, which halves the work on a wide design.
        last_used = np.flatnonzero(self.kept)
        orthonormal = np.empty((len(transform), columns.shape[1]))
        for start in range(0, len(transform), PANEL_COLUMNS):
            panel = slice(start, start + PANEL_COLUMNS)
            reach = last_used[panel][-1] + 1
            np.matmul(transform[panel, :reach], columns[:reach], out=orthonormal[panel])
        return orthonormal


def factorize(
    source: "RowSource | SparseRows", magnification: Array, goal: float, rounding: Array | None = None
) -> Factorization:
    """`source` holds the columns and then the response. `goal` is the relative error aimed at.

    `magnification` is each column's size before centring over its size now: its rounding error stayed.
    `rounding` is the share of each column that is rounding error, for data saved with fewer digits.
    """
    width = source.width - 1
    cross_products = gram = _gram(source, None, 0)
    if not np.isfinite(gram).all():
        raise RegressError(TOO_LARGE)
    sizes = np.sqrt(gram.diagonal()[:width])
    noise = ROUNDING * sizes * magnification[:width]
    coarse = noise if rounding is None else np.maximum(noise, sizes * rounding)

    def allowance(transform: Array) -> Array:
        """How long rounding alone could make each column of XT."""
        amounts = np.abs(transform)
        if rounding is None:
            return noise @ amounts
        own = MOST_MISS * sizes * np.diag(amounts)
        return np.maximum(noise @ amounts, np.minimum(coarse @ amounts, own))

    transform, kept, slices = np.eye(width), np.ones(width, dtype=bool), 0
    for attempt in range(MOST_PASSES):
        checkpoint()
        vanishing = kept & (np.sqrt(gram.diagonal()[:width]) <= allowance(transform))
        # A column built from another vanishing column may vanish only for that reason, so it is reset.
        leaning = kept & (np.triu(transform, 1)[vanishing] != 0).any(axis=0) if vanishing.any() else vanishing
        kept &= ~vanishing | leaning
        live = (kept & ~leaning).nonzero()[0]
        live_gram = gram[np.ix_(live, live)] if len(live) < width else gram[:width, :width]
        step, resolved = _inverse_cholesky(live_gram)
        checkpoint()
        measured = transform[:, live]
        if attempt:
            transform[:, live] = measured @ step
            transform[:, leaning] = np.eye(width)[:, leaning]
        else:
            transform[live[:, None], live] = step
            if not (resolved.all() or isinstance(source, RowSource)):
                # Measuring only the unresolved columns spares a pass that would be dense.
                lengths = _refined(source, transform, live[resolved], lost := live[~resolved])
                if (lengths <= allowance(transform)[lost]).all():
                    kept[lost], live, others = False, live[resolved], np.ix_(resolved, resolved)
                    step, live_gram, resolved = step[others], live_gram[others], resolved[resolved]
        checkpoint()
        lengths = np.abs(transform[:, live[resolved]])
        cancellation = float((sizes @ lengths).max(initial=1))
        inflation = live_gram.diagonal() * np.einsum("ij,ij->i", step, step)
        needed = slices_for(cancellation, goal)
        decided = resolved.all() and not leaning.any() and allowance(transform)[live].max(initial=0) < 1
        if decided and inflation.max(initial=1) * EPSILON <= 10 * goal and (slices >= needed or not attempt):
            return Factorization(
                kept,
                whitener=transform[:, kept],
                null_space=transform[:, ~kept],
                effects=step.T @ gram[live, width],
                cross_products=cross_products,
                noise=coarse,
                resolution=8 * EPSILON * float(inflation.sum() + (0 if slices else cancellation)),
                stages=(measured, step) if slices else None,
                slices=slices,
            )
        slices = needed
        gram = _gram(source, transform, slices)
    raise RegressError("The covariates are too nearly collinear to tell apart. Leave some of them out.")


def _refined(source: "SparseRows", transform: Array, sound: Positions, lost: Positions) -> Array:
    """Clears the `lost` columns of XT once more of the sound ones before them. Gives their lengths."""
    whitener = transform[:, sound]
    products = source.measured(np.pad(transform[:, lost], ((0, 1), (0, 0))))[0][:-1]
    transform[:, lost] -= whitener @ (whitener.T @ products * (sound[:, None] < lost))
    return np.sqrt(source.measured(np.pad(transform[:, lost], ((0, 1), (0, 0))))[1])


def _gram(source: "RowSource | SparseRows", transform: Array | None, slices: int) -> Array:
    if not isinstance(source, RowSource):
        if not slices:
            return source.cross_products() if transform is None else source.transformed_products(transform)
        source = source.dense
    gram = np.zeros((source.width, source.width))
    with np.errstate(over="ignore", invalid="ignore"):
        for _, block in source.blocks():
            if transform is not None:
                block = np.vstack([product(transform.T, block[:-1], slices), block[-1:]])
            gram += blocks.cross_products(block)
    return gram


def _inverse_cholesky(gram: Array) -> tuple[Array, NDArray[np.bool_]]:
    """The inverse Cholesky factor, and which columns it could resolve.

    An unresolved column is only cleared of the columns before it, and no later column builds on it.
    """
    resolved = np.ones(len(gram), dtype=bool)
    floor = SMALLEST_PIVOT * gram.diagonal()
    try:
        factor = np.asarray(np.linalg.cholesky(gram, upper=True), dtype=float)
        if (factor.diagonal() ** 2 > floor).all():
            return triangular_inverse(factor), resolved
    except np.linalg.LinAlgError:
        pass
    factor = np.zeros_like(gram)
    for j in range(len(gram)):
        if j == (start := j - j % PANEL_COLUMNS):  # one product takes out all the earlier panels
            checkpoint()
            panel = slice(start, start + PANEL_COLUMNS)
            left = gram[panel] - factor[:start, panel].T @ factor[:start]
        remainder = left[j - start, j:] - factor[start:j, j] @ factor[start:j, j:]
        resolved[j] = remainder[0] > floor[j]
        if resolved[j]:
            factor[j, j:] = remainder / np.sqrt(remainder[0])
        else:
            factor[j, j] = np.sqrt(gram[j, j])
    return triangular_inverse(factor), resolved


def triangular_inverse(upper: Array) -> Array:
    """By halves: NumPy's general inverse does eight times the work on a triangle."""
    if len(upper) <= 48:
        return np.linalg.inv(upper).astype(float, copy=False)
    half = len(upper) // 2
    inverse = np.zeros_like(upper)
    inverse[:half, :half] = triangular_inverse(upper[:half, :half])
    inverse[half:, half:] = triangular_inverse(upper[half:, half:])
    inverse[:half, half:] = -(inverse[:half, :half] @ upper[:half, half:]) @ inverse[half:, half:]
    return inverse
