"""One visitor's analysis and its history. Widgets show the analysis, and change it only through here."""

from collections.abc import Hashable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import streamlit as st

from regress.analysis import Analysis
from regress.design.derived import source_columns
from regress.design.expression import columns_of
from regress.design.notation import parse_formula_tree
from regress.design.spec import Spec, SpecChanges
from regress.errors import RegressError
from regress.examples import open_example
from regress.inference.question import focus_terms
from regress.server.turns import is_crowded
from regress.tables import ReadOptions
from regress.ui.cache import fit_of, hold_once

MOST_UNDO_STEPS = 50
# Undo reaches back through this many earlier tables, and through more while all together are small.
MOST_EARLIER_TABLES, MOST_CELLS_KEPT = 2, 10_000_000


@dataclass(frozen=True)
class Refusal:
    """The last change that was refused. The shell shows it, with the fixes that the error allows."""

    message: str
    rows: tuple[Any, ...] = ()
    column: str | None = None
    attempt: Analysis | None = None
    way_out: tuple[str, str] | None = None


@dataclass
class Visit:
    analysis: Analysis | None = None
    past: list[Analysis] = field(default_factory=list)
    future: list[Analysis] = field(default_factory=list)
    refusal: Refusal | None = None
    set_aside: Analysis | None = None  # the visitor's own work, while a lab's data is open
    picks: dict[str, Any] = field(default_factory=dict)  # choices of what to show: not saved or undone
    # For each sheet that the visitor has left: how it was read; its number of rows, its model and its pins.
    sheet_options: dict[Hashable, ReadOptions] = field(default_factory=dict)
    sheet_models: dict[Hashable, tuple[int, tuple[Spec, ...]]] = field(default_factory=dict)


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]


def current() -> Analysis | None:
    return visit().analysis


def adopt(analysis: Analysis) -> None:
    """Make this the analysis, as one undo step, whether or not its model fits."""
    hold_once(analysis.table)
    if analysis.example and analysis.table.digest != open_example(analysis.example).table.digest:
        analysis = replace(analysis, example=None)  # read another way, it is no longer the shipped example
    state = visit()
    before, refusal, state.refusal = state.analysis, state.refusal, None
    if before is not None:
        analysis = _with_refused_model(before, analysis, refusal)
        # Cleaning belongs to the table, so the pinned models follow a change in it.
        if analysis.pinned == before.pinned and cleaned_like(analysis.spec, before.spec) != before.spec:
            analysis = replace(analysis, pinned=pins_cleaned_alike(analysis))
        if analysis == before:
            return
        state.past = _recent([*state.past, before], analysis)
        if analysis.table is not before.table:
            state.set_aside = None
        if not analysis.table.frame.columns.equals(before.table.frame.columns):
            state.picks.clear()
    state.analysis, state.future = analysis, []


def _with_refused_model(before: Analysis, analysis: Analysis, refusal: Refusal | None) -> Analysis:
    """A model that was refused over an unsettled column is tried again once the table has been read anew."""
    if refusal and refusal.column and refusal.attempt and analysis.spec == before.spec:
        retried = replace(analysis, spec=refusal.attempt.spec)
        return analysis if problem_with(retried) else retried
    return analysis


def cleaned_like(source: Spec, spec: Spec) -> Spec:
    """`spec` with what `source` says of the table: missing codes, types, filters and the rows' names."""
    retyped = {column for column, _ in set(source.preparation.types) ^ set(spec.preparation.types)}
    references = tuple(entry for entry in spec.references if entry[0] not in retyped)
    return replace(spec, preparation=source.preparation, label=source.label, references=references)


def pins_cleaned_alike(analysis: Analysis) -> tuple[Spec, ...]:
    return tuple(dict.fromkeys(cleaned_like(analysis.spec, pin) for pin in analysis.pinned))


def borrow(analysis: Analysis) -> None:
    """Open a lab's data. The visitor's own work waits for `give_back`, however many labs follow."""
    own = visit().set_aside or current()
    adopt(analysis)
    visit().set_aside = own


def give_back() -> None:
    if (own := visit().set_aside) is not None:
        adopt(own)


def attempt(analysis: Analysis) -> bool:
    """Adopt it if its model fits. Otherwise the last good one stays, and the refusal is shown."""
    # The spinner appears only if the fit is slow, but always starts a thread.
    with nullcontext() if is_crowded() else st.spinner("Fitting the model", show_time=True):
        error = problem_with(analysis)
    if error:
        refuse(error, analysis)
        return False
    adopt(_tidied(analysis))
    return True


def _tidied(analysis: Analysis) -> Analysis:
    """Without a focus that has left the model, or the record of how another response's model was chosen."""
    spec, before = analysis.spec, current()
    if not spec.formula or not (spec.focus or spec.chosen_by):
        return analysis
    design = fit_of(analysis.table, spec).design
    if not focus_terms(design, spec.focus):
        spec = replace(spec, focus=None)
    if (
        before
        and before.spec.chosen_by
        and before.spec.formula != spec.formula
        and spec not in analysis.pinned
    ):
        earlier = columns_of(parse_formula_tree(before.spec.formula)[0])
        if set(source_columns(earlier)).isdisjoint(source_columns(design.formula.response_columns)):
            spec = replace(spec, chosen_by=None, chosen_from=None)
    return replace(analysis, spec=spec)


def edit(**changes: Unpack[SpecChanges]) -> bool:
    """`attempt` with these fields of the Spec changed."""
    analysis = current()
    if analysis is None:
        return False
    try:
        return attempt(replace(analysis, spec=replace(analysis.spec, **changes)))
    except RegressError as error:
        refuse(error)
        return False


def exclude(rows: Iterable[Any], analysis: Analysis | None = None) -> None:
    """Leave these rows, named by the frame's index, out of the current analysis or of a refused one."""
    if analysis := analysis or current():
        excluded = tuple(sorted({*analysis.spec.excluded, *map(int, rows)}))
        attempt(replace(analysis, spec=replace(analysis.spec, excluded=excluded)))


def refuse(error: RegressError, analysis: Analysis | None = None) -> None:
    visit().refusal = Refusal(str(error), error.rows, error.column, analysis, error.way_out)


def dismiss() -> None:
    visit().refusal = None


def problem_with(analysis: Analysis) -> RegressError | None:
    try:
        if analysis.spec.formula:
            fit_of(analysis.table, analysis.spec)
    except RegressError as error:
        return error
    return None


def undo() -> None:
    _travel(visit().past, visit().future)


def redo() -> None:
    _travel(visit().future, visit().past)


def _travel(source: list[Analysis], target: list[Analysis]) -> None:
    state = visit()
    if source and state.analysis is not None:
        target.append(state.analysis)
        state.analysis, state.refusal = source.pop(), None
        if state.set_aside is not None and state.set_aside.table is state.analysis.table:
            state.set_aside = None


def _recent(steps: list[Analysis], latest: Analysis) -> list[Analysis]:
    """Drops the oldest steps where there are too many, or their tables take too much memory."""
    cells = {id(latest.table): latest.table.frame.size}
    for age, step in enumerate(reversed(steps)):
        cells[id(step.table)] = step.table.frame.size + len(step.table.source or b"") // 8
        too_large = len(cells) > 1 + MOST_EARLIER_TABLES and sum(cells.values()) > MOST_CELLS_KEPT
        if age == MOST_UNDO_STEPS or too_large:
            return steps[len(steps) - age :]
    return steps
