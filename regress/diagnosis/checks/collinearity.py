"""Collinearity: can the covariates' effects be told apart?"""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from regress import wording
from regress.core.blocks import Array
from regress.core.collinearity import generalized_vif
from regress.core.factorization import triangular_inverse
from regress.design.layout import TermColumns
from regress.diagnosis.checks import phrases
from regress.diagnosis.dependencies import dependencies
from regress.diagnosis.finding import Finding
from regress.diagnosis.remedies.overlap import for_aliased, for_dependency, for_products
from regress.diagnosis.search import alarms
from regress.wording import number, quoted

if TYPE_CHECKING:
    from regress.inference.fit import Fit

HIGH_VIF = 8.0  # times what unrelated covariates reach on average
USUAL_VIF = 10.0  # the textbooks' cut-off
VISIBLE_VIF = 5.0  # from about here, the Model page and the Collinearity tab remark on an overlap
# A term's VIF divides the rows that inform it. With fewer than this left, its coefficient is vague.
FEWEST_EFFECTIVE_ROWS = 30


def collinearity(fit: "Fit") -> Finding:
    found = [_aliased(fit), _near(fit)]
    return min((finding for finding in found if finding), key=lambda finding: finding.level != "matters")


def _aliased(fit: "Fit") -> Finding | None:
    layout, parameters = fit.design.layout, fit.parameters
    if not len(aliased := np.flatnonzero(~parameters.kept)):
        return None
    partners = [
        layout.names[j]
        for j in np.flatnonzero(parameters.null_space.any(axis=1) & parameters.kept)
        if layout.columns[j]
    ]
    one, names = len(aliased) == 1, wording.names((layout.names[j] for j in aliased), 4)
    lost = wording.count(len(aliased), "coefficient gets", "coefficients get")
    if partners:
        kind = "is an exact combination" if one else "are exact combinations"
        seen = f"{names} {kind} of {wording.names(partners, 4)}."
        consequence = (
            f"{lost} no estimate, and the others take over the effect. Fitted values are unaffected."
        )
    else:
        seen = f"{names} {'does' if one else 'do'} not vary among the rows in use."
        consequence = f"{lost} no estimate. Nothing else is affected."
    return Finding(
        "collinearity",
        "matters" if partners else "minor",
        f"{names if one else wording.count(len(aliased), 'coefficient')} cannot be estimated",
        seen,
        consequence,
        tuple(layout.names[j] for j in aliased),
        plot="collinearity",
        find_remedies=partial(for_aliased, fit),
    )


def _near(fit: "Fit") -> Finding:
    terms, high = _estimated_terms(fit), _high_vif(fit)
    plain = _plain_terms(terms)
    inflation = _inflation(fit, plain)
    if inflation.max(initial=1) >= high:
        return _dependency(fit, plain[int(np.argmax(inflation))], float(inflation.max()))
    if len(plain) < len(terms):
        inflation = _inflation(fit, terms)
        if inflation.max() >= high:
            label = terms[int(np.argmax(inflation))].label
            return Finding(
                "collinearity",
                "minor",
                "Powers or products overlap with their parts",
                f"{quoted(label)} has a VIF of {number(inflation.max(), 3)}, but only because some terms are "
                "built from others.",
                "That is harmless: fitted values and the tests of the highest terms are unaffected. The "
                "lower terms describe the point where the covariates are 0.",
                (label,),
                plot="collinearity",
                find_remedies=partial(for_products, fit),
            )
    seen = "There are no two covariates to overlap."
    if len(inflation) > 1:
        largest = number(inflation.max(), 2)
        seen = f"No covariate is nearly a combination of the others. The largest VIF is {largest}."
        if inflation.max() >= USUAL_VIF:
            seen = f"The largest VIF is {largest}, but with so few rows unrelated covariates can reach that."
            return Finding("collinearity", "unknown", "Too few rows to tell", seen, plot="collinearity")
        if inflation.max() >= VISIBLE_VIF:
            label = quoted(terms[int(np.argmax(inflation))].label)
            seen = f"{label} overlaps with the others (VIF {largest}), but too little to count as a fault."
            return Finding("collinearity", "clear", "Some overlap", seen, plot="collinearity")
    return Finding("collinearity", "clear", phrases.NOTHING_SEEN, seen, plot="collinearity")


