"""Stray rows that one column picks out are no accidents but a kind of row, which gets a level of its own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from regress.core.blocks import Array, Positions
from regress.design.factors import Factor
from regress.design.levels import factorized, is_category
from regress.design.notation import write
from regress.design.syntax import Call, Chain, Name, Node, Number, Text
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.offers import offer
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.wording import quoted

FEWEST_ROWS = 3
OVERLAP = 0.6  # of the stray rows and those that a trait picks, the share that are both
BY_CHANCE = 0.01  # that any trait would pick them out so well
MOST_TRIED, MOST_CATEGORIES = 3, 50

Mask = NDArray[np.bool_]


class Trait(NamedTuple):
    condition: Node
    rows: Mask
    rivals: int  # how many such traits its column offers


def own_levels(fit: Fit, rows: Positions) -> Iterator[Remedy]:
    # Frequency weights repeat a row, and its copies would always share a trait.
    if len(rows) < FEWEST_ROWS or fit.spec.weight_type == "frequency":
        return
    stray = np.isin(np.arange(fit.design.n), rows)
    traits = list(_traits(fit, stray))
    overlaps = [(trait.rows & stray).sum() / (trait.rows | stray).sum() for trait in traits]
    for place in np.argsort(-np.array(overlaps), kind="stable")[:MOST_TRIED]:
        trait = traits[place]
        if overlaps[place] >= OVERLAP and len(traits) * trait.rivals * _chance(trait.rows, stray) < BY_CHANCE:
            formula, condition = fit.design.formula, quoted(write(trait.condition))
            model = replace(formula, terms=(*formula.terms, (Factor(Call("I", (trait.condition,))),)))
            reason = (
                f"{'All' if trait.rows[rows].all() else 'Most'} of these rows have {condition}, so they may "
                "be another kind of row, and no mistakes. With a level of their own they stop pulling the "
                "slopes. Use it only if the split means something."
            )
            label = f"Give the rows with {condition} a level of their own"
            yield replace(offer(fit, "term", label, reason, model=model), tuned=1)


def _traits(fit: Fit, stray: Mask) -> Iterator[Trait]:
    """A range of a covariate, or a level of any category."""
    design = fit.design
    for variable, values in design.measurements:
        if variable.label in design.table and design.table[variable.label].dtype.kind in "fiu":
            yield from _range(Name(variable.label), values, stray)
    others = (name for name in design.table if isinstance(name, str))
    others = (name for name in others if name not in design.formula.response_columns)
    for name in [name for name in others if is_category(design.table[name])][:MOST_CATEGORIES]:
        try:
            codes, levels = factorized(design.column(name))
        except RegressError:  # its cells are lists
            continue
        if codes.min() >= 0 and isinstance(levels[code := int(np.bincount(codes[stray]).argmax())], str):
            yield Trait(Chain(Name(name), (("==", Text(levels[code])),)), codes == code, len(levels))


def _range(name: Name, values: Array, stray: Mask) -> Iterator[Trait]:
    """The one that holds the stray rows, cut half way to the nearest others."""
    low, high = values[stray].min(), values[stray].max()
    below, above = values[values < low], values[values > high]
    cuts = [Chain(name, ((">", _between(below.max(), low)),))] if len(below) else []
    cuts += [Chain(name, (("<", _between(high, above.min())),))] if len(above) else []
    inside = (low <= values) & (values <= high)
    if len(cuts) == 2 and inside.sum() == stray.sum():  # a looser band in the middle is a curve
        yield Trait(Chain(cuts[0], (("&", cuts[1]),)), inside, len(values))
    elif len(cuts) == 1:
        yield Trait(cuts[0], inside, 2)


def _between(low: float, high: float) -> Number:
    """The roundest number near the middle."""
    middle = (low + high) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return Number(next(each for each in rounded if abs(each - middle) <= (high - low) / 4))


def _chance(picked: Mask, stray: Mask) -> float:
    """A bound on that of a random pick of this size holding so many stray rows."""
    hits = (picked & stray).sum()
    sizes = np.array([picked.sum(), stray.sum(), len(stray)])
    ways = special.gammaln(sizes + 1) - special.gammaln(sizes - hits + 1) - special.gammaln(hits + 1)
    return float(np.exp(min(ways[0] + ways[1] - ways[2], 0)))
