"""What a fault does to the answers that the user asked for."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from regress.core.blocks import Array
from regress.core.trial import Trial
from regress.diagnosis import policy
from regress.diagnosis.search.missing_terms import MissingTerm
from regress.diagnosis.search.subject import Subject
from regress.inference.contrasts import Contrast, contrasts
from regress.inference.fit import Fit
from regress.inference.question import mean_change
from regress.wording import number


def goes(fit: Fit, position: int, change: float) -> str:
    before = fit.question.estimates[position]
    return f"{fit.question.answer(position)} goes from {number(before, 3)} to {number(before + change, 3)}"


class Move:
    """The gravest of these changes, one for each answer."""

    def __init__(self, fit: Fit, changes: Array) -> None:
        before, errors = fit.question.estimates, fit.uncertainty.std_errors(fit.question.loadings)
        sizes = np.abs(changes) / np.where(errors > 0, errors, np.inf)
        # On large data a standard error is tiny, so that alone would make every curve matter.
        visible = np.abs(changes) >= policy.LEAST_CHANGE * np.abs(before)
        grave = visible & (sizes >= policy.SLOPE_SHIFT)
        worst = int(np.argmax(sizes * grave if grave.any() else sizes))
        self.matters, self.in_errors = bool(grave.any()), float(sizes[worst])
        self.grave = [name for name, moved in zip(fit.question.names, grave, strict=True) if moved]
        self.clause = goes(fit, worst, changes[worst])

    def __str__(self) -> str:
        return f"{self.clause}, a move of {number(self.in_errors, 2)} standard errors"


class Curve:
    """The missing terms, added to the fit `straight`."""

    def __init__(self, subject: Subject, straight: Trial, terms: Sequence[MissingTerm]) -> None:
        self.subject, self.straight, self.fit = subject, straight, subject.fit
        question = self.fit.question
        found = contrasts(self.fit.design, question.focus) if question.focus else []
        self.contrasts = found if tuple(one.name for one in found) == question.labels else []
        # A curve in the fitted value bends every slope, so only an average effect can be compared under it.
        self.terms = [one for one in terms if self.contrasts or one.candidate.covariates[0].expression]

    @cached_property
    def _solved(self) -> tuple[Array, Array]:
        """The terms' own coefficients, and the part of the fit's effects that they take over."""
        columns, straight = np.vstack([term.columns for term in self.terms]), self.straight
        left, lengths = straight.unexplained(columns), straight.lengths(columns)
        products = left @ left.T / lengths / lengths[:, None]
        own = np.linalg.lstsq(products, left @ straight.residuals / lengths, rcond=1e-11)[0] / lengths
        return own, straight.regress(straight.times_scale(own @ columns))

    @cached_property
    def move(self) -> Move:
        fit, question = self.fit, self.fit.question
        if not self.terms:
            return Move(fit, np.zeros(len(question.labels)))
        changes = -question.loadings @ self._solved[1]
        if self.contrasts:
            own = [mean_change(fit.design, fit.parameters, one, *self._bend(one)) for one in self.contrasts]
            return Move(fit, changes + own)
        # Beside its own square or product, a slope means something else.
        bent = [{one.label for one in term.candidate.covariates} for term in self.terms]
        layout = fit.design.layout
        made_of = [
            {layout.variables[index].label for index, _ in layout.columns[at]} for at in question.positions
        ]
        comparable = [not any(own <= labels for labels in bent) for own in made_of]
        return Move(fit, changes if question.averaged else changes * comparable)

    def _bend(self, contrast: Contrast) -> Array:
        """The terms' sum in each row, at the low and at the high value of the focus."""
        fit, rows, sums = self.fit, contrast.rows, []
        layout, coefficients = fit.design.layout, fit.parameters.working_basis @ fit.estimates.effects
        actual = contrast.actual(fit.design)
        for values, columns in zip((contrast.low, contrast.high), contrast.columns(fit.design), strict=True):
            at = {one.label: own for one, own in zip(layout.variables, values, strict=True)}
            fitted = fit.estimates.linear[rows] + coefficients @ (columns - actual)
            parts = [
                term.candidate.shape(
                    *(
                        at.get(one.label, one.values[rows]) if one.expression else fitted
                        for one in term.candidate.covariates
                    )
                )
                for term in self.terms
            ]
            sums.append(self._solved[0] @ np.vstack(parts))
        return np.array(sums)

    @cached_property
    def _uneven(self) -> tuple[float, tuple[float, float]]:
        fit, found = self.fit, [(0.0, (0.0, 0.0))]
        remaining = (
            fit.parameters.working_basis @ (fit.estimates.effects - self._solved[1]) if self.contrasts else 0
        )
        for contrast in self.contrasts:
            low, high = self._bend(contrast)
            own, values = (high - low) / contrast.step, fit.design.values[contrast.variable][contrast.rows]
            if fit.design.layout.variables[contrast.variable].levels:
                values = values == contrast.high[contrast.variable]
            size = np.std(self.subject.weighted(own - own.mean(), contrast.rows)) * np.std(values)
            low, high = contrast.columns(fit.design)
            scale = fit.parameters.scales.get((contrast.variable, 1))
            effects = (own + remaining @ (high - low) / contrast.step) * (scale.divisor if scale else 1)
            found.append((float(size / self.straight.sigma), tuple(np.quantile(effects, [0.05, 0.95]))))
        return max(found)

    @property
    def unevenness(self) -> float:
        """How much the terms make the focus's effect differ between rows: the SD for one SD of it, in σ."""
        return self._uneven[0]

    @property
    def effects(self) -> tuple[float, float]:
        """The range of that effect in nine rows of ten."""
        return self._uneven[1]
