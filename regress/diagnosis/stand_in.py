"""A model with a large category is searched as its absorbed twin: the same fit, in a few columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from regress.design.build import formula_of
from regress.design.formula import Term
from regress.design.refusals import worth_absorbing
from regress.design.sparse_columns import sparse_terms
from regress.diagnosis.finding import Finding, Remedy
from regress.diagnosis.kept_rows import KeptRows
from regress.diagnosis.unshrunk import Unshrunk
from regress.errors import RegressError
from regress.inference.estimators import RidgeEstimates, RobustEstimates
from regress.inference.fit import Fit
from regress.inference.question import focus_terms


@dataclass(frozen=True)
class StandIn:
    original: Fit
    fit: Fit
    term: Term  # the original's, which `fit` absorbs

    @property
    def tested(self) -> Fit:
        """What the textbook tests are run on."""
        return self.original

    def restored(self, finding: Finding) -> Finding:
        """With remedies that keep the category in the formula."""
        return replace(finding, find_remedies=partial(self._remedies, finding.find_remedies))

    def _remedies(self, find: Callable[[], tuple[Remedy, ...]]) -> tuple[Remedy, ...]:
        return tuple(replace(one, spec=replace(one.spec, formula=self._formula(one))) for one in find())

    def _formula(self, remedy: Remedy) -> str:
        if remedy.spec.formula == self.fit.spec.formula:
            return self.original.spec.formula
        formula = formula_of(self.original.design.table, remedy.spec)
        formula = formula.absorbing(name for name in formula.absorbed if name not in self.term[0].columns)
        return replace(formula, terms=(*formula.terms, self.term)).text


def stand_in(fit: Fit) -> StandIn | KeptRows | Unshrunk | None:
    """None where the model is small, cannot absorb, or is about the category's own coefficients."""
    if isinstance(fit.estimates, RobustEstimates):
        return KeptRows.of(fit, fit.estimates)
    if isinstance(fit.estimates, RidgeEstimates):
        return Unshrunk.of(fit)
    design, formula = fit.design, fit.design.formula
    category = worth_absorbing(design.layout, design.n)
    for term in sparse_terms(design) if formula.has_constant else ():
        asked = design.spec.focus and term in focus_terms(design, design.spec.focus)
        if category and design.layout.variables[term.parts[0].variable] is category and not asked:
            try:
                twin = fit.refit(formula=formula.absorbing([*formula.absorbed, category.label]).text)
            except RegressError:
                return None
            return StandIn(fit, twin, term.term)
    return None
