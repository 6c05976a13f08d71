"""What the Data page's controls do to the analysis. Each is one undo step, and a refusal changes nothing."""

from collections.abc import Hashable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import TypedDict, Unpack

import pandas as pd
import streamlit as st

from regress.analysis import Analysis
from regress.design.build import formula_of, weights_of
from regress.design.derived import source_columns
from regress.design.design import grouping_columns
from regress.design.expression import columns_of
from regress.design.spec import Spec
from regress.design.steps import ACTIONS, prepare
from regress.design.suggest import suggest
from regress.errors import RegressError
from regress.inference.covariances import covariance_for
from regress.server.jobs import queued
from regress.tables import ReadOptions, Table, column_kind, read_table
from regress.tables.editing.conversion import value_text
from regress.tables.editing.preparation import ColumnType, Filter, Preparation, missing_code
from regress.tables.editing.step import Step
from regress.tables.options import Choice
from regress.ui import session
from regress.ui.cache import derived
from regress.wording import quoted

_SLOW_BYTES = 500_000  # a larger file gets a progress bar


def read_with_progress(raw: bytes, name: str, options: ReadOptions) -> Table:
    with ExitStack() as stack:
        bar = None
        if len(raw) > _SLOW_BYTES:
            bar = st.progress(0.0, "Reading the file")
            stack.callback(bar.empty)
            stack.enter_context(queued(len(raw) // 8))
        shown = 0.0

        def advance(share: float) -> None:
            nonlocal shown
            if bar is not None and share >= shown + 0.05:
                bar.progress(shown := share, "Reading the file")

        return read_table(raw, name=name, options=options, progress=advance)


def read_again(option: str, choice: Choice | None, column: str | None = None) -> None:
    """The same file with one option changed. Coming back to a sheet or a layout brings back its models."""
    analysis = session.current()
    if analysis is None or (source := analysis.table.source) is None:
        return
    old, visit = analysis.table, session.visit()
    visit.sheet_options[_sheet(old)] = old.options
    visit.sheet_models[_layout(old)] = len(old.frame), (analysis.spec, *analysis.pinned)
    try:
        options = old.options.choosing(option, choice, column)
        if option in ("member", "sheet"):
            file, member, _ = _sheet(old)
            wanted = (file, choice, None) if option == "member" else (file, member, choice)
            options = visit.sheet_options.get(wanted, options)
        table = read_with_progress(source, old.name, options)
    except RegressError as error:
        session.refuse(error)
        return
    if earlier := visit.sheet_models.get(_layout(table)):
        rows, specs = earlier
        same_rows = option == "footer" or rows == len(table.frame)
    elif table.frame.columns.equals(old.frame.columns):
        same_rows, specs = False, (analysis.spec, *analysis.pinned)
    else:
        same_rows, specs = False, (suggest(table.frame),)
    # Excluded rows are kept by number, which in another set of rows would name other observations.
    spec, *pinned = (spec if same_rows else replace(spec, excluded=()) for spec in specs)
    write_up = analysis.write_up if same_rows else replace(analysis.write_up, reasons=())
    session.adopt(Analysis(table, spec, tuple(dict.fromkeys(pinned)), write_up=write_up))


def _sheet(table: Table) -> tuple[Hashable, ...]:
    """Which sheet of which file, without keeping the file in memory."""
    chosen = {decision.option: decision.chosen for decision in table.decisions}
    return hash(table.source), chosen.get("member"), chosen.get("sheet")


def _layout(table: Table) -> Hashable:
    return _sheet(table), tuple(table.frame.columns)


def prepared(table: Table, preparation: Preparation) -> pd.DataFrame:
    return table.frame if preparation == Preparation() else derived(_prepared, table, preparation)


def _prepared(table: Table, preparation: Preparation) -> pd.DataFrame:
    return prepare(table.frame, preparation)


class _PreparationChanges(TypedDict, total=False):
    missing_codes: tuple[tuple[str, float | str], ...]
    filters: tuple[Filter, ...]
    titles: tuple[tuple[str, str], ...]


def set_preparation(**changes: Unpack[_PreparationChanges]) -> None:
    if analysis := session.current():
        _apply(analysis, replace(analysis.spec, preparation=replace(analysis.spec.preparation, **changes)))


def add_step(*steps: Step) -> None:
    if analysis := session.current():
        _set_steps(analysis, tuple(dict.fromkeys([*analysis.spec.preparation.steps, *steps])))


def remove_step(step: Step) -> None:
    if analysis := session.current():
        _set_steps(analysis, tuple(other for other in analysis.spec.preparation.steps if other != step))


def _set_steps(analysis: Analysis, steps: tuple[Step, ...]) -> None:
    """The model lets go of columns and rows that are no longer there."""
    before, spec = analysis.spec.preparation, analysis.spec
    spec = replace(spec, preparation=replace(before, steps=steps))
    changed = [ACTIONS[step.kind](step) for step in set(steps) ^ set(before.steps)]
    written = {name for action in changed for name in action.writes}
    try:
        frame = prepared(analysis.table, spec.preparation)
        gone = [name for name in prepared(analysis.table, before).columns if name not in frame.columns]
    except RegressError as error:
        session.refuse(error)
        return
    spec = replace(
        spec,
        references=tuple(entry for entry in spec.references if entry[0] not in written),
        excluded=() if any(action.renumbers for action in changed) else spec.excluded,
    )
    if gone and session.problem_with(replace(analysis, spec=spec)):
        try:
            spec = replace(
                spec,
                formula=_formula_without(analysis, *gone),
                label=None if spec.label in gone else spec.label,
            )
        except RegressError:  # the response itself has gone, as when it is stacked
            spec = replace(suggest(frame), preparation=spec.preparation)
    _apply(analysis, spec)


def set_title(column: str, title: str) -> None:
    if analysis := session.current():
        titles = dict(analysis.spec.preparation.titles) | {column: " ".join(title.split())}
        set_preparation(titles=tuple((name, text) for name, text in titles.items() if text))


def set_missing_codes(column: str, typed: list[str]) -> None:
    if (analysis := session.current()) is None:
        return
    entries = analysis.spec.preparation.missing_codes
    marked = {value_text(code): code for name, code in entries if name == column}
    try:
        codes = [marked[t] if t in marked else missing_code(analysis.table.frame[column], t) for t in typed]
    except RegressError as error:
        session.refuse(error)
        return
    others = [entry for entry in entries if entry[0] != column]
    set_preparation(missing_codes=(*others, *((column, code) for code in dict.fromkeys(codes))))


def set_label(column: str | None) -> None:
    if analysis := session.current():
        _retype(analysis, column, None, label=column)


def set_type(column: str, kind: ColumnType) -> None:
    if analysis := session.current():
        label = None if analysis.spec.label == column else analysis.spec.label
        as_read = column_kind(analysis.table.frame[column]) == kind
        _retype(analysis, column, None if as_read else kind, label)


def _retype(analysis: Analysis, column: str | None, kind: ColumnType | None, label: str | None) -> None:
    spec = analysis.spec
    types = tuple(entry for entry in spec.preparation.types if entry[0] != column)
    types += ((column, kind),) if column and kind else ()
    changed = replace(spec, label=label, preparation=replace(spec.preparation, types=types))
    if column and kind != "category":
        changed = replace(changed, references=tuple(entry for entry in spec.references if entry[0] != column))
    try:
        if column and spec.formula and (kind == "ignore" or label == column):
            changed = replace(changed, formula=_formula_without(analysis, column))
    except RegressError as error:
        session.refuse(error)
    else:
        _apply(analysis, changed)


def _formula_without(analysis: Analysis, *columns: str) -> str:
    spec = analysis.spec
    frame = prepared(analysis.table, spec.preparation)
    weights, formula = weights_of(frame, spec), formula_of(frame, spec)

    def among(names: Iterable[str]) -> list[str]:
        return [name for name in source_columns(names, frame.columns) if name in columns]

    groupings = (
        name for each in covariance_for(spec).required(spec) for name in grouping_columns(frame, each)
    )
    if used := among([*groupings, *(columns_of(weights) if weights else ())]):
        raise RegressError(f"The model uses {quoted(used[0])} for its weights or errors. Change that first.")
    if used := among(formula.response_columns):
        raise RegressError(f"{quoted(used[0])} is the model's response. Choose another response first.")
    terms = tuple(term for term in formula.terms if not any(among(factor.columns) for factor in term))
    offsets = tuple(offset for offset in formula.offsets if not among(columns_of(offset)))
    rest = replace(formula, terms=terms, offsets=offsets).absorbing(
        n for n in formula.absorbed if not among([n])
    )
    return spec.formula if rest == formula else rest.text


def _apply(analysis: Analysis, spec: Spec) -> None:
    try:
        prepared(analysis.table, spec.preparation)
    except RegressError as error:
        session.refuse(error)
        return
    # If the model already fails to fit, accept the change anyway: it may be a step towards fixing it.
    change = session.adopt if session.problem_with(analysis) else session.attempt
    change(replace(analysis, spec=spec))
