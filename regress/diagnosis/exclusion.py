"""What leaving some rows out does to each coefficient."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress.inference.fit import Fit
from regress.wording import number, quoted


@dataclass(frozen=True)
class Exclusion:
    table: pd.DataFrame  # by coefficient: before, after, shift (in standard errors), p_before, p_after
    largest_move: str  # a clause, or "" where no coefficient can be compared
    notes: list[str]


def exclusion(before: Fit, after: Fit) -> Exclusion:
    """Two fits of one model, the second on fewer rows."""
    first = before.coefficients
    notes = _new_references(before, after)
    second = after.coefficients.reindex(first.index)
    shift = (second["estimate"] - first["estimate"]) / first["std_error"].where(first["std_error"] > 0)
    if notes:  # measured from a new reference level, a coefficient moves for that reason alone
        shift[:] = np.nan
    table = pd.DataFrame(
        {
            "before": first["estimate"],
            "after": second["estimate"],
            "shift": shift,
            "p_before": first["p_value"],
            "p_after": second["p_value"],
        }
    )
    if before.spec.scaling != "none":
        notes.append("The covariates are scaled on the rows in use, so a change includes that of the scale.")
    return Exclusion(table, _largest_move(table, before.design.formula.intercept), notes)


def _largest_move(table: pd.DataFrame, intercept: bool) -> str:
    slopes = table.iloc[1:] if intercept and len(table) > 1 else table
    sizes = slopes["shift"].abs().to_numpy()
    if np.isnan(sizes).all():
        return ""
    row = slopes.iloc[int(np.nanargmax(sizes))]
    return (
        f"{quoted(row.name)} moves most, from {number(row['before'])} to {number(row['after'])} "
        f"({number(abs(row['shift']), 2)} standard errors)"
    )


def _new_references(before: Fit, after: Fit) -> list[str]:
    earlier, later = (
        {v.label: v.levels[v.reference] for v in fit.design.layout.variables if v.levels}
        for fit in (before, after)
    )
    return [
        f"No row of {quoted(level)} is left, so {quoted(name)} is now measured from {quoted(later[name])}: "
        "the two sets of coefficients answer different questions. "
        "Choose another reference level to compare them."
        for name, level in earlier.items()
        if later.get(name, level) != level
    ]
