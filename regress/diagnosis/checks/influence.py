"""Influence: do a few rows decide the answer?"""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from regress.core.blocks import Positions
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Finding
from regress.diagnosis.remedies.rows import for_rows
from regress.diagnosis.search.causes import Causes
from regress.diagnosis.search.strays import cutoff, doubtful_group
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.trial import ALONE, NO_ROWS
from regress.diagnosis.unusual import influential_rows
from regress.wording import count, number, quoted

if TYPE_CHECKING:
    from regress.inference.fit import Fit

FEWEST_DF = 5
MOVED = 1.0  # in standard errors
MOVED_FAR = 3.0
# The typical move of the predictions, in residual SDs. On large data a standard error is no yardstick.
VISIBLE = 0.05
BIASED = 0.25
INFLATED = 1.2  # the residual SD with the rows over that without them
SOLE_SUPPORT = 0.98  # one row's share of a covariate's variation
HIGH_LEVERAGE = 0.5
OVERWHELMING = 10.0  # Cook's distance


def influence(subject: Subject, causes: Causes) -> Finding:
    found = [_strays(subject, causes), sole_support(subject), _alone(subject)]
    if findings := [finding for finding in found if finding]:
        return min(findings, key=lambda finding: finding.level != "matters")
    if causes.bulk.df < FEWEST_DF:
        return phrases.too_few("influence", causes.bulk.df, "a row", "leverage")
    return _no_strays(subject, causes)


def _labels(fit: "Fit", rows: Positions) -> tuple[Hashable, ...]:
    return tuple(fit.design.index[rows].tolist())


def _overwhelming(fit: "Fit") -> Positions:
    """Where one row all but draws the fit, it is named, whatever else may explain it. So are its like."""
    cooks, n = fit.influence.cooks_distance, fit.design.n
    rows = np.flatnonzero(cooks > 1)
    rows = rows[np.abs(fit.influence.student_residual[rows]) > cutoff(100 * n, fit.solution.df_residual - 1)]
    return (
        rows if (cooks[rows] > OVERWHELMING).any() and len(rows) < fit.solution.df_residual / 2 else NO_ROWS
    )


def _strays(subject: Subject, causes: Causes) -> Finding | None:
    fit, bulk, curved, rows = subject.fit, causes.bulk, causes.curved, causes.strays
    if len(overwhelming := _overwhelming(fit)) and not np.isin(overwhelming, rows).all():
        rows, curved = np.union1d(rows, overwhelming), subject.trial
    if not len(rows):
        return None
    without = subject.trial.without(rows) if causes.bends or rows is not causes.strays else bulk
    if curved is subject.trial:
        bulk = without
    rows = rows[np.argsort(-np.abs(bulk.standardized[rows]), kind="stable")]
    slopes = phrases.slopes(fit)
    loadings = fit.parameters.basis[slopes]
    moves = loadings @ without.coefficients
    # Strays inflate the errors that are shown, and would hide their own pull behind them.
    yardsticks = np.linalg.norm(loadings, axis=1) * without.sigma
    pulls = np.abs(moves) / yardsticks
    worst = int(np.argmax(pulls))
    drift = float(np.linalg.norm(without.coefficients) / np.sqrt(subject.n) / without.sigma)
    inflation = curved.sigma / bulk.sigma
    moved = pulls[worst] >= (MOVED if drift >= VISIBLE else MOVED_FAR)
    matters = moved or drift >= BIASED or inflation >= INFLATED

    one, named = len(rows) == 1, phrases.rows(fit, rows)
    them, s = ("it", "s") if one else ("them", "")
    distance = "off a relation that the other rows follow exactly"
    if not bulk.exact:
        far = np.abs(bulk.errors[rows]).max() / bulk.sigma
        distance = f"{'' if one else 'up to '}{number(far, 2)} residual SDs from what the other rows predict"
    seen = f"{phrases.capital(named)} lie{s} {distance}."
    if not one and np.nanmax(fit.influence.cooks_distance[rows], initial=0) < 1 and pulls[worst] >= 2:
        seen += " They pull together, so each looks milder on its own."
    if subject.in_runs(rows):
        seen += f" They are neighbours along {quoted(subject.order_name)}, so one event may be behind them."
    name, before = phrases.coefficient(fit, slopes[worst]), fit.parameters.estimates[slopes[worst]]
    shown = fit.uncertainty.std_errors(loadings[[worst]])[0] or yardsticks[worst]
    in_errors = number(abs(moves[worst]) / shown, 2)
    consequence = (
        f"Without {them}, the coefficient of {name} goes from {number(before, 3)} to "
        f"{number(before + moves[worst], 3)}, a move of {in_errors} standard errors."
    )
    if not matters:
        consequence += " No coefficient moves more."
    if inflation >= 1.1 and not bulk.exact:
        consequence += f" With {them}, prediction intervals are {phrases.times(inflation)} as wide."
    who = phrases.capital(named) if len(rows) <= 2 else count(len(rows), "row")
    if moved or (matters and inflation < INFLATED):
        title = f"{who} pull{s} the fit"
    else:
        title = f"{who} {'is an outlier' if one else 'are outliers'}"
    return Finding(
        "influence",
        "matters" if matters else "minor",
        title,
        seen,
        consequence,
        (fit.design.names[slopes[worst]],),
        _labels(fit, rows),
        "leverage",
        find_remedies=partial(for_rows, fit, rows),
    )


