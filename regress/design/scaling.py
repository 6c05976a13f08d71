"""From working columns to the user's own: raw, centred, z-score or unit-length.

Scaling never refits. The working columns are W = X·M for a small triangular M, so β = M·γ.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regress.core.blocks import Array
from regress.design.layout import Layout, Piece
from regress.design.spec import Scaling


class ScalingWords(NamedTuple):
    name: str
    meaning: str


SCALING_WORDS = {
    "none": ScalingWords("Raw", "The covariates keep their own units."),
    "center": ScalingWords("Centred", "Each numeric covariate has its mean subtracted."),
    "zscore": ScalingWords(
        "Z-score", "Each numeric covariate is centred and divided by its SD (with n − 1)."
    ),
    "unit": ScalingWords(
        "Unit length", "Each numeric covariate is centred and divided by the root of Σ(x − x̄)²."
    ),
}


@dataclass(frozen=True)
class Scale:
    """A covariate enters the model as (value − shift) / divisor."""

    label: str
    shift: float
    divisor: float
    working_mean: float  # the mean of its working piece, which `shift` holds too few digits to give


# The mean of a working piece, and the mean and SD of the covariate itself.
Moments = Callable[[Piece], tuple[float, float, float]]


def unshiftable(layout: Layout) -> dict[int, int]:
    """Each number whose centring would change the model, with a column that is to blame."""
    blamed: dict[int, int] = {}
    for position, column in enumerate(layout.columns):
        for index, power in column:
            if layout.variables[index].scalable and index not in blamed:
                rest = frozenset(column) - {(index, power)}
                if layout.sum_for(rest | {(index, power - 1)} if power > 1 else rest) is None:
                    blamed[index] = position
    return blamed


def scales(layout: Layout, scaling: Scaling, n: int, moments: Moments) -> dict[Piece, Scale]:
    """By covariate: a number's first power, or each of its powers where they are covariates of their own."""
    found: dict[Piece, Scale] = {}
    for part in (part for term in layout.terms for part in term.parts):
        variable = layout.variables[part.variable]
        piece = (part.variable, part.pieces[0])
        if scaling != "none" and variable.scalable and piece not in found:
            working_mean, mean, sd = moments(piece)
            divisor = {"center": 1.0, "zscore": sd, "unit": sd * math.sqrt(n - 1)}[scaling]
            found[piece] = Scale(layout.piece_name(part, piece[1]), mean, divisor or 1.0, working_mean)
    return found


def user_map(layout: Layout, scaled: Mapping[Piece, Scale]) -> Array:
    """M: column j holds working column j as a combination of the user's columns."""
    mapping = np.zeros((layout.width, layout.width))
    for position, column in enumerate(layout.columns):
        products: list[tuple[tuple[Piece, ...], float]] = [((), 1.0)]
        for piece in column:
            products = [
                (pieces + lower, amount * share)
                for lower, share in _expand(layout, piece, scaled)
                for pieces, amount in products
            ]
        for pieces, amount in products:
            targets = layout.sum_for(frozenset(pieces))
            assert targets is not None, "only shiftable numbers are centred"
            for target, sign in targets:
                mapping[target, position] += sign * amount
    return mapping


def _expand(
    layout: Layout, piece: Piece, scaled: Mapping[Piece, Scale]
) -> Iterator[tuple[tuple[Piece, ...], float]]:
    """A working piece in terms of the user's pieces; the constant has none."""
    index, power = piece
    variable = layout.variables[index]
    if not variable.scalable:
        yield (piece,), 1.0
        return
    scale = scaled.get((index, 1))
    for lower in range(power + 1):
        ways = math.comb(power, lower)
        if scale is None:
            amount = ways * (-variable.centre) ** (power - lower)
        elif not variable.separate_powers:
            amount = ways * scale.working_mean ** (power - lower) * scale.divisor**lower
        elif lower:
            amount = ways * (-variable.centre) ** (power - lower) * scaled[index, lower].divisor
        else:  # every scaled power has mean zero, so the constant is the working piece's mean
            amount = scaled[piece].working_mean
        if amount:
            yield ((index, lower),) if lower else (), amount
