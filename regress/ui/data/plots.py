"""The Data page's plots. Which columns they show is only a view, and no part of the analysis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from regress.analysis import Analysis
from regress.core.sampling import sample_positions
from regress.design.build import formula_of
from regress.design.design import row_names
from regress.errors import RegressError
from regress.figures.explore import response_against, scatter_matrix
from regress.tables import Preparation, Table, column_kind, identifier_columns
from regress.tables.columns import as_numbers
from regress.tables.summary import association, correlations
from regress.ui.cache import derived
from regress.ui.data.changes import prepared
from regress.ui.widgets import chart, pick, working

MOST_POINTS = 2_000
MOST_CORRELATED_ROWS = 100_000
_FEW_LEVELS = 20


@dataclass(frozen=True)
class _View:
    sample: pd.DataFrame
    row_names: list[str]
    rows: int
    numbers: list[str]  # and dates
    categories: list[str]


def _view(table: Table, preparation: Preparation, label: str | None) -> _View:
    frame = prepared(table, preparation)
    positions = sample_positions(len(frame), MOST_POINTS)
    sample, names_of_rows = frame.iloc[positions], {*identifier_columns(frame), label}
    kinds = {
        str(name): column_kind(column)
        for name, column in sample.items()
        if name not in names_of_rows and column.count()
    }
    names = row_names(frame, label, positions)
    return _View(
        sample,
        names if label else [f"Row {name}" for name in names],
        len(frame),
        [name for name, kind in kinds.items() if kind != "category"],
        [name for name, kind in kinds.items() if kind == "category"],
    )


def _view_of(analysis: Analysis, least: int) -> _View:
    view = derived(_view, analysis.table, analysis.spec.preparation, analysis.spec.label)
    if len(view.numbers) < least:
        needed = "a column" if least == 1 else "two columns"
        raise RegressError(
            f"This needs {needed} of numbers. If one was read as a category, change its type under Overview."
        )
    return view


def _in_model(analysis: Analysis, view: _View, any_response: bool = False) -> list[str]:
    """The number columns, with the model's response first and its covariates next."""
    try:
        formula = formula_of(prepared(analysis.table, analysis.spec.preparation), analysis.spec)
    except RegressError:
        return view.numbers
    used = [*formula.response_columns, *formula.covariate_columns]
    available = {*view.numbers, *set(formula.response_columns * any_response).intersection(view.categories)}
    return [name for name in dict.fromkeys([*used, *view.numbers]) if name in available]


def _sample_note(shown: int, rows: int) -> None:
    if shown < rows:
        st.caption(f"From a random sample of {shown:,} of the {rows:,} rows.")


def _pair(view: _View, response: str, other: str) -> tuple[pd.Series, pd.Series]:
    """What goes up and what goes across. A yes/no response goes across, with a box for each answer."""
    up, across = (other, response) if response in view.categories else (response, other)
    return view.sample[up], view.sample[across]


def _ranked(table: Table, preparation: Preparation, label: str | None, response: str) -> list[str]:
    view = derived(_view, table, preparation, label)
    others = [*view.numbers, *view.categories]
    if response in view.categories:
        others = [name for name in others if column_kind(view.sample[name]) == "number"]
    candidates = [name for name in others if name != response]
    strengths = np.array([association(*_pair(view, response, name)) for name in candidates])
    return [candidates[place] for place in np.argsort(-strengths, kind="stable")]


def against_response(analysis: Analysis) -> None:
    view = _view_of(analysis, 1)
    responses = [name for name in _in_model(analysis, view, True) if column_kind(view.sample[name]) != "date"]
    if not responses:
        raise RegressError("This needs a column of numbers as the response.")
    with st.container(horizontal=True):
        response = pick(st.selectbox, "Plot", responses, key="explore-response", width=240)
        ranked = derived(_ranked, analysis.table, analysis.spec.preparation, analysis.spec.label, response)
        label = "Against (the closest related first)"
        shown = pick(
            st.multiselect, label, ranked, key="explore-candidates", default=ranked[:6], max_selections=8
        )
    across = 2 if len(shown) in (1, 2, 4) else 3
    for start in range(0, len(shown), across):
        for number, (name, place) in enumerate(
            zip(shown[start : start + across], st.columns(across), strict=False), start
        ):
            with place:
                chart(
                    response_against(*_pair(view, response, name), view.row_names),
                    f"against-{number}",
                )
    _sample_note(len(view.sample), view.rows)


def pairs(analysis: Analysis) -> None:
    view = _view_of(analysis, 2)
    numbers = _in_model(analysis, view)
    with st.container(horizontal=True):
        shown = pick(
            st.multiselect, "Columns", numbers, key="explore-pairs", default=numbers[:5], max_selections=10
        )
        groups = [name for name in view.categories[:200] if view.sample[name].nunique() <= _FEW_LEVELS]
        colour = (
            pick(st.selectbox, "Colour by", groups, key="explore-colour", default=None, index=None, width=240)
            if groups
            else None
        )
    if len(shown) < 2:
        st.info("Choose two columns or more.")
        return
    # The first column goes last, which puts the response on the vertical axes of the bottom row.
    frame = view.sample[[*shown[1:], shown[0]]]
    with st.container(width=330 * len(shown)):  # a few panels would be stretched flat
        chart(scatter_matrix(frame, view.row_names, view.sample[colour] if colour else None), "pairs")
    _sample_note(len(view.sample), view.rows)


def _correlations(table: Table, preparation: Preparation, columns: tuple[str, ...]) -> pd.DataFrame:
    frame = prepared(table, preparation)[list(columns)]
    rows = sample_positions(len(frame), MOST_CORRELATED_ROWS, as_numbers(frame[columns[0]]))
    return correlations(frame.iloc[rows])


def correlated(analysis: Analysis) -> None:
    from regress.figures.correlation import MOST_SHOWN, correlation_map

    view = _view_of(analysis, 2)
    numbers = _in_model(analysis, view)
    every = "All" if len(numbers) <= MOST_SHOWN else f"The first {MOST_SHOWN} of {len(numbers):,}"
    menu: dict[str, Any] = {"placeholder": f"{every} columns of numbers", "max_selections": MOST_SHOWN}
    chosen = pick(st.multiselect, "Columns", numbers, key="explore-correlated", default=[], **menu)
    shown = chosen or numbers[:MOST_SHOWN]
    if len(shown) < 2:
        st.info("Choose two columns or more.")
        return
    with working("Correlating the columns"):
        matrix = derived(_correlations, analysis.table, analysis.spec.preparation, tuple(shown))
    chart(correlation_map(matrix), "correlations")
    st.caption(
        "Pearson's r runs from −1 to 1 and measures straight-line association. "
        "Each pair uses the rows that have both."
    )
    if len(shown) < len(numbers):
        st.caption(f"The map shows {len(shown)} of the {len(numbers):,} columns of numbers.")
    _sample_note(min(view.rows, MOST_CORRELATED_ROWS), view.rows)
