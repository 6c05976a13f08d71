"""The downloads of the Share page. Nothing is built until its button is pressed."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from regress import export
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.export import tables, typeset
from regress.export.script import script
from regress.export.workbook import TOO_LARGE, holds_data
from regress.inference.fit import Fit
from regress.server.jobs import queued
from regress.tables import Table
from regress.ui.cache import derived, fit_of
from regress.ui.share import write_up
from regress.ui.widgets import download_button, expander, tabs, working

CSV_LABELS = {
    "coefficients": "Coefficients",
    "statistics": "Fit statistics",
    "observations": "Data with diagnostics",
}


def show(analysis: Analysis, fit: Fit) -> None:
    stem = re.sub(r"[^\w-]+", "-", PurePath(analysis.table.name).stem).strip("-")[:60] or "data"

    def download(label: str, name: str, make: Callable[[], bytes], primary: bool = False) -> None:
        def in_turn() -> bytes:
            with queued(fit.data.size):
                return make()

        download_button(
            label, in_turn, f"{stem}-{name}", key=f"export-{name}", type="primary" if primary else "secondary"
        )

    def single(kind: str, name: str) -> Callable[[], bytes]:
        return lambda: export.build(analysis, fit, kind, name)[name]

    report, scripts, spreadsheets = st.columns(3, border=True)
    with report:
        st.subheader("Report and plots", anchor=False)
        st.markdown("One web page with the findings, tables and plots. It works offline and prints well.")
        with st.container(horizontal=True):
            download("Report", "report.html", single("report", "report.html"), primary=True)
            download(
                "Plots as PNG and SVG",
                "plots.zip",
                lambda: export.archive(export.build(analysis, fit, "plots", "")),
            )
            write_up.editor(analysis, [fit])
        st.caption("The report holds each plotted row's name, fitted value and residual, but not the table.")
    with scripts:
        st.subheader("Scripts", anchor=False)
        st.markdown("Repeat this analysis without Regress: the same rows, model and errors.")
        with st.container(horizontal=True):
            download("Python", "python.zip", lambda: _with_data(analysis, fit, stem, ".py"))
            download("R", "r.zip", lambda: _with_data(analysis, fit, stem, ".R"))
        st.caption("Each comes in a zip with the whole table, for the script to read.")
    with spreadsheets:
        st.subheader("Tables", anchor=False)
        st.markdown("Coefficients, fit statistics, and the data with each row's diagnostics.")
        with st.container(horizontal=True):
            download("Excel", "results.xlsx", single("workbook", "results.xlsx"))
            with st.popover("CSV", icon=":material/download:", key="export-csv"):
                for table, label in CSV_LABELS.items():
                    download(label, f"{table}.csv", partial(tables.csv_of, table, fit))
            with st.popover("For a paper", icon=":material/download:", key="export-typeset"):
                download("Coefficients as Markdown", "coefficients.md", single("table", "coefficients.md"))
                download("Coefficients as LaTeX", "coefficients.tex", single("table", "coefficients.tex"))
                st.caption("Compare has a table of several models, for Word too, with a methods paragraph.")
        st.caption("The workbook holds every column of the data." if holds_data(fit) else TOO_LARGE)

    def code(suffix: str) -> str:
        with working("Writing the script"):
            return derived(_script_text, analysis.table, fit.spec, stem, suffix)

    sources = {
        "Markdown": lambda: st.code(typeset.markdown(fit), None),
        "LaTeX": lambda: st.code(typeset.latex(fit), None),
        "Python": lambda: st.code(code(".py"), None),
        "R": lambda: st.code(code(".R"), None),
    }
    expander("Copy the coefficient table or a script", "export-copy", lambda: tabs("export-sources", sources))


def _script_text(table: Table, spec: Spec, stem: str, suffix: str) -> str:
    return script(Analysis(table, spec), fit_of(table, spec), suffix, f"{stem}-model", f"{stem}.csv").text


def _with_data(analysis: Analysis, fit: Fit, stem: str, suffix: str) -> bytes:
    files = export.build(analysis, fit, "script", f"{stem}-model{suffix}", f"{stem}.csv")
    if len(files) == 1 and analysis.table.source is not None:  # the script reads the upload itself
        files[f"{stem}.csv"] = analysis.table.source
    return export.archive(files)
