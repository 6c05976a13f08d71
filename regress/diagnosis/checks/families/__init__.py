"""The checks whose mathematics differs for logistic and Poisson regression."""

from regress.diagnosis.check import Case
from regress.diagnosis.finding import Statement


def some_overlap(case: Case) -> Statement | None:
    """Where separation leaves no slope with an estimate, there is nothing else to judge."""
    fit = case.fit
    slopes = fit.parameters.basis[fit.parameters.kept][fit.design.formula.intercept :]
    hidden = len(slopes) and fit.estimates.unbounded(slopes).all()
    return HIDDEN if hidden else None


def no_separation(case: Case) -> Statement | None:
    return HIDDEN if case.fit.estimates.unbounded(case.fit.parameters.basis).any() else None


HIDDEN = Statement(
    "Hidden by separation", "This can be judged once the separation under Response is dealt with."
)
