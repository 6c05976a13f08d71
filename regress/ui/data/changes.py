"""What the Data page's controls do to the analysis. Each is one undo step, and a refusal changes nothing."""

from collections.abc import Hashable
from contextlib import ExitStack
from dataclasses import replace
from typing import TypedDict, Unpack

import pandas as pd
import streamlit as st

from regress.analysis import Analysis
from regress.design.build import formula_of, weights_of
from regress.design.expression import columns_of
from regress.design.spec import Spec
from regress.design.suggest import suggest_spec
from regress.errors import RegressError
from regress.inference.covariances import covariance_for
from regress.tables import ReadOptions, Table, column_kind, prepare, read_table
from regress.tables.editing.conversion import value_text
from regress.tables.editing.preparation import ColumnType, Filter, Preparation, missing_code
from regress.tables.options import Choice
from regress.ui import session
from regress.ui.cache import derived, queued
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
        if option == "sheet":
            options = visit.sheet_options.get((hash(source), choice), options)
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
        same_rows, specs = False, (suggest_spec(table.frame),)
    # Excluded rows are kept by number, which in another set of rows would name other observations.
    spec, *pinned = (spec if same_rows else replace(spec, excluded=()) for spec in specs)
    session.adopt(Analysis(table, spec, tuple(dict.fromkeys(pinned))))


def _sheet(table: Table) -> Hashable:
    """Which sheet of which file, without keeping the file in memory."""
    return hash(table.source), next((d.chosen for d in table.decisions if d.option == "sheet"), None)


def _layout(table: Table) -> Hashable:
    return _sheet(table), tuple(table.frame.columns)


def prepared(table: Table, preparation: Preparation) -> pd.DataFrame:
    return table.frame if preparation == Preparation() else derived(_prepared, table, preparation)


def _prepared(table: Table, preparation: Preparation) -> pd.DataFrame:
    return prepare(table.frame, preparation)


class _PreparationChanges(TypedDict, total=False):
    missing_codes: tuple[tuple[str, float | str], ...]
    filters: tuple[Filter, ...]


def set_preparation(**changes: Unpack[_PreparationChanges]) -> None:
    if analysis := session.current():
        _apply(analysis, replace(analysis.spec, preparation=replace(analysis.spec.preparation, **changes)))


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


def _formula_without(analysis: Analysis, column: str) -> str:
    spec = analysis.spec
    frame = prepared(analysis.table, spec.preparation)
    weights = weights_of(frame, spec)
    if column in covariance_for(spec).required(spec) or (weights and column in columns_of(weights)):
        raise RegressError(f"The model uses {quoted(column)} for its weights or errors. Change that first.")
    formula = formula_of(frame, spec)
    if column in formula.response_columns:
        raise RegressError(f"{quoted(column)} is the model's response. Choose another response first.")
    terms = tuple(term for term in formula.terms if all(column not in factor.columns for factor in term))
    return spec.formula if terms == formula.terms else replace(formula, terms=terms).text


def _apply(analysis: Analysis, spec: Spec) -> None:
    try:
        prepared(analysis.table, spec.preparation)
    except RegressError as error:
        session.refuse(error)
        return
    # If the model already fails to fit, accept the change anyway: it may be a step towards fixing it.
    change = session.adopt if session.problem_with(analysis) else session.attempt
    change(replace(analysis, spec=spec))
