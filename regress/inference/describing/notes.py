"""What was decided for the user in fitting a model, in sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress import wording
from regress.design.factors import Factor
from regress.design.layout import typed_powers
from regress.inference.describing import separation
from regress.inference.describing.absorbed import absorbed_notes, absorbed_reason
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.wording import count, number, quoted

MOST_NOTES_OF_A_KIND = 8
SELECTION_WARNINGS = {
    "search": "A model that was chosen by searching the same data has p-values that are too small and "
    "intervals that are too narrow. Confirm it on new data.",
    "remedy": "A remedy changed this model to suit the same data. P-values and intervals take no account of "
    "that, so those of any terms that it added are too small and too narrow.",
}


def notes(fit: Model) -> list[str]:
    return [
        *_rows(fit),
        *fit.design.notes,
        *absorbed_notes(fit),
        *_aliased(fit),
        *_separation(fit),
        *_degenerate(fit),
        *scaling_notes(fit),
        *_errors(fit),
        *([SELECTION_WARNINGS[fit.spec.chosen_by]] if fit.spec.chosen_by else []),
    ]


def _rows(fit: Model) -> Iterator[str]:
    if filtered := len(fit.design.unfiltered) - len(fit.design.frame):
        yield f"The filters leave out {count(filtered, 'row')}."
    for group in fit.design.left_out:
        verb, total = "is" if len(group.rows) == 1 else "are", f" ({len(group.rows):,} in all)"
        yield f"{_opening(group.rows)} {verb} left out{total if len(group.rows) > 8 else ''}: {group.reason}."


def _aliased(fit: Model) -> Iterator[str]:
    layout, parameters = fit.design.layout, fit.parameters
    aliased = np.flatnonzero(~parameters.kept)
    for column, combination in zip(aliased[:MOST_NOTES_OF_A_KIND], parameters.null_space.T, strict=False):
        name = quoted(layout.names[column])
        variables = [layout.variables[index] for index, _ in layout.columns[column]]
        partners = [j for j in np.flatnonzero(combination) if j != column]
        others = [j for j in partners if layout.columns[j]]
        if constant := next((variable for variable in variables if variable.constant), None):
            reason = f"{quoted(constant.label)} has one value only"
        elif layout.formula.absorbed:
            reason = absorbed_reason(fit, column, [layout.names[j] for j in partners])
        elif not partners:
            reason = f"{name} is zero in every row in use"
        elif not others:
            reason = f"{name} has one value only"
        elif others != partners and np.allclose(combination[others], 1) and np.isclose(combination[0], -1):
            reason = f"{wording.names(layout.names[j] for j in [*others, column])} add up to the intercept"
        else:
            sum_of = " ".join(
                _summand(-combination[j], layout.names[j] if layout.columns[j] else None) for j in partners
            )
            reason = f"{name} is a combination of {wording.names(layout.names[j] for j in others)}"
            reason += f" (it equals {sum_of.removeprefix('+ ')})" if len(partners) <= 6 else ""
        yield f"{reason}, so {'it' if reason.startswith(name + ' ') else name} gets no estimate."
    if len(rest := aliased[MOST_NOTES_OF_A_KIND:]):
        more = wording.names(layout.names[j] for j in rest)
        yield f"Also combinations of earlier columns, with no estimate: {more}."


def _summand(amount: float, name: str | None) -> str:
    size = f"{abs(amount):.6g}"
    text = size if name is None else quoted(name) if size == "1" else f"{size} × {quoted(name)}"
    return f"{'+' if amount > 0 else '−'} {text}"


def _separation(fit: Model) -> Iterator[str]:
    if isinstance(fit.estimates, Generalized) and fit.estimates.separated.any():
        yield (
            f"{separation.cause(fit, fit.estimates)[0]} {separation.consequence(fit)} Firth's fit gives "
            "finite estimates."
        )


def _degenerate(fit: Model) -> Iterator[str]:
    design, estimates = fit.design, fit.estimates
    if not (design.formula.has_constant or isinstance(estimates, Generalized)):
        yield (
            "The model has no intercept, so R² is uncentred: it is measured from zero, and cannot be "
            "compared with that of a model with an intercept. The usual VIF does not apply; the values "
            "shown are uncentred."
        )
    if estimates.exact:
        yield "The fit is exact: every residual is zero. There are no p-values, and no residuals to diagnose."
        return
    if estimates.df_residual == 1:
        yield "With one residual degree of freedom, studentized residuals and DFFITS are undefined."
    alone = np.flatnonzero(_decisive(fit))
    undefined = "exactly, so its standardized residual and Cook's distance are undefined"
    if len(alone) > MOST_NOTES_OF_A_KIND:
        yield f"{_opening(design.index[alone])} have leverage 1. The model fits each {undefined}."
        return
    for position in alone.tolist():
        cause = "it alone decides a coefficient"
        for variable, codes in design.categories:
            if np.count_nonzero(codes == codes[position]) == 1:
                level = quoted(variable.levels[codes[position]])
                cause = f"it is the only {level} row in {quoted(variable.label)}"
        yield f"{_opening(design.index[[position]])} has leverage 1: {cause}. The model fits it {undefined}."


def _decisive(fit: Model) -> NDArray[np.bool_]:
    """The rows of leverage 1, less those that absorbed effects fit alone, which bear on no coefficient."""
    absorbed = fit.estimates.absorbed
    if isinstance(fit.estimates, Generalized):
        return (fit.estimates.leverage == 1) & ~fit.estimates.separated
    return (fit.estimates.leverage == 1) & (absorbed is None or absorbed.leverage < 1)


def _opening(rows: pd.Index) -> str:
    return "R" + wording.rows(rows)[1:]


def scaling_notes(fit: Model) -> Iterator[str]:
    if scales := fit.parameters.scales:
        how = {
            "center": "centred",
            "zscore": "centred and divided by the SD (n − 1)",
            "unit": "centred and scaled to unit length",
        }[fit.spec.scaling]
        means = wording.listed([f"{quoted(scale.label)} {number(scale.shift)}" for scale in scales.values()])
        layout = fit.design.layout
        when = ", before products and raw polynomials" * layout.has_products
        yield f"Numeric covariates are {how}{when} (means: {means}). The response is unchanged."
        for power, (base, degree) in list(typed_powers(layout.formula).items())[-1:]:
            instead = Factor(base.expression, "poly", degree, raw=True)
            yield (
                f"{quoted(power.text)} is centred after the power is taken, so its overlap with "
                f"{quoted(base.label)} is unchanged. To centre first, write {quoted(instead.text)}."
            )


def _carried(fit: Model) -> Iterator[str]:
    errors, by_outcome = fit.uncertainty, dict[str, list[tuple[str, str]]]()
    for position, carried in errors.carried(fit.parameters.basis).items():
        if fit.coefficients["std_error"].iloc[position] > 0:
            named = fit.design.names[position], carried.reason
            by_outcome.setdefault(carried.outcome(errors.permutes), []).append(named)
    for outcome, ((name, reason), *others) in by_outcome.items():
        likewise = f" So it is with {wording.names((other for other, _ in others), 3)}." if others else ""
        yield f"{quoted(name)} {reason}. {outcome}{likewise}"


def _errors(fit: Model) -> Iterator[str]:
    uncertainty = fit.uncertainty
    yield from uncertainty.notes()
    if not uncertainty.robust or fit.estimates.exact:
        return
    yield from _carried(fit)
    if len(blind := fit.coefficients.index[fit.coefficients["std_error"] == 0]):
        cause = "cancel within each cluster" if uncertainty.clusters else "are zero"
        yield (
            f"These errors say nothing of {wording.names(blind)}: the residuals that bear on "
            f"{'it' if len(blind) == 1 else 'them'} {cause}. There is no test and no interval."
        )
    if np.isnan(fit.statistics.f) and fit.statistics.df_model and not separation.unbounded_names(fit):
        yield "These errors have too little information for an F test of all the coefficients together."
    if _decisive(fit).any():
        yield "A row of leverage 1 shows nothing of its own variance, so " + (
            "it is given the pooled variance."
            if uncertainty.corrects_leverage
            else "the errors of coefficients that rest on it are too small."
        )
