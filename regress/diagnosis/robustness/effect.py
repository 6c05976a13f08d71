"""The one number that the user asks about, measured on any variant of the model in the same units."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regress.core.blocks import Array
from regress.design.bases import Basis
from regress.design.derived import source_columns
from regress.design.design import Design
from regress.design.response import response_transform
from regress.design.rows import Cells
from regress.errors import RegressError
from regress.inference.contrasts import Contrast, contrasts
from regress.inference.covariances import Covariance
from regress.inference.estimation.estimability import estimable
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.inference.question import bends, focus_choices, focus_terms
from regress.wording import no_such, quoted

FEWEST_CONVERTED = 0.95  # the share of the rows whose effect must have a value on the other scale


class Estimate(NamedTuple):
    estimate: float
    conf_low: float
    conf_high: float
    p_value: float
    n: int
    converted: bool = False  # it is no coefficient of the variant, but its average effect in the fit's units


@dataclass(frozen=True, eq=False)
class Effect:
    """A coefficient of `fit`, or the average effect of a covariate that bends or interacts there."""

    fit: Model
    focus: str  # the column or term
    name: str
    position: int | None  # of the coefficient

    @property
    def label(self) -> str:
        return quoted(self.name) + (" (on average)" if self.position is None else "")

    @property
    def units(self) -> str:
        """What the effect is a change in."""
        estimates, response = self.fit.estimates, quoted(self.fit.design.response_label)
        return (
            f"the {estimates.words.linear} of {response}" if isinstance(estimates, Generalized) else response
        )

    def of(self, variant: Model, errors: Covariance | None = None) -> Estimate:
        """Refuses a variant that cannot estimate it."""
        value, loading, converted = self.function(variant)
        table = (errors or variant.uncertainty).t_table(np.array([value]), loading[None])
        _, _, _, p_value, low, high = table[0].tolist()
        if variant.estimates.unbounded(loading[None])[0]:
            raise RegressError(f"{self.label} has no finite estimate there.")
        return Estimate(value, low, high, p_value, variant.design.n, converted)

    def function(self, variant: Model) -> tuple[float, Array, bool]:
        """Its value in the variant, its loadings there, and whether it had to be converted."""
        design, own = variant.design, self.fit.design
        differenced = design.response_label == f"diff({own.response_label})"
        same_scale = variant.spec.family == self.fit.spec.family and (
            differenced or design.formula.response == own.formula.response
        )
        if not focus_terms(design, self.focus):
            raise RegressError(f"It has no {quoted(self.focus)}.")
        by_name = bends(own, self.focus) or not bends(design, self.focus)
        if self.position is not None and same_scale and by_name:
            for name in {self.name, f"diff({self.name})"} & set(design.names):
                position, parameters = design.names.index(name), variant.parameters
                if not parameters.kept[position] or parameters.null_space[position].any():
                    raise RegressError(f"There, {self.label} cannot be told apart from the other terms.")
                return float(parameters.estimates[position]), parameters.basis[position], False
        if self.position is not None and bends(own, self.focus):
            raise self._incomparable()  # one coefficient of a curve has no counterpart in another form
        value, loading = self._averaged(variant, same_scale)
        return value, loading, self.position is not None or not same_scale

    def _averaged(self, variant: Model, same_scale: bool) -> tuple[float, Array]:
        """The mean over the rows of what a change in the focus does, with the delta method's loadings."""
        design, estimates, contrast = variant.design, variant.estimates, self._contrast(variant.design)
        (low, high), steps = contrast.columns(design), self._steps(contrast)
        changes, gradients = estimates.solution.coefficients @ (high - low), high - low
        with np.errstate(all="ignore"):
            if not same_scale:
                (before, at_low), (after, at_high) = (
                    self._converted(variant, contrast, x) for x in (low, high)
                )
                changes, gradients = after - before, at_high - at_low
            known = np.isfinite(changes / steps) & np.isfinite(gradients).all(axis=0)
        if known.mean() < FEWEST_CONVERTED:
            raise self._incomparable()
        weights = design.weights if variant.spec.has_sampling_weights else None
        shares = np.ones(known.sum()) if weights is None else weights[contrast.rows][known]
        shares = shares / shares.sum() / steps[known]
        if not estimable(estimates, ((high - low)[:, known] @ shares)[:, None])[0]:
            raise self._incomparable()
        return float(changes[known] @ shares), gradients[:, known] @ shares @ variant.parameters.working_basis

    def _contrast(self, design: Design) -> Contrast:
        """A number may enter in another form, but a level must be the same level."""
        for contrast in contrasts(design, self.focus):
            if contrast.name == self.name or (contrast.frames and not self._variable[1].levels):
                return contrast
        raise self._incomparable()

    @cached_property
    def _variable(self) -> tuple[int, Basis]:
        """The form in which the focus first enters the fit, such as log(x)."""
        design = self.fit.design
        parts = (part for term in focus_terms(design, self.focus) for part in term.parts)
        reads = (p for p in parts if self.focus in source_columns(p.factor.columns, design.table.columns))
        if (part := next(reads, None)) is None:
            raise self._incomparable()
        return part.variable, design.layout.variables[part.variable]

    def _steps(self, contrast: Contrast) -> Array:
        """Each row's change in that form, as the fit scales it."""
        if not contrast.frames:
            return np.ones(len(contrast.rows))
        index, variable = self._variable
        low, high = (variable.replay(Cells(frame)) for frame in contrast.frames)
        scale = self.fit.parameters.scales.get((index, 1))
        return np.asarray((high - low) / (scale.divisor if scale else 1))

    def _converted(self, variant: Model, contrast: Contrast, columns: Array) -> tuple[Array, Array]:
        """On the fit's scale: each row's response if it had these columns; and the gradient of that."""
        design, estimates = variant.design, variant.estimates
        # A row keeps its own residual, so that a mean stays a mean on the way back from logs (Duan, 1983).
        start, moved = design.response[contrast.rows], columns - contrast.actual(design)
        shift = estimates.solution.coefficients @ moved
        if isinstance(estimates, Generalized):
            start, moved = estimates.linear[contrast.rows], columns
        step = 1e-4 * (float(start.std()) or 1.0)
        below, at, above = (self._on_own_scale(variant, start + shift + by) for by in (-step, 0, step))
        return at, moved * np.nan_to_num((above - below) / (2 * step))

    def _on_own_scale(self, variant: Model, values: Array) -> Array:
        own, estimates = self.fit, variant.estimates
        if isinstance(estimates, Generalized):
            values = estimates.family.mean(values)
        if variant.design.formula.response != own.design.formula.response:
            back, forth = response_transform(variant.design), response_transform(own.design)
            if back is None or forth is None or back.column != forth.column:
                raise self._incomparable()
            values = back.inverse(values, clamp=True)
            for step in forth.steps:
                values = step.apply(values)
        return own.estimates.family.link(values) if isinstance(own.estimates, Generalized) else values

    def _incomparable(self) -> RegressError:
        return RegressError(f"Its estimate of {self.label} cannot be put in the same units.")


