"""Words that the checks share."""

import math

import numpy as np

from regress import wording
from regress.core.blocks import Array, Positions
from regress.design.spec import Spec
from regress.diagnosis.check import Plain
from regress.diagnosis.finding import Statement
from regress.diagnosis.search.causes import Causes
from regress.diagnosis.search.subject import Covariate
from regress.inference.fit import Fit

NO_RESIDUALS = Plain(
    "unknown",
    Statement(
        "No residuals to judge",
        "Once the other findings are allowed for, the fit is exact, so no residuals are left to judge.",
    ),
)


def name(covariate: Covariate) -> str:
    return covariate.label if covariate.expression is None else wording.quoted(covariate.label)


def rows(fit: Fit, positions: Positions, most: int = 4) -> str:
    """ "row 7" or "rows `minister` and `conductor`"."""
    if fit.spec.weight_type == "frequency":  # name each row once
        positions = positions[~fit.design.index[positions].duplicated()]
    most += len(positions) == most + 1  # one more name is as short as "1 more"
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


def slopes(fit: Fit) -> Positions:
    """The coefficients that the user's question is about."""
    return fit.question.positions


def coefficient(fit: Fit, position: int) -> str:
    return wording.quoted(fit.design.names[position])


def most_changed(ratios: Array) -> int:
    """The ratio farthest from 1, either way."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return int(np.argmax(np.nan_to_num(np.abs(np.log(ratios)), posinf=0)))


def would_change(fit: Fit, spec: Spec) -> str:
    """What other errors do to the standard errors, computed as the remedy's preview computes them."""
    question, other = fit.question, fit.uncertainty_under(spec)

    def most(loadings: Array) -> int:
        before, after = fit.uncertainty.std_errors(loadings), other.std_errors(loadings)
        return math.ceil(100 * (np.abs(after - before) / np.where(before > 0, before, np.inf)).max())

    asked = most(question.loadings)
    if question.focus:
        return f"would change the standard error of {wording.quoted(question.focus)} by up to {asked}%"
    if fit.design.formula.intercept and (first := most(fit.parameters.basis[:1])) > asked:
        return f"would change the intercept's standard error by {first}%, others by up to {asked}%"
    return f"would change the standard errors by up to {asked}%"


def nothing_seen(seen: str, causes: Causes | None = None, variables: tuple[str, ...] = ()) -> Plain:
    """With `causes`, it explains why the plots, which take no cause out, may seem to disagree."""
    title = "Nothing seen"
    if causes and (causes.terms or causes.spreads or len(causes.outliers)):
        title = "Nothing further seen"
        seen += " This allows for the other findings; the plots do not."
    return Plain("clear", Statement(title, seen, variables=variables))


def too_few(df: int, what: str) -> Plain:
    freedom = wording.count(df, "residual degree of freedom", "residual degrees of freedom")
    seen = f"Nothing stands out, but with {freedom} only a gross fault in {what} could."
    return Plain("unknown", Statement("Too few rows to tell", seen))
