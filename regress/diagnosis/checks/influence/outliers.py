"""Rows that disagree with the others, and what the fit would be without them."""

from dataclasses import replace
from functools import partial

import numpy as np

from regress.core.blocks import Positions
from regress.core.trial import NO_ROWS, Trial
from regress.diagnosis import policy
from regress.diagnosis.check import Case, Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.doubts import coefficients_behind
from regress.diagnosis.exclusion import exclusion
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.remedies.rows import for_rows
from regress.diagnosis.search.outliers import bonferroni_cutoff
from regress.diagnosis.search.wild_values import WildValues
from regress.diagnosis.stakes import goes
from regress.inference.fit import Fit
from regress.wording import count, number, quoted


def about_rows(fit: Fit, rows: Positions, *words: str, variables: tuple[str, ...] = ()) -> Statement:
    """`words` are the title, what was seen and its consequence."""
    title, seen, consequence = words
    labels, remedies = tuple(fit.design.index[rows].tolist()), partial(for_rows, fit, rows)
    return Statement(title, seen, consequence, variables, labels, find_remedies=remedies)


class Shift:
    """The answer that moves most when the fit becomes `without`."""

    def __init__(self, fit: Fit, without: Trial) -> None:
        question, loadings = fit.question, fit.question.loadings
        moves, lengths = loadings @ without.coefficients, np.linalg.norm(loadings, axis=1)
        worst = int(np.argmax(np.abs(moves) / lengths))
        self.name, self.answer = question.labels[worst], question.answer(worst)
        self.in_sigmas = abs(moves[worst]) / lengths[worst]  # over σ, this is in classical standard errors
        shown = fit.uncertainty.std_errors(loadings[[worst]])[0] or lengths[worst] * without.sigma
        self.in_errors_shown = abs(moves[worst]) / shown
        self.clause = goes(fit, worst, moves[worst])


def outliers(case: Case) -> Evidence | None:
    rows, curved = case.causes.outliers, case.causes.curved
    if len(overwhelming := _overwhelming(case.fit)) and not np.isin(overwhelming, rows).all():
        rows, curved = np.union1d(rows, overwhelming), case.subject.trial
    return Outliers(case, rows, curved) if len(rows) else None


def _overwhelming(fit: Fit) -> Positions:
    """The gross outliers with a Cook's distance above 1, where one of them all but draws the fit."""
    cooks, df = fit.influence.cooks_distance, fit.estimates.df_residual
    rows = np.flatnonzero(cooks > 1)
    rows = rows[np.abs(fit.influence.student_residual[rows]) > bonferroni_cutoff(100 * fit.design.n, df - 1)]
    return rows if (cooks[rows] > policy.OVERWHELMING_COOKS).any() and len(rows) < df / 2 else NO_ROWS


class Outliers(Evidence):
    def __init__(self, case: Case, rows: Positions, curved: Trial) -> None:
        """`curved` is the fit to all rows, with any missing terms that these rows are judged against."""
        subject, causes = case.subject, case.causes
        without = subject.trial.without(rows) if causes.terms or rows is not causes.outliers else causes.bulk
        self.case, self.bulk = case, without if curved is subject.trial else causes.bulk
        self.precedence = int(len(causes.outliers) > 0)  # not where a curve or the spread accounts for them
        self.rows = rows[np.argsort(-np.abs(self.bulk.standardized[rows]), kind="stable")]
        self.shift = Shift(case.fit, without)
        # In the standard errors of the fit without them: outliers inflate those that are shown.
        self.slope_shift = self.shift.in_sigmas / without.sigma
        self.bias = float(np.linalg.norm(without.coefficients) / np.sqrt(subject.n) / without.sigma)
        self.inflation = curved.sigma / self.bulk.sigma

    @property
    def moves_a_slope(self) -> bool:
        question = self.case.fit.question
        visible = question.focus or self.bias >= policy.VISIBLE_BIAS
        least = policy.SLOPE_SHIFT if visible else policy.LARGE_SLOPE_SHIFT
        return not question.predicts and self.slope_shift >= least

    def judge(self) -> Level:
        biased = self.bias >= policy.TYPICAL_BIAS and not self.case.fit.question.focus
        inflated = self.inflation >= policy.SIGMA_INFLATION
        return "matters" if self.moves_a_slope or biased or inflated else "minor"

    def word(self, level: Level) -> Statement:
        fit, rows, bulk, one = self.case.fit, self.rows, self.bulk, len(self.rows) == 1
        them, s = ("it", "s") if one else ("them", "")
        distance = "off a relation that the other rows follow exactly"
        if not bulk.exact:
            far = number(np.abs(bulk.errors[rows]).max() / bulk.sigma, 2)
            distance = f"{'' if one else 'up to '}{far} residual SDs from what the other rows predict"
        seen = f"{phrases.capital(phrases.rows(fit, rows))} lie{s} {distance}."
        if not one and np.nanmax(fit.influence.cooks_distance[rows], initial=0) < 1 and self.slope_shift >= 2:
            seen += " They pull together, so each looks milder on its own."
        if self.case.subject.in_runs(rows):
            order = self.case.subject.order_name
            seen += (
                f" They are neighbours along {quoted(order) if order else 'the file'}, so one event may be "
            )
            seen += "behind them."
        errors = number(self.shift.in_errors_shown, 2)
        consequence = f"Without {them}, {self.shift.clause}, a move of {errors} standard errors."
        if fit.question.predicts:
            consequence = (
                f"Without {them}, predictions typically move by {number(self.bias, 2)} residual SDs."
            )
        elif level != "matters" and not fit.question.focus:
            consequence += " No slope moves more."
        if self.inflation >= 1.1 and not bulk.exact:
            intervals = "intervals" if fit.question.focus else "prediction intervals"
            consequence += f" With {them}, {intervals} are {phrases.times(self.inflation)} as wide."
        title = f"{_who(fit, rows)} {'is an outlier' if one else 'are outliers'}"
        if self.moves_a_slope or (level == "matters" and self.inflation < policy.SIGMA_INFLATION):
            title = f"{_who(fit, rows)} pull{s} the fit"
        said = about_rows(fit, rows, title, seen, consequence, variables=(self.shift.name,))
        moved = level == "matters" and self.moves_a_slope
        return replace(said, doubts=coefficients_behind(fit, [quoted(self.shift.name)]) if moved else ())


def wild_values(fit: Fit, wild: WildValues) -> Evidence:
    column, own = next(iter(wild.by_column.items()))
    others, one = np.delete(column.values, own), len(wild.rows) == 1
    move = exclusion(fit, wild.rest).largest_move
    said = about_rows(
        fit,
        wild.rows,
        f"{_who(fit, wild.rows)} swamp{'s' if one else ''} the fit",
        f"In {phrases.rows(fit, own)}, {phrases.name(column)} {'is' if len(own) == 1 else 'reaches'} "
        f"{number(max(column.values[own], key=abs))}; in the others it lies between {number(others.min())} "
        f"and {number(others.max())}. Look for a typing error, or a code that stands for a missing value.",
        f"Without {'it' if one else phrases.rows(fit, wild.rows)}, the residual SD goes from "
        f"{number(fit.statistics.sigma)} to {number(wild.rest.statistics.sigma)}{move and ', and '}{move}.",
        variables=wild.covariates,
    )
    return Plain("matters", said, precedence=4)


def _who(fit: Fit, rows: Positions) -> str:
    return phrases.capital(phrases.rows(fit, rows)) if len(rows) <= 2 else count(len(rows), "row")
