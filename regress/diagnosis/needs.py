"""What a check can need of a fit. Each gives None where it is met, or says why the check cannot run."""

from regress.diagnosis.check import Case
from regress.diagnosis.finding import Statement


def residuals(case: Case) -> Statement | None:
    if not case.fit.solution.exact:
        return None
    return Statement("The fit is exact", "Every residual is zero, so there is nothing to judge.")


def no_wild_values(case: Case) -> Statement | None:
    seen = "This can be judged once the wild values under Influence are corrected or left out."
    return Statement("Hidden by wild values", seen) if case.wild_values else None


def order(case: Case) -> Statement | None:
    seen = "If the rows follow each other in time, name the column that orders them, and this is checked too."
    return Statement("No order is named", seen) if case.order is None else None


SEARCH = (residuals, no_wild_values)  # what `Case.causes` needs
