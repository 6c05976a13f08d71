"""Mend it: the shortest chain of remedies that leads to a model in which nothing matters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from regress.design.spec import Spec
from regress.diagnosis.finding import Finding, Remedy
from regress.diagnosis.findings import checks_for, diagnose
from regress.diagnosis.remedies.offers import tried
from regress.diagnosis.robustness.effect import Effect, effects
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.wording import count, number, percent

MOST_STEPS = 6
MOST_EFFECTS = 3  # of a focus with several levels
# Each model costs a diagnosis, so the search narrows on large data: by the cells of the first model, how many
# remedies are tried for each finding, and how many chains of each length go on.
BREADTHS = ((20_000, 3, 3), (500_000, 2, 2), (float("inf"), 1, 1))


@dataclass(frozen=True)
class Step:
    cause: str  # the title of the finding that it answers
    remedy: Remedy
    estimates: tuple[str, ...] = ()  # of the focus after it, in the first model's units


@dataclass(frozen=True)
class Remaining:
    finding: Finding
    why: str


@dataclass(frozen=True, eq=False)
class Mending:
    fit: Fit  # after every step
    steps: tuple[Step, ...]
    remaining: tuple[Remaining, ...]
    estimates: tuple[str, ...]  # of the focus before the first step

    @property
    def verdict(self) -> str:
        steps, left = count(len(self.steps), "step"), count(len(self.remaining), "finding")
        if not self.remaining:
            return (
                f"After {steps}, nothing matters."
                if self.steps
                else "Nothing matters, so nothing is changed."
            )
        if not self.steps:
            return "No remedy that keeps every row and the question mends this model."
        return f"No chain of remedies mends it all. After {steps}, {left} would remain."

    def __str__(self) -> str:
        lines = [self.verdict, *(f"Now: {estimate}" for estimate in self.estimates if self.steps)]
        for position, step in enumerate(self.steps, 1):
            lines.append(f"{position}. {step.remedy.label}. {step.cause}. {step.remedy.reason}")
            lines += [f"   Then: {estimate}" for estimate in step.estimates]
        return "\n".join([*lines, *(f"Remains: {one.finding.title}. {one.why}" for one in self.remaining)])

    __repr__ = __str__


@dataclass(frozen=True, eq=False)
class _Chain:
    fit: Fit
    steps: tuple[Step, ...] = ()

    @cached_property
    def serious(self) -> list[Finding]:
        return [finding for finding in diagnose(self.fit) if finding.level == "matters"]

    @property
    def faults(self) -> tuple[int, int]:
        """A finding that leaves a p-value wrong is worse than one that leaves it vague."""
        return sum(bool(finding.doubts) for finding in self.serious), len(self.serious)

    def longer(self, breadth: int, seen: set[Spec]) -> Iterator["_Chain"]:
        """By one remedy: each finding's first, in the findings' order, and then their others."""
        options = [
            (rank, finding, remedy)
            for finding in self.serious
            for rank, remedy in enumerate([one for one in finding.remedies if one.kind != "rows"][:breadth])
        ]
        for _, finding, remedy in sorted(options, key=lambda option: option[0]):
            if remedy.spec not in seen and (after := _allowed(self.fit, remedy)):
                seen.add(remedy.spec)
                yield _Chain(after, (*self.steps, Step(finding.title, remedy)))


def mend(fit: Fit) -> Mending:
    """It keeps every row and the focus. Where no chain mends it all, it gives the one that leaves least."""
    if not isinstance(fit, Fit):
        raise RegressError("Give `mend` a fitted model, as in `mend(fit(frame, formula))`.")
    best = _search(fit)
    asked = effects(fit, fit.question.focus)[:MOST_EFFECTS] if fit.question.focus else []
    steps = tuple(
        replace(step, estimates=_estimates(asked, Fit(fit.data, step.remedy.spec))) if asked else step
        for step in best.steps
    )
    remaining = tuple(Remaining(finding, why_unmended(best.fit, finding)) for finding in best.serious)
    return Mending(best.fit, steps, remaining, _estimates(asked, fit))


def _search(fit: Fit) -> _Chain:
    """Breadth first, so that no shorter chain was tried in vain."""
    cells = fit.design.n * fit.estimates.rank
    breadth, kept = next(rest for most, *rest in BREADTHS if cells <= most)
    best, seen = _Chain(fit), {fit.spec}
    chains = [best] if best.serious else []
    for _ in range(MOST_STEPS):
        longer: list[_Chain] = []
        for chain in (chain for shorter in chains for chain in shorter.longer(breadth, seen)):
            if not chain.serious:
                return chain
            longer = sorted([*longer, chain], key=lambda each: each.faults)[:kept]
        chains = longer
        best = min([best, *chains], key=lambda each: each.faults)
    return best


def _allowed(fit: Fit, remedy: Remedy) -> Fit | None:
    """The remedied fit, unless it loses rows or answers another question."""
    if (after := tried(fit, remedy)) is None or after.design.n < fit.design.n:
        return None
    coarser = len(pd.unique(after.design.response)) <= 2 < len(pd.unique(fit.design.response))
    # Without a control that overlaps with it, the focus would take over that control's effect.
    confounded = remedy.kind == "drop" and fit.question.focus and after.estimates.rank < fit.estimates.rank
    return None if coarser or confounded else after


def why_unmended(fit: Fit, finding: Finding) -> str:
    if not finding.remedies:
        return checks_for(fit)[finding.check].no_remedy
    if any(remedy.kind != "rows" and _allowed(fit, remedy) for remedy in finding.remedies):
        return "It has remedies, but no chain that was tried ends with fewer findings."
    label = finding.remedies[0].label
    return f"Its remedy, “{label}”, leaves out rows or changes the question. That is for you to decide."


def _estimates(asked: list[Effect], fit: Fit) -> tuple[str, ...]:
    def described(effect: Effect) -> str:
        try:
            found = effect.of(fit)
        except RegressError as error:
            return str(error)
        low, high = number(found.conf_low, 3), number(found.conf_high, 3)
        said = (
            f"{effect.label} is {number(found.estimate, 3)} ({percent(fit.spec.confidence)}: {low} to {high})"
        )
        return said + (", as an average effect in the same units." if found.converted else ".")

    return tuple(map(described, asked))
