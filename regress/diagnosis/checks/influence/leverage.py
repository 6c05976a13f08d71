"""Rows that have a large say in the fit without being outliers."""

from dataclasses import replace
from functools import partial

import numpy as np

from regress.core.blocks import Positions
from regress.core.downdate import LOST
from regress.diagnosis import policy
from regress.diagnosis.check import Case, Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.influence.outliers import Shift, about_rows
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.overlap import for_unsupported
from regress.diagnosis.remedies.rows import for_rows
from regress.diagnosis.search.outliers import doubtful_group
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.unusual import influential_rows
from regress.inference.fit import Fit
from regress.wording import number, quoted

HIGH_LEVERAGE = 0.5  # a row is mentioned from here on, or from four times the mean


def sole_support(subject: Subject) -> Evidence | None:
    """A slope that one row decides. The fit passes through that row, so no residual can give it away."""
    fit, leverage = subject.fit, subject.leverage
    rows = subject.far[leverage[subject.far] >= policy.SOLE_SUPPORT]
    for covariate in subject.numbers if len(rows) and subject.n > 5 else ():
        squares = subject.weighted(covariate.values - fit.design.moments(covariate.values)[0]) ** 2
        row = rows[[np.argmax(squares[rows])]]
        if (
            part := min(squares[row[0]] / squares.sum() * subject.n / (subject.n - 1), 1)
        ) < policy.SOLE_SUPPORT:
            continue
        name, named = phrases.name(covariate), phrases.rows(fit, row)
        said = about_rows(
            fit,
            row,
            f"The slope of {name} rests on {named}",
            f"{phrases.capital(named)} holds {phrases.share(part)} of the variation in {name}, and has "
            f"leverage {leverage[row[0]]:.2f}.",
            "The fit passes through that row whatever its response is, so the other rows cannot bear the "
            "slope out. Check the row, and gather more like it.",
            variables=(covariate.label,),
        )
        said = replace(said, find_remedies=partial(_for_sole_support, fit, row, covariate.label))
        is_dummy = covariate.limits == (0, 1) and covariate.distinct == 2
        if fit.question.focus:
            shift = Shift(fit, subject.trial.without(row))
            asked = {
                fit.design.layout.variables[one.variable].label
                for term in fit.question.terms
                for one in term.parts
            }
            harmless = covariate.label not in asked and (
                is_dummy or shift.in_errors_shown < policy.SLOPE_SHIFT
            )
        else:
            harmless = is_dummy
        return Plain("minor", said) if harmless else Plain("matters", said, precedence=4)
    return None


def _for_sole_support(fit: Fit, row: Positions, label: str) -> tuple[Remedy, ...]:
    return for_rows(fit, row) or for_unsupported(fit, label)


def leverage_one(subject: Subject) -> Evidence | None:
    fit = subject.fit
    if not len(rows := np.flatnonzero(subject.leverage >= 1 - LOST)):
        return None
    # Such a row decides a control's coefficient as a rule, so all coefficients are candidates.
    slopes = np.flatnonzero(fit.parameters.kept)[int(fit.design.formula.intercept) :]
    loadings = fit.parameters.basis[slopes]
    reliance = (loadings @ subject.trial.basis[:, rows[0]]) ** 2 / (loadings**2).sum(axis=1)
    name = fit.design.names[slopes[np.argmax(reliance)] if len(slopes) else 0]
    one, named = len(rows) == 1, phrases.capital(phrases.rows(fit, rows))
    said = about_rows(
        fit,
        rows,
        f"{f'{named} decides' if one else f'{len(rows):,} rows each decide'} a coefficient alone",
        f"{named} {'has' if one else 'have'} leverage 1, as the only row of a category does.",
        f"The coefficient of {quoted(name)}{'' if one else ', for one,'} rests on one unchecked row.",
        variables=(name,),
    )
    return Plain("minor", replace(said, find_remedies=tuple))


def no_outliers(case: Case) -> Evidence:
    """Names any row that the table of unusual rows calls influential, so that the two do not disagree."""
    fit, causes, trial, row = case.fit, case.causes, case.subject.trial, case.subject.far[:1]
    if len(influential := influential_rows(fit)):
        row = influential[[np.argmax(fit.influence.cooks_distance[influential])]]
    leverage, named = float(case.subject.leverage[row[0]]), phrases.rows(fit, row)
    if len(influential):
        title, cause = f"No clear outlier, but {named} is influential", "Chance"
        if causes.terms or causes.spreads:  # it may be an outlier until that is allowed for
            cause = "The curve" if causes.terms else "The uneven spread"
            title = f"{phrases.capital(named)} is influential, which {cause.lower()} may explain"
        elif group := _doubtful(case.subject):
            return group
        cooks = number(fit.influence.cooks_distance[row[0]], 2)
        seen = f"{phrases.capital(named)} has a Cook's distance of {cooks}. {cause} may account for it."
    elif leverage >= max(HIGH_LEVERAGE, 4 * len(trial.basis) / trial.n):
        title = f"No outlier, but {named} has high leverage"
        seen = f"{phrases.capital(named)} lies far from the others (leverage {leverage:.2f})"
        seen += ", but agrees with them."
    else:
        seen = "No row, pair or tight group lies further from the fit than chance allows."
        return phrases.nothing_seen(seen, causes)
    shift = Shift(fit, trial.without(row))
    errors = number(shift.in_sigmas / trial.sigma, 2)
    consequence = f"Without it, {shift.answer} moves by {errors} standard errors."
    return Plain("clear", about_rows(fit, row, title, seen, consequence))


def _doubtful(subject: Subject) -> Evidence | None:
    """Rows that mask each other, on evidence too weak for a remark. A robust fit would point to them."""
    if not len(rows := doubtful_group(subject.trial)):
        return None
    without, named = subject.trial.without(rows), phrases.rows(subject.fit, rows)
    far = np.abs(without.errors[rows]).max() / without.sigma
    said = about_rows(
        subject.fit,
        rows,
        f"No clear outlier, but {named} are doubtful",
        f"{phrases.capital(named)} lie up to {number(far, 2)} residual SDs from what the other rows predict, "
        "and each looks milder on its own. Among so few rows, chance may account for such a group.",
        f"Without them, {Shift(subject.fit, without).clause}.",
    )
    return Plain("clear", said)
