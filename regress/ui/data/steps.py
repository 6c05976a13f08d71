"""The Prepare tab: the steps in force, and one more with a preview of what it would do."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from regress.analysis import Analysis
from regress.design.levels import encode_levels
from regress.design.steps import ACTIONS
from regress.design.steps.gaps import blank_means_none, fill_and_flag
from regress.design.steps.offers import Offer, offers, scale_scores
from regress.errors import RegressError
from regress.tables import Preparation, Table, column_kind
from regress.tables.editing.conversion import typed_number, value_text
from regress.tables.editing.step import Step, StepKind
from regress.tables.summary import summarize
from regress.ui.cache import derived
from regress.ui.cells import cell_table
from regress.ui.data import changes
from regress.ui.text import message
from regress.ui.widgets import pick
from regress.wording import count, quoted

MOST_LEVELS, MOST_OFFERS, PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 3, 8, 12
FILLING_HELP = (
    "Where a blank means none, a number becomes 0 and a category gets the level “none”. Where it is unknown, "
    "filling with the median and a flag suits predictions; for estimates, impute under Diagnostics."
)
EXPRESSION_HELP = """The language of formulas. Put backticks around a name with spaces.

| Type | For |
|---|---|
| `weight / height^2`, `log(price)` | arithmetic |
| `age >= 65 & sex == "f"`, `site %in% c("a", "b")` | 1 where it holds, else 0 |
| `ifelse(dose > 0, "treated", "control")` | a choice of two values |
| `year(date)`, `month(date)`, `weekday(date)` | parts of a date |
"""


def show(analysis: Analysis) -> None:
    preparation = analysis.spec.preparation
    for number, step in enumerate(preparation.steps):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"**{number + 1}.** {message(step.describe())}.", width="stretch")
            key = f"remove-step-{number}-{hash(step)}"  # so that a double click cannot reach the next one
            st.button(
                "Remove",
                key=key,
                type="tertiary",
                icon=":material/close:",
                on_click=changes.remove_step,
                args=[step],
            )
    kind = pick(
        st.selectbox,
        "Add a step",
        list(ACTIONS),
        key="step-kind",
        format_func=lambda kind: ACTIONS[kind].title,
        width=340,
        help="Steps come after missing codes and types, and before filters. Each is repeated on new rows, on "
        "another file and in the exported scripts.",
    )
    frame = changes.prepared(analysis.table, _unfiltered(preparation))
    # The boxes start afresh once a step is added or removed.
    drafted = _FORMS[kind](frame, f"step-{kind}-{analysis.table.digest[:8]}-{len(preparation.steps)}")
    if drafted is not None:
        _preview(analysis, frame, drafted)


def _unfiltered(preparation: Preparation) -> Preparation:
    return replace(preparation, filters=(), titles=())


def _preview(analysis: Analysis, before: pd.DataFrame, step: Step) -> None:
    action, preparation = ACTIONS[step.kind](step), _unfiltered(analysis.spec.preparation)
    after = changes.prepared(analysis.table, replace(preparation, steps=(*preparation.steps, step)))
    if action.changes_rows:
        said = f"The table goes from {len(before):,} to {count(len(after), 'row')}."
        rows = after if action.writes else before[~before.index.isin(after.index)]
        shown = rows[list(dict.fromkeys([*action.writes, *rows.columns]))]
        said += " These go:" if len(shown) and not action.writes else ""
    else:
        summaries = {name: summarize(after[name]) for name in action.writes[:3]}
        said = " ".join(
            f"{quoted(name)}: {each.text}; {each.missing:,} missing." for name, each in summaries.items()
        )
        inputs = before[action.reads(before)].rename(
            columns=lambda name: f"{name} (before)" if name in action.writes else name
        )
        shown = pd.concat([inputs, after[action.writes]], axis=1)
    with st.container(horizontal=True, vertical_alignment="center"):
        key = f"add-step-{hash(step)}"
        st.button("Add this step", key=key, type="primary", on_click=changes.add_step, args=[step])
        st.caption(message(said))
    if len(shown):
        cell_table(shown.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS], key="step-preview", row_height=28)


def _compute(frame: pd.DataFrame, key: str) -> Step | None:
    with st.container(horizontal=True):
        name = st.text_input("Name", key=f"{key}-name", placeholder="bmi", width=200, autocomplete="off")
        expression = st.text_input(
            "Expression",
            key=f"{key}-text",
            placeholder="weight / height^2",
            help=EXPRESSION_HELP,
            autocomplete="off",
        )
    return Step("compute", name=name.strip(), expression=expression.strip()) if expression.strip() else None


def _column_and_name(names: list[str], key: str, suffix: str = "") -> tuple[str | None, str]:
    with st.container(horizontal=True):
        column = st.selectbox(
            "Column", names, None, key=f"{key}-column", placeholder="Choose a column", width=260
        )
        if column is None:
            return None, ""
        name = st.text_input(
            "Name of the result", column + suffix, key=f"{key}-name-{names.index(column)}", width=260
        )
    return column, name.strip()


def _levels(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    codes, labels = encode_levels(frame[column])
    if len(labels) > MOST_LEVELS:
        raise RegressError(
            f"{quoted(column)} has {len(labels):,} values, too many to list. Cut it into bins instead."
        )
    return pd.DataFrame({"Level": labels, "Rows": np.bincount(codes[codes >= 0], minlength=len(labels))})


def _edited(levels: pd.DataFrame, key: str, caption: str) -> pd.DataFrame:
    st.caption(caption)
    return st.data_editor(
        levels, key=key, disabled=["Level", "Rows"], hide_index=True, width="content", row_height=28
    )


def _recode(frame: pd.DataFrame, key: str) -> Step | None:
    column, name = _column_and_name(list(frame.columns), key)
    if column is None:
        return None
    levels = _levels(frame, column)
    levels = _edited(
        levels.assign(Becomes=levels["Level"], Order=np.arange(1.0, len(levels) + 1)),
        f"{key}-levels-{frame.columns.get_loc(column)}",
        "Give levels one name to merge them, or none to mark them as missing. The first is the reference.",
    ).sort_values("Order", kind="stable")
    new = [None if pd.isna(text) else text.strip() or None for text in levels["Becomes"]]
    return Step("recode", (column,), name, pairs=tuple(zip(levels["Level"], new, strict=True)))


def _score(frame: pd.DataFrame, key: str) -> Step | None:
    column, name = _column_and_name(_of_kind(frame, "category"), key)
    if column is None:
        return None
    levels = _levels(frame, column)
    scores = levels["Level"].map(scale_scores(levels["Level"].tolist()) or {}).astype(float)
    levels = _edited(
        levels.assign(Score=scores).sort_values("Score"),
        f"{key}-scores-{frame.columns.get_loc(column)}",
        "An answer without a score is marked as missing.",
    )
    if levels["Score"].isna().all():
        return None
    numbers = [None if pd.isna(score) else float(score) for score in levels["Score"]]
    return Step("score", (column,), name, pairs=tuple(zip(levels["Level"], numbers, strict=True)))


def _bin(frame: pd.DataFrame, key: str) -> Step | None:
    column, name = _column_and_name(_of_kind(frame, "number"), key, " group")
    if column is None:
        return None
    quartiles = dict.fromkeys(
        value_text(float(f"{cut:.3g}")) for cut in frame[column].quantile([0.25, 0.5, 0.75])
    )
    typed = st.text_input(
        "Cut at, with spaces between",
        " ".join(quartiles),
        key=f"{key}-cuts-{frame.columns.get_loc(column)}",
        width=340,
        help="It starts at the quartiles. A bin holds its lower end.",
    )
    return Step("bin", (column,), name, cuts=tuple(typed_number(word.rstrip(",;")) for word in typed.split()))


def _fill_down(frame: pd.DataFrame, key: str) -> Step | None:
    columns = st.multiselect("Columns with blank cells", frame.columns[frame.isna().any()].tolist(), key=key)
    return Step("fill_down", tuple(columns)) if columns else None


def _fill(make: Callable[[pd.DataFrame, list[str]], Step], frame: pd.DataFrame, key: str) -> Step | None:
    gappy = [str(name) for name, cells in frame.items() if cells.hasnans and cells.dtype.kind not in "Mm"]
    columns = st.multiselect("Columns with blank cells", gappy, key=key, help=FILLING_HELP)
    return make(frame, columns) if columns else None


def _drop_duplicates(frame: pd.DataFrame, key: str) -> Step:
    columns = st.multiselect(
        "Rows that are alike in", list(frame.columns), key=key, placeholder="Every column"
    )
    return Step("drop_duplicates", tuple(columns))


def _stack(frame: pd.DataFrame, key: str) -> Step | None:
    columns = st.multiselect(
        "Columns to stack", list(frame.columns), key=key, placeholder="Such as one for each year"
    )
    with st.container(horizontal=True):
        names = st.text_input("Their names go in", "variable", key=f"{key}-key", width=260)
        values = st.text_input("Their values go in", "value", key=f"{key}-name", width=260)
    return Step("stack", tuple(columns), values.strip(), key=names.strip()) if len(columns) > 1 else None


def _of_kind(frame: pd.DataFrame, kind: str) -> list[str]:
    return [str(name) for name, cells in frame.items() if column_kind(cells) == kind]


_FORMS: dict[StepKind, Callable[[pd.DataFrame, str], Step | None]] = {
    "compute": _compute,
    "recode": _recode,
    "score": _score,
    "bin": _bin,
    "fill_down": _fill_down,
    "fill_none": partial(_fill, blank_means_none),
    "fill_flag": partial(_fill, fill_and_flag),
    "drop_duplicates": _drop_duplicates,
    "stack": _stack,
}


def offered(analysis: Analysis) -> None:
    """Steps that the table seems to call for. Those of one kind share a button."""
    by_label: dict[str, list[Offer]] = {}
    for offer in derived(_offers, analysis.table, _unfiltered(analysis.spec.preparation)):
        by_label.setdefault(offer.label, []).append(offer)
    with st.container() if by_label else st.empty():
        for label, (first, *others) in list(by_label.items())[:MOST_OFFERS]:
            more = (
                f" So do {count(len(others), 'more column')}."
                if len(others) > 1
                else " So does one more." * len(others)
            )
            steps = [offer.step for offer in (first, *others)]
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                st.markdown(f":orange-badge[Check] {message(first.reason + more)}", width="stretch")
                st.button(
                    label.replace(" it ", " them ") if others else label,
                    key=f"offer-{hash(first.step)}",
                    help=message(first.step.describe()),
                    on_click=changes.add_step,
                    args=steps,
                )


def _offers(table: Table, preparation: Preparation) -> list[Offer]:
    return list(offers(changes.prepared(table, preparation)))
