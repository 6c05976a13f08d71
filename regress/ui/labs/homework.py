"""Homework from the current model, as a download."""

import io
import zipfile

import streamlit as st

from regress.errors import RegressError
from regress.export.spreadsheet import csv_bytes
from regress.inference.fit import Fit
from regress.labs.exercises import MOST_STUDENTS, Course, homework, numbered, roster
from regress.ui import session
from regress.ui.cache import derived, fit_of
from regress.ui.text import message
from regress.ui.widgets import download_button, working
from regress.wording import count, quoted


def show() -> None:
    analysis = session.current()
    if analysis is None or not analysis.spec.formula:
        raise RegressError("Homework is made on your own design. Open a table on the Data page first.")
    fit = fit_of(analysis.table, analysis.spec)
    st.markdown(
        message(
            f"Each student gets the covariates of {quoted(analysis.table.name)} with a new response, and"
            f" fits {quoted(Course.of(fit).spec.formula)}. Each table has one planted fault, which the key"
            " names."
        )
    )
    with st.form("homework", border=False):
        left, right = st.columns([1, 2])
        size = left.number_input("Students", 1, MOST_STUDENTS, 20)
        seed = left.number_input("Seed", 0, 999_999, 1, help="Another seed gives other tables.")
        listed = right.text_area("Or their names, one on each line", height=150)
        if st.form_submit_button("Make the tables"):
            st.session_state["homework-for"] = (
                fit.spec,
                tuple(roster(listed) if listed.strip() else numbered(size)),
                seed,
            )
    spec, students, seed = st.session_state.get("homework-for", (None, (), 0))
    if spec == fit.spec:
        with working("Making the tables"):
            archive = derived(_archive, fit, students, seed)
        label = f"Download {count(len(students), 'table')} and the key"
        download_button(label, lambda: archive, "exercises.zip", type="primary")


def _archive(fit: Fit, students: tuple[str, ...], seed: int) -> bytes:
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, table in homework(fit, students, seed):
            archive.writestr(name, csv_bytes(table))
    return sink.getvalue()
