"""What the user asks of a model, resolved to linear functions of its coefficients."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions
from regress.design.derived import source_columns
from regress.design.design import Design
from regress.design.layout import TermColumns
from regress.errors import RegressError
from regress.inference.estimation.parameters import Parameters
from regress.wording import no_such, quoted

NUISANCE_LEVELS = 9  # a category with this many is there to be controlled for, not to be read
AVERAGED_ROWS = 20_000
STEP = 1e-4  # of a numerical derivative, as a share of the covariate's SD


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
    names: tuple[str, ...]  # of the answers, ready for a sentence
    estimates: Array
    loadings: Array  # a row for each answer


class Contrast(NamedTuple):
    """Two versions of the same rows. Their difference, over `step`, is the effect of the focus."""

    name: str
    low: pd.DataFrame
    high: pd.DataFrame
    step: float
    rows: Positions  # among those in use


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
        terms = tuple(t for t in terms if kept[t.columns].any() and not _is_nuisance(design, t)) or terms
    positions = np.array([column for term in terms for column in term.columns if kept[column]], dtype=np.intp)
    positions = positions if len(positions) else np.flatnonzero(kept)
    names = tuple(quoted(design.names[position]) for position in positions)
    estimates, loadings = parameters.estimates[positions], parameters.basis[positions]
    bends = len(terms) > 1 or any(part.factor.degree > 1 for term in terms for part in term.parts)
    if focus and bends and (found := contrasts(design, focus)):
        changes = np.array([_mean_change(design, contrast) for contrast in found])
        names = tuple(f"{quoted(contrast.name)} (on average)" for contrast in found)
        loadings = changes @ parameters.working_basis
        estimates = loadings @ effects
    return Question(focus, spec.purpose == "predict", terms, positions, names, estimates, loadings)


def _is_nuisance(design: Design, term: TermColumns) -> bool:
    return any(len(design.layout.variables[part.variable].levels) >= NUISANCE_LEVELS for part in term.parts)


def contrasts(design: Design, focus: str) -> list[Contrast]:
    """Each level against the reference, or a small step in a number. None for an interaction."""
    read = [
        name
        for name in design.formula.covariate_columns
        if focus == name or focus in source_columns([name], design.table.columns)
    ]
    if not read:
        return []
    sample = sample_positions(design.n, AVERAGED_ROWS, design.response)
    rows = design.only(sample)[0]
    for variable, codes in design.categories:
        if variable.label == read[0]:
            values = design.column(read[0]).iloc[np.unique(codes, return_index=True)[1]]
            at = [
                rows.assign(**{read[0]: values.array.take([level] * len(rows))})
                for level in range(len(values))
            ]
            return [
                Contrast(f"{read[0]}[{level}]", at[variable.reference], frame, 1.0, sample)
                for level, frame in zip(variable.levels, at, strict=True)
                if frame is not at[variable.reference]
            ]
    if not all(pd.api.types.is_numeric_dtype(rows[name]) for name in read):
        return []
    numbers = rows[read].astype(float)
    if len(ends := np.unique(numbers)) == 2:
        low, high = (rows.assign(**dict.fromkeys(read, end)) for end in ends)
        return [Contrast(read[0], low, high, float(ends[1] - ends[0]), sample)]
    step = STEP * (float(numbers[read[0]].std()) or 1.0)
    low, high = (rows.assign(**{name: numbers[name] + by for name in read}) for by in (-step / 2, step / 2))
    return [Contrast(read[0], low, high, step, sample)]


def working_columns(design: Design, frame: pd.DataFrame) -> tuple[Array, Array | float]:
    """Transposed, and NaN in the rows that the model cannot take; and the offset."""
    with np.errstate(all="ignore"):
        source, offset, problems = design.replay(frame, ())
        columns = np.empty((source.width, len(frame)))
        source.fill(slice(None), columns)
    for problem in problems:
        columns[:, problem.rows] = np.nan
    return columns, offset


def _mean_change(design: Design, contrast: Contrast) -> Array:
    change = working_columns(design, contrast.high)[0] - working_columns(design, contrast.low)[0]
    known = np.isfinite(change).all(axis=0)
    return change[:, known].sum(axis=1) / (max(known.sum(), 1) * contrast.step)