def sole_support(subject: Subject) -> Finding | None:
    """A slope that one row decides. The fit passes through that row, so no residual can give it away."""
    fit, leverage = subject.fit, subject.trial.leverage
    rows = subject.far[leverage[subject.far] >= SOLE_SUPPORT]
    for covariate in subject.numbers if len(rows) and subject.n > 5 else ():
        squares = subject.weighted(covariate.values - fit.design.moments(covariate.values)[0]) ** 2
        row = rows[[np.argmax(squares[rows])]]
        if (part := min(squares[row[0]] / squares.sum() * subject.n / (subject.n - 1), 1)) >= SOLE_SUPPORT:
            name, named = phrases.name(covariate), phrases.rows(fit, row)
            return Finding(
                "influence",
                "minor" if covariate.limits == (0, 1) and covariate.distinct == 2 else "matters",
                f"The slope of {name} rests on {named}",
                f"{phrases.capital(named)} holds {phrases.share(part)} of the variation in {name}, and has "
                f"leverage {leverage[row[0]]:.2f}.",
                "The fit passes through that row whatever its response is, so the other rows cannot bear the "
                "slope out. Check the row, and gather more like it.",
                (covariate.label,),
                _labels(fit, row),
                "leverage",
                find_remedies=partial(for_rows, fit, row),
            )
    return None


def _alone(subject: Subject) -> Finding | None:
    fit = subject.fit
    if not len(rows := np.flatnonzero(subject.trial.leverage >= 1 - ALONE)):
        return None
    slopes = phrases.slopes(fit)
    loadings = fit.parameters.basis[slopes]
    reliance = (loadings @ subject.trial.basis[:, rows[0]]) ** 2 / (loadings**2).sum(axis=1)
    name = fit.design.names[slopes[np.argmax(reliance)]]
    one, named = len(rows) == 1, phrases.capital(phrases.rows(fit, rows))
    return Finding(
        "influence",
        "minor",
        f"{named} decides a coefficient alone"
        if one
        else f"{len(rows):,} rows each decide a coefficient alone",
        f"{named} {'has' if one else 'have'} leverage 1, as the only row of a category does.",
        f"The coefficient of {quoted(name)}{'' if one else ', for one,'} rests on one unchecked row.",
        (name,),
        _labels(fit, rows),
        "leverage",
    )


def _doubtful(subject: Subject) -> Finding | None:
    """Rows that hide each other, on evidence too weak for a remark. A robust fit would point to them."""
    fit, rows = subject.fit, doubtful_group(subject.trial)
    if not len(rows):
        return None
    without, slopes = subject.trial.without(rows), phrases.slopes(fit)
    loadings = fit.parameters.basis[slopes]
    moves = loadings @ without.coefficients
    worst = int(np.argmax(np.abs(moves) / np.linalg.norm(loadings, axis=1)))
    named, before = phrases.rows(fit, rows), fit.parameters.estimates[slopes[worst]]
    far = np.abs(without.errors[rows]).max() / without.sigma
    return Finding(
        "influence",
        "clear",
        f"No clear outlier, but {named} are doubtful",
        f"{phrases.capital(named)} lie up to {number(far, 2)} residual SDs from what the other rows predict, "
        "and each looks milder on its own. Among so few rows, chance may account for such a group.",
        f"Without them, the coefficient of {phrases.coefficient(fit, slopes[worst])} goes from "
        f"{number(before, 3)} to {number(before + moves[worst], 3)}.",
        rows=_labels(fit, rows),
        plot="leverage",
        find_remedies=partial(for_rows, fit, rows),
    )


def _no_strays(subject: Subject, causes: Causes) -> Finding:
    fit, trial, row = subject.fit, subject.trial, subject.far[:1]
    # The table of unusual rows lists these, so the finding must not deny them.
    if len(pulling := influential_rows(fit)):
        row = pulling[[np.argmax(fit.influence.cooks_distance[pulling])]]
    leverage = float(trial.leverage[row[0]])
    if not len(pulling) and leverage < max(HIGH_LEVERAGE, 4 * len(trial.basis) / subject.n):
        seen = "No row, pair or tight group lies further from the fit than chance allows."
        return phrases.nothing_seen("influence", seen, causes, "leverage")
    slopes, named = phrases.slopes(fit), phrases.rows(fit, row)
    loadings = fit.parameters.basis[slopes]
    moves = loadings @ trial.basis[:, row[0]] * trial.residuals[row[0]] / (1 - leverage)
    pulls = np.abs(moves) / (np.linalg.norm(loadings, axis=1) * trial.sigma)
    title = f"No outlier, but {named} has high leverage"
    seen = (
        f"{phrases.capital(named)} lies far from the others (leverage {leverage:.2f}), but agrees with them."
    )
    if len(pulling):
        title, excuse = f"No clear outlier, but {named} is influential", "Chance"
        if causes.bends or causes.spreads:  # it may be an outlier until that is allowed for
            excuse = "The curve" if causes.bends else "The uneven spread"
            title = f"{phrases.capital(named)} is influential, which {excuse.lower()} may explain"
        cooks = number(fit.influence.cooks_distance[row[0]], 2)
        seen = f"{phrases.capital(named)} has a Cook's distance of {cooks}. {excuse} may account for it."
        if not causes.bends and not causes.spreads and (group := _doubtful(subject)):
            return group
    return Finding(
        "influence",
        "clear",
        title,
        seen,
        f"Without it, the coefficient of {phrases.coefficient(fit, slopes[np.argmax(pulls)])} moves by "
        f"{number(pulls.max(), 2)} standard errors.",
        rows=_labels(fit, row),
        plot="leverage",
        find_remedies=partial(for_rows, fit, row),
    )
