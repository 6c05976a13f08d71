"""One visitor's analysis and its history. Widgets call these; they hold no truth of their own."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.examples import open_example
from regress.ui.cache import fit_of, hold_once

MOST_UNDO_STEPS = 50
MOST_EARLIER_TABLES = 2


@dataclass(frozen=True)
class Refusal:
    """The last change that was refused. The shell shows it, with the ways out that the error allows."""

    message: str
    rows: tuple[Any, ...] = ()
    column: str | None = None
    attempt: Analysis | None = None


@dataclass
class Visit:
    analysis: Analysis | None = None
    past: list[Analysis] = field(default_factory=list)
    future: list[Analysis] = field(default_factory=list)
    refusal: Refusal | None = None
    set_aside: Analysis | None = None  # the visitor's own work, while a lab's data is open
    picks: dict[Any, Any] = field(default_factory=dict)  # what the pages show of it: not saved, nor undone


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
        analysis = replace(analysis, example=None)  # read anew, so its address could not bring it back
    state = visit()
    before, refusal, state.refusal = state.analysis, state.refusal, None
    # Settling how a column is read lets through the model that was refused for it.
    if refusal and refusal.column and refusal.attempt and before and analysis.spec == before.spec:
        retried = replace(analysis, spec=refusal.attempt.spec)
        analysis = analysis if problem_with(retried) else retried
    if analysis == before:
        return
    if before is not None:
        state.past = _recent([*state.past, before], analysis)
        if analysis.table is not before.table:
            state.set_aside = None
        if not analysis.table.frame.columns.equals(before.table.frame.columns):
            state.picks.clear()
    state.analysis, state.future = analysis, []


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
    with st.spinner("Fitting the model", show_time=True):  # appears only if the fit is slow
        error = problem_with(analysis)
    if error:
        refuse(error, analysis)
        return False
    adopt(analysis)
    return True


def edit(**changes: Any) -> bool:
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
    visit().refusal = Refusal(str(error), error.rows, error.column, analysis)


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
    """Old steps go once they would keep too many tables alive."""
    tables = {id(latest.table)}
    for age, step in enumerate(reversed(steps)):
        tables.add(id(step.table))
        if age == MOST_UNDO_STEPS or len(tables) > 1 + MOST_EARLIER_TABLES:
            return steps[len(steps) - age :]
    return steps