def _high_vif(fit: "Fit") -> float:
    """With few rows for each coefficient, even unrelated covariates explain much of each other."""
    others, df = max(fit.solution.rank - 2, 1), fit.solution.df_residual + 1
    by_chance = 1 / special.betaincinv(df / 2, others / 2, alarms.COLLINEARITY / (others + 1))
    return float(max(HIGH_VIF * (df + others) / df, by_chance))


def _dependency(fit: "Fit", term: TermColumns, vif: float) -> Finding:
    report = dependencies(fit)
    near = [dependency for dependency in report.near if term.label in dependency.terms]
    members = near[0].terms if near else (term.label,)
    vague = fit.design.n / vif < FEWEST_EFFECTIVE_ROWS
    if len(members) == 1:
        title = f"{quoted(term.label)} is nearly a combination of the other covariates"
    else:
        verb = "carry nearly the same information" if len(members) == 2 else "nearly determine each other"
        title = f"{wording.names(members, 4 + (len(members) == 5))} {verb}"
    explained = "over 99.9%" if vif > 1_000 else phrases.share(1 - 1 / vif, 1)
    seen = f"The other covariates explain {explained} of {quoted(term.label)} (VIF {number(vif, 3)})."
    consequence = f"That makes a standard error {phrases.times(vif**0.5)} as large"
    if more := len(report.near) - len(near[:1]):
        seen += f" The model has {more} more near {'dependency' if more == 1 else 'dependencies'}."
    if vague:
        consequence += ", so each separate effect is uncertain. Predictions for similar rows are unaffected."
    else:
        consequence += f", but {fit.design.n:,} rows make up for that."
    return Finding(
        "collinearity",
        "matters" if vague else "minor",
        title,
        seen,
        consequence,
        members,
        plot="collinearity",
        find_remedies=partial(for_dependency, fit, members),
    )


def _estimated_terms(fit: "Fit") -> list[TermColumns]:
    terms = [term for term in fit.design.layout.terms if fit.parameters.kept[term.columns].any()]
    return [term for term in terms if term.columns != _constant_columns(fit)]


def _constant_columns(fit: "Fit") -> range:
    """The intercept, or in its absence the category that is coded in full."""
    layout = fit.design.layout
    for term in () if layout.formula.intercept else layout.terms:
        if len(term.parts) == 1 and layout.variables[term.parts[0].variable].levels:
            return term.columns
    return range(layout.formula.intercept)


def _plain_terms(terms: list[TermColumns]) -> list[TermColumns]:
    """Less those that are built from the same data columns as earlier terms."""
    plain, used = [], set[str]()
    for term in terms:
        columns = {name for factor in term.term for name in factor.columns}
        if not columns <= used:
            plain.append(term)
        used |= columns
    return plain


def _inflation(fit: "Fit", terms: list[TermColumns]) -> Array:
    """VIFs among these terms alone; for a term of several columns, the df-th root of its GVIF."""
    if len(terms) < 2:
        return np.ones(len(terms))
    kept = fit.parameters.kept
    place = np.cumsum(kept) - 1
    constant, *groups = (
        place[columns][kept[columns]]
        for columns in [_constant_columns(fit), *(term.columns for term in terms)]
    )
    columns = triangular_inverse(fit.parameters.basis[kept])[:, np.concatenate([constant, *groups])]
    factor = np.asarray(np.linalg.qr(columns, mode="r"))[len(constant) :, len(constant) :]
    sizes = np.array([len(group) for group in groups])
    ranges = [range(stop - size, stop) for size, stop in zip(sizes, np.cumsum(sizes), strict=True)]
    return generalized_vif(factor, triangular_inverse(factor), ranges) ** (1 / sizes)
