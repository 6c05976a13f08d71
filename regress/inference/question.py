"""What the user asks of a model, resolved to linear functions of its coefficients."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array, Positions
from regress.design.derived import source_columns
from regress.design.design import Design
from regress.design.layout import TermColumns
from regress.errors import RegressError
from regress.inference.contrasts import Contrast, contrasts
from regress.inference.estimation.parameters import Parameters
from regress.wording import no_such, quoted

NUISANCE_LEVELS = 9  # a category with this many is there to be controlled for, not to be read


@dataclass(frozen=True, eq=False)
class Question:
    """The *answers* are the numbers that the user will read.

    With a focus they are its coefficients or, where it bends or interacts, its average effect over the rows.
    Without one they are the slopes, less the dummies of categories with many levels.
    """

    focus: str | None  # None also where the Spec's focus is not in the model
    predicts: bool
    terms: tuple[TermColumns, ...]  # those that the answers come from
    positions: Positions  # their estimated coefficients
    labels: tuple[str, ...]  # of the answers
    estimates: Array
    loadings: Array  # a row for each answer
    averaged: bool

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(quoted(label) + " (on average)" * self.averaged for label in self.labels)

    def answer(self, position: int) -> str:
        return (
            f"the {'average effect' if self.averaged else 'coefficient'} of {quoted(self.labels[position])}"
        )


def focus_choices(design: Design) -> list[str]:
    """Each column that the terms read, then each interaction."""
    columns = source_columns(design.formula.covariate_columns, design.table.columns)
    return [*columns, *(term.label for term in design.layout.terms if len(term.parts) > 1)]


def focus_terms(design: Design, focus: str | None) -> tuple[TermColumns, ...]:
    """The terms that are made of this column, or else the one that has this name."""
    terms, real = design.layout.terms, design.table.columns
    reading = (t for t in terms if any(focus in source_columns(factor.columns, real) for factor in t.term))
    parts = sorted((focus or "").replace(" ", "").split(":"))
    return tuple(reading) or tuple(t for t in terms if sorted(t.label.replace(" ", "").split(":")) == parts)


def bends(design: Design, focus: str) -> bool:
    """Whether its effect differs from row to row, as in a curve or an interaction."""
    terms = focus_terms(design, focus)
    return len(terms) > 1 or any(part.factor.degree > 1 for term in terms for part in term.parts)


def require_focus(design: Design) -> None:
    """For a focus that was typed. One that an edit of the model has left behind is only ignored."""
    if (focus := design.spec.focus) is not None and not focus_terms(design, focus):
        raise RegressError(no_such("covariate or term", focus, focus_choices(design)))


def question(design: Design, parameters: Parameters, effects: Array) -> Question:
    spec, kept = design.spec, parameters.kept
    terms = focus_terms(design, spec.focus) if spec.focus else ()
    focus = spec.focus if any(kept[term.columns].any() for term in terms) else None
    if focus is None:
        terms = design.layout.terms
        terms = tuple(t for t in terms if kept[t.columns].any() and not is_nuisance(design, t)) or terms
    positions = np.array([column for term in terms for column in term.columns if kept[column]], dtype=np.intp)
    positions = positions if len(positions) else np.flatnonzero(kept)
    labels = tuple(design.names[position] for position in positions)
    estimates, loadings = parameters.estimates[positions], parameters.basis[positions]
    if found := (contrasts(design, focus) if focus and bends(design, focus) else []):
        changes = [mean_change(design, parameters, one, *one.columns(design)) for one in found]
        labels, loadings = tuple(one.name for one in found), np.array(changes) @ parameters.working_basis
        estimates = loadings @ effects
    predicts = spec.purpose == "predict" or (spec.method == "ridge" and focus is None)
    return Question(focus, predicts, terms, positions, labels, estimates, loadings, bool(found))


def mean_change(design: Design, parameters: Parameters, contrast: Contrast, low: Array, high: Array) -> Array:
    """Of each of these columns, for one unit of the focus as the coefficients are scaled."""
    scale = parameters.scales.get((contrast.variable, 1))
    # Precision weights say how far to trust a row, not how many rows it stands for.
    shares = design.weights[contrast.rows] if design.spec.has_sampling_weights else None  # type: ignore[index]
    return np.average((high - low) / contrast.step, -1, shares) * (scale.divisor if scale else 1.0)


def is_calendar(term: TermColumns) -> bool:
    """A trend or a season is there to keep the others honest, not to be read."""
    return term.term[0].columns[0].startswith(("trend(", "season("))


def is_crossing(design: Design, term: TermColumns) -> bool:
    """A product with a category, in which a rare level may have too few rows for a coefficient."""
    return len(term.parts) > 1 and any(design.layout.variables[part.variable].levels for part in term.parts)


def is_nuisance(design: Design, term: TermColumns) -> bool:
    return any(len(design.layout.variables[part.variable].levels) >= NUISANCE_LEVELS for part in term.parts)
