"""Words that the checks share."""

from typing import TYPE_CHECKING

import numpy as np

from regress import wording
from regress.core.blocks import Array, Positions
from regress.diagnosis.finding import Check, Finding, Plot
from regress.diagnosis.search.causes import Causes
from regress.diagnosis.search.subject import Covariate

if TYPE_CHECKING:
    from regress.inference.fit import Fit

NOTHING_SEEN = "Nothing seen"


def name(covariate: Covariate) -> str:
    return covariate.label if covariate.expression is None else wording.quoted(covariate.label)


def rows(fit: "Fit", positions: Positions, most: int = 4) -> str:
    """ "row 7" or "rows `minister` and `conductor`"."""
    most += len(positions) == most + 1  # a name takes no more room than "1 more"
    if fit.spec.label is None:
        return wording.rows(
            fit.design.index[np.sort(positions) if len(positions) <= most else positions], most
        )
    shown = map(wording.quoted, fit.design.row_names(positions[:most]))
    return f"{'row' if len(positions) == 1 else 'rows'} {wording.listed(shown, most, len(positions))}"


def capital(text: str) -> str:
    return text[0].upper() + text[1:]


def share(fraction: float, decimals: int = 0) -> str:
    return f"{100 * fraction:.{decimals}f}%"


def times(ratio: float) -> str:
    return f"{wording.number(ratio, 2)} times"


def of_shown(ratio: float) -> str:
    """How a true standard error compares with the one in the table."""
    return f"{times(ratio) if ratio >= 1 else 'only ' + share(ratio) + ' of'} what is shown"


def slopes(fit: "Fit") -> Positions:
    """The estimated coefficients, less an intercept that has company: its value hangs on where zero is."""
    kept = np.flatnonzero(fit.parameters.kept)
    return kept[1:] if fit.design.formula.intercept and len(kept) > 1 else kept


def coefficient(fit: "Fit", position: int) -> str:
    return wording.quoted(fit.design.names[position])


def most_changed(ratios: Array) -> int:
    """The ratio farthest from 1, either way."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return int(np.argmax(np.nan_to_num(np.abs(np.log(ratios)), posinf=0)))


def nothing_seen(
    check: Check, seen: str, causes: Causes, plot: Plot, variables: tuple[str, ...] = ()
) -> Finding:
    """Says so where the plots, which take nothing out, may seem to disagree."""
    if causes.bends or causes.spreads or len(causes.strays):
        seen += " This allows for the other findings; the plots do not."
    return Finding(check, "clear", NOTHING_SEEN, seen, variables=variables, plot=plot)


def too_few(check: Check, df: int, what: str, plot: Plot) -> Finding:
    freedom = wording.count(df, "residual degree of freedom", "residual degrees of freedom")
    seen = f"Nothing stands out, but with {freedom} only a gross fault in {what} could."
    return Finding(check, "unknown", "Too few rows to tell", seen, plot=plot)


def no_residuals(check: Check, plot: Plot) -> Finding:
    seen = "Once the other findings are allowed for, the fit is exact, so no residuals are left to judge."
    return Finding(check, "unknown", "No residuals to judge", seen, plot=plot)
