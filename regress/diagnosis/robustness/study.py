"""What each kind of variant works from, and what it gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Unpack

from regress.design.derived import source_columns
from regress.design.formula import Formula, Term
from regress.design.roles import names_things
from regress.design.spec import Spec, SpecChanges
from regress.diagnosis.finding import Finding
from regress.diagnosis.findings import diagnose
from regress.diagnosis.robustness.effect import Effect, Estimate
from regress.diagnosis.structure.columns import candidates
from regress.inference.fit import Fit
from regress.inference.question import NUISANCE_LEVELS, focus_terms

MOST_GROUPINGS = 2
FEWEST_GROUPS = 3
ROWS_A_GROUP = 2  # on average, at least


@dataclass(frozen=True)
class Variant:
    label: str  # under its kind's heading
    phrase: str  # after "it loses significance": "without `Texas`"
    spec: Spec | None  # what a click adopts; None where no Spec says it
    measure: Callable[[], Estimate] = field(compare=False, repr=False)  # may raise RegressError


@dataclass(frozen=True)
class Remark:
    """What a kind of variant could not do, or did only in part."""

    sentence: str


@dataclass(frozen=True, eq=False)
class Study:
    fit: Fit
    effect: Effect
    diagnose: Callable[[Fit], Sequence[Finding]] = diagnose  # a page gives its cached one

    def variant(
        self, title: str, phrase: str, model: Formula | None = None, **changes: Unpack[SpecChanges]
    ) -> Variant:
        """One that is fitted afresh. Its Spec records that whoever adopts it had the results in view."""
        if model is not None:
            changes["formula"] = model.text
        spec = replace(self.fit.spec, chosen_by=self.fit.spec.chosen_by or "search")
        return self.fitted(title, phrase, replace(spec, **changes))

    def fitted(self, label: str, phrase: str, spec: Spec) -> Variant:
        return Variant(label, phrase, spec, lambda: self.effect.of(Fit(self.fit.data, spec)))

    @cached_property
    def findings(self) -> Sequence[Finding]:
        return [finding for finding in self.diagnose(self.fit) if finding.is_remark]

    @cached_property
    def focus_columns(self) -> set[str]:
        """All that the focus' own terms read, and so not controls."""
        terms = focus_terms(self.fit.design, self.effect.focus)
        return {name for term in terms for name in self.columns_of(term.term)}

    def columns_of(self, term: Term) -> list[str]:
        names = [name for factor in term for name in factor.columns]
        return source_columns(names, self.fit.design.table.columns)

    @cached_property
    def controls(self) -> dict[str, list[int]]:
        """Each column that is only adjusted for, with the positions of its estimated coefficients."""
        found: dict[str, list[int]] = {}
        for term in self.fit.design.layout.terms:
            for name in self.columns_of(term.term):
                found.setdefault(name, []).extend(j for j in term.columns if self.fit.parameters.kept[j])
        return {name: own for name, own in found.items() if own and name not in self.focus_columns}

    @cached_property
    def groupings(self) -> list[str]:
        """Those that the model names, then those that its findings name, then the table's other labels."""
        fit, design = self.fit, self.fit.design
        remedies = (
            one.spec for each in self.findings if each.check == "independence" for one in each.remedies
        )
        named = [*fit.spec.groupings, fit.spec.unit, *design.formula.absorbed]
        named += [name for spec in remedies for name in (*spec.groupings, spec.unit)]
        names = chain(filter(None, named), self._labels())
        kept: list[str] = []
        for name in (name for name in names if name in design.table and name not in self.focus_columns):
            codes = design.groups(name)
            is_new = not any((codes == design.groups(other)).all() for other in kept)
            if is_new and codes.min() >= 0 and FEWEST_GROUPS <= codes.max() + 1 <= design.n / ROWS_A_GROUP:
                kept.append(name)
            if len(kept) == MOST_GROUPINGS:
                break
        return kept

    def _labels(self) -> Iterator[str]:
        """A category with few levels that the model lacks may as well be an outcome, so it is passed over."""
        columns = list(candidates(self.fit))
        named = (each for each in columns if each.named_as_group or names_things(each.name))
        yield from (
            each.name
            for each in sorted(named, key=lambda each: -each.levels)
            if each.name not in self.controls
        )
        yield from (basis.label for basis, _ in self.fit.design.categories)
        yield from (each.name for each in columns if each.values is None and each.levels >= NUISANCE_LEVELS)
