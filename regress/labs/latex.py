"""Current numbers, as they stand in a formula."""

import numpy as np
from numpy.typing import ArrayLike

from regress import wording
from regress.core.blocks import Array


def num(value: float | Array, digits: int | None = 3) -> str:
    """Without `digits`, as it would be typed."""
    text = f"{value:,.9g}" if digits is None else wording.number(float(value), digits)
    mantissa, _, exponent = text.partition("e")
    if mantissa == wording.UNDEFINED:
        return r"\text{undefined}"
    mantissa = mantissa.replace(",", "{,}").replace("∞", r"\infty")
    return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}" if exponent else mantissa


def plus(value: float, digits: int = 3) -> str:
    return ("- " if value < 0 else "+ ") + num(abs(value), digits)


def share(value: float) -> str:
    return rf"{100 * value:.1f}\%"


def matrix(values: Array, digits: int | None = 3) -> str:
    """A vector stands as a column."""
    rows = (" & ".join(num(value, digits) for value in row) for row in values.reshape(len(values), -1))
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def cleaned(values: ArrayLike, scale: ArrayLike) -> Array:
    """Zero where a value is only the rounding error of numbers of that scale."""
    return np.where(np.abs(values) < 1e-10 * np.abs(scale), 0.0, values)
