"""All six checks of a fit, most serious first."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from regress.design.rows import column
from regress.diagnosis.checks.collinearity import collinearity
from regress.diagnosis.checks.independence import independence
from regress.diagnosis.checks.influence import influence, sole_support
from regress.diagnosis.checks.linearity import linearity
from regress.diagnosis.checks.normality import normality
from regress.diagnosis.checks.swamping import swamping
from regress.diagnosis.checks.variance import variance
from regress.diagnosis.finding import LEVELS, Check, Finding, Plot
from regress.diagnosis.named_tests import tests_of
from regress.diagnosis.search.causes import find_causes
from regress.diagnosis.search.subject import Subject
from regress.errors import RegressError
from regress.wording import count

if TYPE_CHECKING:
    from regress.inference.fit import Fit

# Within a level, findings come in the order in which to deal with them: an early remedy may cure the rest.
PRECEDENCE: dict[Check, Plot] = {
    "linearity": "fitted",
    "variance": "scale",
    "influence": "leverage",
    "independence": "order",
    "collinearity": "collinearity",
    "normality": "qq",
}


def diagnose(fit: "Fit", order: str | None = None) -> list[Finding]:
    """`order` names the column that puts the rows in time order; it defaults to the fit's own."""
    if not hasattr(fit, "solution"):
        raise RegressError("Give `diagnose` a fitted model, as in `diagnose(fit(frame, formula))`.")
    order = fit.spec.order if order is None else order
    if order is not None:
        column(fit.design.frame, order)
    precedence = list(PRECEDENCE)
    if fit.solution.exact:
        findings = _unknown("The fit is exact", "Every residual is zero, so there is nothing to judge.")
    elif swamped := swamping(subject := Subject(fit, order)):
        seen = "This can be judged once the wild values under Influence are corrected or left out."
        findings = [replace(swamped, run_tests=partial(tests_of, "influence", fit, order))]
        findings += [found for found in _unknown("Hidden by wild values", seen) if found.check != "influence"]
        precedence.insert(0, "influence")
    else:
        causes = find_causes(subject)
        if len(causes.strays):  # rather than rows that a curve or the spread accounts for
            precedence.insert(1, "influence")
        # Correlated errors make such runs, and the outlier tests assume none.
        if subject.in_runs(causes.strays):
            precedence.insert(1, "independence")
        if (lone := sole_support(subject)) and lone.level == "matters":  # the rest may be its doing
            precedence.insert(0, "influence")
        findings = [
            replace(finding, run_tests=partial(tests_of, finding.check, fit, order))
            for finding in (
                check(subject, causes) for check in (linearity, influence, variance, independence, normality)
            )
        ]
    findings.append(collinearity(fit))
    return sorted(findings, key=lambda found: (LEVELS.index(found.level), precedence.index(found.check)))


def _unknown(title: str, seen: str) -> list[Finding]:
    """For each check that needs residuals."""
    plots = PRECEDENCE.items()
    return [
        Finding(check, "unknown", title, seen, plot=plot) for check, plot in plots if check != "collinearity"
    ]


def verdict(findings: Sequence[Finding]) -> str:
    """All the findings in a few words."""
    levels = [finding.level for finding in findings]
    if serious := levels.count("matters"):
        return count(serious, "finding matters", "findings matter")
    if "minor" in levels:
        return "Nothing seen that changes the answer"
    return "No fault seen" if levels.count("unknown") <= 1 else "No fault seen, but not all could be checked"
