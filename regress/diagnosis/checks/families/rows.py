"""Influence in a logistic or Poisson fit: rows that the others cannot account for."""

import numpy as np

from regress.diagnosis import policy
from regress.diagnosis.check import Case, Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.influence.leverage import leverage_one, sole_support
from regress.diagnosis.checks.influence.outliers import about_rows
from regress.diagnosis.finding import Level, Statement
from regress.inference.predicting.averages import generalized
from regress.wording import count, number, quoted


def measure(case: Case) -> Evidence:
    found = [Outliers(case) if len(case.refits.outliers) else None, sole_support(case.subject)]
    if not generalized(case.fit).separated.any():
        found.append(leverage_one(case.subject))
    if any(found):
        return min(filter(None, found), key=lambda evidence: evidence.judge() != "matters")
    if (df := case.fit.estimates.df_residual) < policy.INFLUENCE_DF:
        return phrases.too_few(df, "a row")
    return phrases.nothing_seen("No row is more surprising, given the others, than chance allows.")


class Outliers(Evidence):
    precedence = 4

    def __init__(self, case: Case) -> None:
        self.case, fit, rest = case, case.fit, case.refits.rest
        estimates, parameters = generalized(fit), fit.parameters
        slopes = phrases.slopes(fit)
        finite = parameters.kept & ~estimates.unbounded(parameters.basis)
        slopes = slopes[finite[slopes]] if finite[slopes].any() else np.flatnonzero(finite)
        linear, factors = rest.likelihood.step(rest.coefficients)
        roots, pearson = rest.likelihood.working(linear)
        dispersion = (
            estimates.variance if estimates.binary else float(pearson @ pearson) / estimates.df_residual
        )
        moves = parameters.mapping[slopes] @ (rest.coefficients - estimates.solution.coefficients)
        # In the standard errors of the fit without them, since outliers distort those that are shown.
        errors = np.linalg.norm(parameters.mapping[slopes] @ factors.whitener, axis=1) * np.sqrt(dispersion)
        shifts = np.abs(moves) / np.where(errors > 0, errors, np.inf)
        worst = int(shifts.argmax())
        self.name, self.shift = fit.design.names[slopes[worst]], float(shifts[worst])
        self.before = float(parameters.estimates[slopes[worst]])
        self.after = self.before + float(moves[worst])
        self.bias = float(np.sqrt(np.average((linear - estimates.linear) ** 2, weights=roots**2)))

    def judge(self) -> Level:
        least = policy.SLOPE_SHIFT if self.bias >= policy.VISIBLE_BIAS else policy.LARGE_SLOPE_SHIFT
        return "matters" if self.shift >= least else "minor"

    def word(self, level: Level) -> Statement:
        fit, rows, one = self.case.fit, self.case.refits.outliers, len(self.case.refits.outliers) == 1
        named, chance = phrases.capital(phrases.rows(fit, rows)), float(self.case.refits.chances[0])
        who = named if len(rows) <= 2 else count(len(rows), "row")
        odds = "under one in a million" if chance < 1e-6 else f"1 in {number(1 / chance, 2)}"
        title = f"{who} {'is an outlier' if one else 'are outliers'}"
        return about_rows(
            fit,
            rows,
            f"{who} pull{'s' * one} the fit" if level == "matters" else title,
            f"{named} {'has' if one else 'have'} a response that the other rows make most unlikely: "
            f"{'' if one else 'for the first, '}{odds}. Look for a wrong value, in the response or a "
            "covariate.",
            f"Without {'it' if one else 'them'}, the coefficient of {quoted(self.name)} goes from "
            f"{number(self.before, 3)} to {number(self.after, 3)}, a move of {number(self.shift, 2)} "
            "standard "
            "errors.",
            variables=(self.name,),
        )
