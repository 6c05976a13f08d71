"""Sums and matrix products beyond double precision, from doubles alone.

`np.longdouble` is only a double on Windows and Apple silicon. Instead each matrix is cut into slices so
short that BLAS multiplies them without rounding (Ozaki, Ogita, Oishi and Rump, 2012).
"""

import math

import numpy as np

from regress.core.blocks import Array

EPSILON = float(np.finfo(float).eps)
GAIN_PER_SLICE = 2.0**20
MOST_SLICES = 2


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """a + b as its rounded value and the exact rounding error (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def slices_for(cancellation: float, goal: float) -> int:
    """How many exact slices keep a product that cancels by this factor within a relative error of `goal`."""
    excess = cancellation * EPSILON / goal
    return 0 if excess <= 1 else 1 if excess <= GAIN_PER_SLICE else MOST_SLICES


def product(a: Array, b: Array, slices: int) -> Array:
    """a @ b, rounded once. With no slices it is the ordinary product."""
    if slices == 0:
        return a @ b
    high, low = product_parts(a, b, slices)
    return np.add(high, low, out=high)


def product_parts(a: Array, b: Array, slices: int = MOST_SLICES) -> tuple[Array, Array]:
    """Two matrices whose sum is a @ b, with about 20 more correct bits for each of 1 or 2 slices."""
    bits = (53 - math.ceil(math.log2(max(len(b), 2)))) // 2
    # Each row of b is cut at its own size and a's column at the inverse, so any units share one grid.
    b_size = _power_above(np.maximum(b.max(axis=1), -b.min(axis=1)))
    largest = _power_above(np.abs(a * b_size).max(axis=1))[:, None]
    # The floor keeps the inverse of a row of zeros from overflowing.
    a_size = largest / np.maximum(b_size, largest * 2.0**-900)
    a_head, a_rest = _cut(a, a_size, bits)
    b_head, b_rest = _cut(b, b_size[:, None], bits)
    if slices == 1:
        low = a_head @ b_rest
        low += a_rest @ b
        return a_head @ b_head, low
    a_middle, a_tail = _cut(a_rest, a_size, 2 * bits)
    b_middle, b_tail = _cut(b_rest, b_size[:, None], 2 * bits)
    high, low = two_sum(a_head @ b_head, a_head @ b_middle + a_middle @ b_head)
    return high, low + (a_head @ b_tail + a_middle @ b_rest + a_tail @ b)


def _power_above(magnitudes: Array) -> Array:
    # A row of zeros gets a tiny power, so that it does not set the grid of the others.
    return np.ldexp(1.0, np.frexp(np.maximum(magnitudes, 1e-150))[1])


def _cut(values: Array, size: Array | float, bits: int) -> tuple[Array, Array]:
    """The nearest multiples of size / 2^bits, and what is left."""
    shift = size * (1.5 * 2.0 ** (52 - bits))
    head = values + shift
    head -= shift
    return head, values - head
