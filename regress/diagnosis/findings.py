"""The registry of checks, and all their findings on a fit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from regress.design.rows import column
from regress.diagnosis.check import Case, Check
from regress.diagnosis.checks import (
    collinearity,
    data,
    independence,
    influence,
    linearity,
    missing,
    normality,
    overfit,
    response,
    variance,
)
from regress.diagnosis.checks.families.registry import replacements
from regress.diagnosis.finding import LEVELS, Finding
from regress.diagnosis.kept_rows import KeptRows
from regress.diagnosis.stand_in import StandIn, stand_in
from regress.diagnosis.unshrunk import Unshrunk
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.wording import count

# In the order in which to deal with them, unless the evidence claims precedence.
CHECKS = {
    check.name: check
    for check in (
        data.CHECK,
        missing.CHECK,
        response.CHECK,
        linearity.CHECK,
        variance.CHECK,
        influence.CHECK,
        independence.CHECK,
        collinearity.CHECK,
        normality.CHECK,
        overfit.CHECK,
    )
}


def checks_for(fit: Fit) -> dict[str, Check]:
    return {name: check for name, check in (CHECKS | replacements(fit)).items() if check}


def diagnose(fit: Fit, order: str | None = None) -> list[Finding]:
    """Most serious first. `order` names the column that puts the rows in time order, if not the fit's own."""
    if not isinstance(fit, Fit):
        raise RegressError("Give `diagnose` a fitted model, as in `diagnose(fit(frame, formula))`.")
    case = Case(fit, fit.spec.order if order is None else order)
    if case.order is not None:
        column(fit.design.frame, case.order)
    if twin := stand_in(fit):
        results = list(_by_stand_in(case, twin))
    else:
        results = [check.run(case) for check in checks_for(fit).values()]
    results = [result for result in results if result[0].title]  # see `check.SILENT`
    if any(finding.blunts for finding, _ in results):
        results = [(_blunted(finding), precedence) for finding, precedence in results]
    results.sort(key=lambda result: (LEVELS.index(result[0].level), -result[1]))
    doubted = any(finding.doubts for finding, _ in results)
    return [
        replace(finding, consequence=f"{finding.consequence} {finding.vouches}".strip())
        if finding.vouches and not doubted
        else finding
        for finding, _ in results
    ]


def _blunted(finding: Finding) -> Finding:
    """A drift leaves the tests of the residuals' form so little power that their silence is no comfort."""
    if finding.level != "clear" or finding.check not in ("linearity", "variance", "normality"):
        return finding
    seen = "A drift can both fake and hide such a fault. This can be judged once it is taken out."
    return replace(finding, level="unknown", title="Hidden by the drift", seen=seen)


def _by_stand_in(own: Case, twin: StandIn | KeptRows | Unshrunk) -> Iterator[tuple[Finding, int]]:
    case = replace(own, fit=twin.fit)
    for check in CHECKS.values():
        if check is collinearity.CHECK and not own.fit.parameters.kept.all():
            yield check.run(own)  # the twin would drop other columns
            continue
        finding, precedence = check.run(case)
        tests = partial(check.named_tests, twin.tested, own.order) if finding.ran else tuple
        yield replace(twin.restored(finding), run_tests=tests), precedence


def verdict(findings: Sequence[Finding]) -> str:
    """All the findings in a few words."""
    levels = [finding.level for finding in findings]
    if serious := levels.count("matters"):
        return count(serious, "finding matters", "findings matter")
    seen = "Nothing seen that changes the answer" if "minor" in levels else "No fault seen"
    return seen + ", but not all could be checked" * ("unknown" in levels)
