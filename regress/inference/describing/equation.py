"""The fitted equation, written out with the user's column names."""

import math
from collections.abc import Callable

import numpy as np

from regress.design.bases import Basis
from regress.design.layout import Part
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.wording import count, number, quoted


def equation(
    fit: Model, most: int | None = None, digits: int = 4, name: Callable[[str], str] = quoted
) -> str:
    """ "fitted `y` = 1.2 + 3.4 × `x`", with any scaling spelt out. `name=str` gives names without backticks.

    A level such as `type[prof]` is 1 in its rows and 0 elsewhere. Past `most` terms the rest are counted.
    """
    layout, estimates = fit.design.layout, fit.parameters.estimates
    kept = np.flatnonzero(fit.parameters.kept)
    summands, unbounded = [], fit.estimates.unbounded(fit.parameters.basis)
    for column in kept[:most].tolist():
        factors = [_factor(fit, part, piece, digits, name) for part, piece in layout.column_parts[column]]
        size = number(math.inf if unbounded[column] else abs(estimates[column]), digits)
        summands.append(f"{'−' if estimates[column] < 0 else '+'} {' × '.join([size, *factors])}")
    if hidden := len(kept) - len(summands):
        summands.append(f"+ … ({count(hidden, 'more term')})")
    summands += [f"+ the effect of {name(category)}" for category in layout.formula.absorbed]
    right, left = " ".join(summands), name(fit.design.response_label)
    if isinstance(fit.estimates, Generalized):
        left = f"{fit.estimates.words.linear} of {left}"
    return f"fitted {left} = {'−' if right[0] == '−' else ''}{right[2:]}"


def offset_digits(variable: Basis) -> int:
    """How many leading digits all its values share, as years and timestamps do."""
    return int(math.log10(variable.magnification))


def _factor(fit: Model, part: Part, piece: int, digits: int, name: Callable[[str], str]) -> str:
    layout = fit.design.layout
    scale = fit.parameters.scales.get((part.variable, part.pieces[0]))
    if scale is None:
        return name(layout.piece_name(part, piece))
    shift = number(abs(scale.shift), digits + offset_digits(layout.variables[part.variable]))
    text = f"({name(scale.label)} {'+' if scale.shift < 0 else '−'} {shift})"
    if fit.spec.scaling != "center":
        text += f"/{number(scale.divisor, digits)}"
    if part.factor.raw and piece > 1:
        return f"{text}^{piece}" if fit.spec.scaling == "center" else f"({text})^{piece}"
    return text