def effects(fit: Model, focus: str) -> list[Effect]:
    """A number has one, and a category one for each level but the reference."""
    design, parameters = fit.design, fit.parameters
    if bends(design, focus) and (found := contrasts(design, focus)):
        return [Effect(fit, focus, contrast.name, None) for contrast in found]
    columns = (column for term in focus_terms(design, focus) for column in term.columns)
    return [Effect(fit, focus, design.names[column], column) for column in columns if parameters.kept[column]]


def effect_named(fit: Model, name: str | None) -> Effect:
    """By column, term or coefficient. With no name, the fit's focus, or else its first covariate."""
    fit.estimates.require("tests")
    design, choices = fit.design, focus_choices(fit.design)
    wanted = name or fit.question.focus
    if wanted is None or focus_terms(design, wanted):
        unbounded = fit.estimates.unbounded(fit.parameters.basis)
        for each in (each for focus in ([wanted] if wanted else choices) for each in effects(fit, focus)):
            if wanted or each.position is None or not unbounded[each.position]:
                return each
        subject = (
            f"{quoted(wanted)} has no estimate" if wanted else "The model has no slope with a finite estimate"
        )
        raise RegressError(f"{subject}, so there is no conclusion to test.")
    for focus in choices:
        if focus in wanted and (named := [each for each in effects(fit, focus) if each.name == wanted]):
            return named[0]
    for term in design.layout.terms:  # one coefficient of an interaction or a curve
        for column in term.columns:
            if design.names[column] == wanted and fit.parameters.kept[column]:
                return Effect(fit, term.label, wanted, column)
    raise RegressError(no_such("covariate or coefficient", str(wanted), [*choices, *design.names]))
