"""Overfitting: does the error that the model shows flatter it? It is silent where it does not."""

import math
from dataclasses import replace
from functools import partial

from regress.design.build import formula_of
from regress.diagnosis import policy
from regress.diagnosis.check import SILENT, Case, Check, Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Statement
from regress.diagnosis.predictive import held_out_rmse, ridge
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.inference.selection.search_error import search_error
from regress.wording import count, number

AMPLE_ROWS = 200  # for each candidate: with more, no search can flatter its winner by a hundredth
ROWS_A_NUMBER = 3  # a designed experiment has few rows for each coefficient too, but few covariates


def measure(case: Case) -> Evidence:
    fit = case.fit
    if fit.estimates.exact or {"search", "residual_checks"} & fit.estimates.unsupported.keys():
        return SILENT
    return _of_a_search(fit) or _of_many_coefficients(fit) or SILENT


def _of_a_search(fit: Fit) -> Evidence | None:
    if fit.spec.chosen_by != "search" or not fit.spec.chosen_from or not fit.design.formula.terms:
        return None
    try:
        own = fit.design.formula
        pool = formula_of(fit.design.table, replace(fit.spec, formula=fit.spec.chosen_from)).terms
        if len(terms := tuple(dict.fromkeys([*pool, *own.terms]))) * AMPLE_ROWS < fit.design.n:
            return None
        formula = replace(own, terms=terms).text
        found = search_error(fit.refit(formula=formula))
    except RegressError as error:
        return Plain("unknown", Statement("The search cannot be repeated", str(error)))
    expected, shown = float(found.at(len(own.terms))), held_out_rmse(fit)
    if len(terms) == len(own.terms) or not expected >= policy.FLATTERED_SEARCH * shown:
        return None
    said = Statement(
        "The search flatters this model",
        f"Its leave-one-out error is {number(shown, 3)}, but the same rows chose its "
        f"{count(len(own.terms), 'term')} from {len(terms):,}. With the whole search repeated in "
        f"{found.folds}, the error is {number(expected, 3)}.",
        f"Expect errors {phrases.times(expected / shown)} as large as shown, and prediction intervals that "
        "cover too little.",
        find_remedies=partial(ridge, fit, expected, formula),
    )
    harms = expected >= policy.ERROR_GROWTH * shown and not fit.question.focus
    return Plain("matters" if harms else "minor", said, precedence=4)


def _of_many_coefficients(fit: Fit) -> Evidence | None:
    """The optimism must be due to their number. That of a few far rows belongs to Influence."""
    estimates, n = fit.estimates, fit.design.n
    by_number = math.sqrt(n / (n - estimates.rank))
    wide = len(fit.design.measurements) * ROWS_A_NUMBER >= n
    if not (fit.question.predicts or wide) or fit.question.focus or by_number < policy.FLATTERED_FIT:
        return None
    weight = fit.design.total_weight
    shown, expected = math.sqrt(estimates.variance * n / weight), held_out_rmse(fit)
    if not expected >= policy.FLATTERED_FIT * shown:
        return None
    r_squared = fit.statistics.r_squared
    predicted = 1 - (1 - r_squared) * expected**2 * weight / estimates.rss
    said = Statement(
        "The model fits its own rows better than it will fit others",
        f"It has {count(estimates.rank, 'coefficient')} for {count(n, 'row')}. The residual SD is "
        f"{number(shown, 3)}, but on rows that are left out in turn the error is {number(expected, 3)}.",
        f"R² is {number(r_squared, 3)}, and on such rows {number(predicted, 3) if predicted > 0 else 'nil'}.",
        find_remedies=partial(ridge, fit),
    )
    # Without the purpose of prediction, only where the coefficients outnumber the rows that are left.
    return Plain("matters" if fit.question.predicts or 2 * estimates.rank > n else "minor", said)


CHECK = Check(
    "overfit",
    "Overfitting",
    (),
    0.0,
    measure,
    "fitted",
    "Ridge would predict no better here, or does not suit this model. Quote the larger error, and test the "
    "model on new rows under Predict.",
)
