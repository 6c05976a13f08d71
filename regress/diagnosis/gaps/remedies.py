"""Remedies that bring back rows lost to gaps. Multiple imputation is no changed Spec: see `Fit.imputed`."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from regress.design.derived import source_columns
from regress.design.design import Design
from regress.design.formula import Factor, Formula
from regress.design.gaps import FEWEST_GAPS, Gaps
from regress.design.levels import is_category
from regress.design.spec import Spec
from regress.design.steps.gaps import blank_means_none, fill_and_flag, flag_of
from regress.design.syntax import Name
from regress.diagnosis.finding import Remedy
from regress.diagnosis.stakes import Move
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.tables.editing.step import Step
from regress.wording import count, names, quoted

MOST_LEFT_OUT = 3  # columns
MANY_BLANKS = 0.05  # a category with fewer, and no other sign, has more likely just lost some cells


def attempted(fit: Fit, spec: Spec) -> Fit | None:
    try:
        return Fit(fit.data, spec)
    except RegressError:
        return None


def with_step(spec: Spec, step: Step) -> Spec:
    return replace(spec, preparation=replace(spec.preparation, steps=(*spec.preparation.steps, step)))


def without(design: Design, columns: Collection[str]) -> Formula:
    """The model less every term that reads one of these columns."""
    kept = (
        term
        for term in design.formula.terms
        if not any(name in columns for part in term for name in source_columns(part.columns, design.table))
    )
    return replace(design.formula, terms=tuple(kept))


def for_gaps(fit: Fit, gaps: Gaps) -> tuple[Remedy, ...]:
    """Filling biases slopes, so it comes first only for predictions, and never serves a focus."""
    none, fewer, filled = none_remedy(fit, gaps), _fewer_columns(fit, gaps), _filled(fit, gaps)
    order = [filled, fewer] if fit.question.predicts else [fewer]
    order.insert(0 if gaps.witnesses else len(order), none)
    found = list(_recovering(fit, order))
    if found and not (fit.question.predicts or fit.question.focus):
        found += _recovering(fit, [filled])
    return tuple(found)


def _recovering(fit: Fit, remedies: list[Remedy | None]) -> Iterator[Remedy]:
    for remedy in filter(None, remedies):
        if (after := attempted(fit, remedy.spec)) and after.design.n > fit.design.n:
            yield replace(
                remedy, reason=f"{remedy.reason} The model then has {count(after.design.n, 'row')}."
            )


def none_remedy(fit: Fit, gaps: Gaps) -> Remedy | None:
    table, columns = fit.design.table, []
    plain = {basis.label for basis, _ in fit.design.measurements}  # a logarithm could not take 0
    for name in gaps.covariates:
        if is_category(cells := table[name]):
            suits = name in gaps.witnesses or gaps.blank[name].mean() >= MANY_BLANKS
        else:  # an amount such as an area can be 0, but the year in which a garage was built cannot
            is_amount = cells.dtype.kind in "fiu" and 0 <= 2 * cells.min() <= cells.median()
            suits = name in gaps.witnesses and name in plain and is_amount
        columns += [name] * bool(suits)
    if not columns:
        return None
    reason = (
        f"Blank cells of {names(columns)} become a level of their own, or 0 in a number. That is right if a "
        "blank says that there is no such thing, and not if the value is only unknown."
    )
    which = quoted(columns[0]) if len(columns) == 1 else f"{len(columns)} columns"
    return Remedy(
        f"NA means none in {which}", reason, with_step(fit.spec, blank_means_none(table, columns)), "data"
    )


def _fewer_columns(fit: Fit, gaps: Gaps) -> Remedy | None:
    """The fewest columns that bring back half of the rows. Never the focus, or a control that it needs."""
    design, question = fit.design, fit.question
    asked = (
        [name for term in question.terms for part in term.term for name in part.columns]
        if question.focus
        else []
    )
    spare = [name for name in gaps.covariates if name not in source_columns(asked, design.table)]
    for size in range(1, min(len(spare), MOST_LEFT_OUT) + 1):
        columns = spare[:size]
        others = [rows for name, rows in gaps.blank.items() if name not in columns]
        still_lost = gaps.answered & np.logical_or.reduce(others) if others else np.zeros(1, dtype=bool)
        if 2 * still_lost.sum() <= gaps.answered.sum() and (formula := without(design, columns)).terms:
            if question.focus and _needs_control(fit, formula):
                return None
            reason = "The other coefficients then no longer allow for " + ("it." if size == 1 else "them.")
            return Remedy(
                f"Leave out {names(columns)}", reason, replace(fit.spec, formula=formula.text), "data"
            )
    return None


def _needs_control(fit: Fit, formula: Formula) -> bool:
    """Whether the focus moves under this smaller formula, on the same rows."""
    frame, spec = fit.design.only(np.arange(fit.design.n))
    try:
        after = Fit(frame, replace(spec, formula=formula.text)).question
    except RegressError:
        return True
    return after.labels != fit.question.labels or Move(fit, after.estimates - fit.question.estimates).matters


def _filled(fit: Fit, gaps: Gaps) -> Remedy | None:
    design = fit.design
    if not (columns := [name for name in gaps.covariates if design.table[name].dtype.kind not in "Mm"]):
        return None
    step = fill_and_flag(design.table, columns)
    # Columns that are blank together share a flag, and a flag for a row or two would only fit those rows.
    blank = {name: gaps.blank[name] & gaps.answered for name in step.columns}
    flagged = {rows.tobytes(): name for name, rows in reversed(blank.items()) if rows.sum() >= FEWEST_GAPS}
    flags = ((Factor(Name(flag_of(name))),) for name in step.columns if name in flagged.values())
    formula = replace(design.formula, terms=(*design.formula.terms, *flags))
    reason = (
        "A blank number takes its column's median, and a new term marks it; a blank category is a level. New "
        "rows with gaps get predictions too. It biases the slopes, so do not read them as effects."
    )
    return Remedy(
        "Fill and flag, for prediction",
        reason,
        replace(with_step(fit.spec, step), formula=formula.text),
        "filling",
    )
