"""The user's own words for the report and the paper: a title, an author, notes, and why rows are excluded."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from regress.analysis import Analysis, WriteUp
from regress.design.design import row_names
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.text import message
from regress.ui.widgets import bound
from regress.wording import quoted

MOST_ROWS = 8  # with more, they share one reason


def editor(analysis: Analysis, fits: Sequence[Fit]) -> None:
    with st.popover("Title and notes", icon=":material/edit_note:", key="write-up"):
        for widget, field in ((st.text_input, "title"), (st.text_input, "author"), (st.text_area, "notes")):
            value = getattr(analysis.write_up, field)
            bound(widget, field.title(), key=f"write-up-{field}", value=value, change=partial(_set, field))
        frame, reasons = fits[0].design.unfiltered, dict(analysis.write_up.reasons)
        rows = sorted({int(row) for fit in fits for row in fit.spec.excluded if row in frame.index})
        names = row_names(frame, analysis.spec.label, frame.index.get_indexer(pd.Index(rows[:MOST_ROWS])))
        groups = {f"row {quoted(name)} is": [row] for name, row in zip(names, rows, strict=False)}
        for words, own in (
            {f"the {len(rows):,} rows are": rows} if len(rows) > MOST_ROWS else groups
        ).items():
            bound(
                st.text_input,
                message(f"Why {words} excluded"),
                key=f"write-up-reason-{own[0]}",
                value=reasons.get(own[0], ""),
                change=partial(_set_reason, own),
            )


def _set(field: str, text: str) -> None:
    if analysis := session.current():
        changes: dict[str, Any] = {field: text.strip()}
        _adopt(analysis, replace(analysis.write_up, **changes))


def _set_reason(rows: list[int], text: str) -> None:
    if analysis := session.current():
        reasons = dict(analysis.write_up.reasons) | dict.fromkeys(rows, text.strip())
        _adopt(
            analysis, replace(analysis.write_up, reasons=tuple(pair for pair in reasons.items() if pair[1]))
        )


def _adopt(analysis: Analysis, write_up: WriteUp) -> None:
    """An example's address holds only its models, so with words of its own it is kept like an upload."""
    session.adopt(replace(analysis, write_up=write_up, example=None))
