"""What a check can need of a fit. Each gives None where it is met, or says why the check cannot run."""

from regress.diagnosis.check import Case
from regress.diagnosis.finding import Statement
from regress.inference.estimators.estimator import Capability


def support(capability: Capability, case: Case) -> Statement | None:
    """The estimator has its own words for an analysis that does not apply to it."""
    reason = case.fit.estimates.unsupported.get(capability)
    return Statement("Not checked for this kind of model", reason) if reason else None


def residuals(case: Case) -> Statement | None:
    """The checks of least-squares residuals apply, and there are some."""
    exact = Statement("The fit is exact", "Every residual is zero, so there is nothing to judge.")
    return support("residual_checks", case) or (exact if case.fit.estimates.exact else None)


def no_wild_values(case: Case) -> Statement | None:
    seen = "This can be judged once the wild values under Influence are corrected or left out."
    return Statement("Hidden by wild values", seen) if case.wild_values else None


SEARCH = (residuals, no_wild_values)  # what `Case.causes` needs
