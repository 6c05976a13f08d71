"""What a reader must know of a fit's absorbed effects."""

from collections.abc import Iterator

import numpy as np

from regress import wording
from regress.core.blocks import Array
from regress.inference.model import Model
from regress.wording import count, listed, quoted


def absorbed_notes(fit: Model) -> Iterator[str]:
    names, absorbed = fit.design.formula.absorbed, fit.estimates.absorbed
    if absorbed is None:
        return
    sizes = (
        f"{quoted(name)} ({count(size, 'level')})" for name, size in zip(names, absorbed.sizes, strict=True)
    )
    yield (
        f"The effects of {listed(sizes)} are absorbed, and take {absorbed.rank:,} df. The coefficients "
        "come from differences within their levels."
    )
    if singletons := absorbed.singletons():
        yield (
            f"{count(singletons, 'row')} {'is a singleton' if singletons == 1 else 'are singletons'}: alone "
            "in a level, and so fitted exactly. Singletons count as rows, but move no coefficient."
        )
    if len(names) == 2 and (sets := sum(absorbed.sizes) - absorbed.rank) > 1:
        yield (
            f"The levels of {wording.names(names)} fall into {sets:,} sets that no row connects. Effects "
            "can be compared only within a set."
        )
    if not absorbed.exact:
        yield (
            "With this many levels, the effects' part of the leverage is approximate, and so are "
            "standardized residuals, Cook's distances, and HC2 and HC3 errors."
            + " The effects may be charged a few df too many."
            * (len(names) > 2)
        )


def absorbed_reason(fit: Model, column: int, partners: list[str]) -> str:
    """Why a column gets no estimate. `partners` name the other columns in its dependency."""
    design, name = fit.design, quoted(fit.design.names[column])
    effects = f"the effects of {wording.names(design.formula.absorbed)}"
    if partners:
        return f"{name} is a combination of {wording.names(partners)} and {effects}"
    values = _column(fit, column)
    if not values.any():
        return f"{name} is zero in every row in use"
    for category in design.formula.absorbed:
        codes = design.groups(category)
        last = np.empty(codes.max() + 1)
        last[codes] = values
        if np.abs(values - last[codes]).max() <= 1e-6 * np.ptp(values):
            return f"{name} does not vary within {quoted(category)}, whose effects absorb it"
    return f"{name} is absorbed by {effects} together"


def _column(fit: Model, column: int) -> Array:
    """One of the user's own columns, without building the others."""
    design, layout = fit.design, fit.design.layout
    values = np.ones(design.n)
    for index, piece in layout.columns[column]:
        variable, out = layout.variables[index], np.empty((1, design.n))
        variable.write(design.values[index], (piece,), out)
        values *= design.values[index] ** piece if variable.scalable else out[0]
    return values
