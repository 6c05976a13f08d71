"""What surrounds every page: the opening address, the status line, refusals, and empty states."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import pandas as pd
import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.design.design import row_names
from regress.errors import RegressError
from regress.examples import EXAMPLES, open_example
from regress.inference.fit import Fit
from regress.ui import bookmark, components, identity, pause, session
from regress.ui.cache import fit_of
from regress.ui.classroom import modes
from regress.ui.text import message
from regress.ui.widgets import receipt, refusals_shown, working
from regress.wording import quoted

STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"
LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")
LONGEST_FORMULA = 80


@contextmanager
def surrounding(page: str) -> Iterator[None]:
    """Runs around each page. No traceback reaches the screen."""
    st.html(STYLE)
    st.logo(LOGO, size="large")
    identity.require_sign_in()
    pause.stop_if_paused()
    bookmark.arrive()
    bookmark.update()
    modes.begin(page)
    try:
        with suppress(_PageEnded), refusals_shown():
            yield
        modes.finish()
    except MemoryError:
        st.error(
            "There is not enough memory for this. Filter the rows or use a smaller model; nothing is lost."
        )
    except Exception as error:
        logging.getLogger("regress").exception("A page failed")
        st.session_state["fault"] = error
        st.error("Regress ran into a fault of its own on this page. Your data and model are still in place.")
    bookmark.update()
    marker = st.container(key="run-marker")
    with marker:
        pause.watch()
        receipt()
    st.session_state["runs"] = st.session_state.get("runs", 0) + 1
    marker.html(f'<span data-run="{st.session_state["runs"]}"></span>')
    if st.session_state["runs"] == 1:
        with marker:
            components.preload()
            identity.explain_when_shut_out()


class _PageEnded(BaseException):
    """Unlike `st.stop`, this lets the shell finish the run."""


def end_page() -> NoReturn:
    raise _PageEnded


def status() -> None:
    """Which data and model the page is about, undo and redo, and any refusal. Each page starts with it."""
    state = session.visit()
    if state.analysis is not None:
        with st.container(key="status", horizontal=True, vertical_alignment="center"):
            _describe(state.analysis)
            if state.set_aside is not None:
                label = message(f"Back to {quoted(state.set_aside.table.name[:40])}")
                st.button(label, key="give-back", icon=":material/reply:", on_click=session.give_back)
            st.button(
                "Undo",
                icon=":material/undo:",
                type="tertiary",
                on_click=session.undo,
                disabled=not state.past,
            )
            st.button(
                "Redo",
                icon=":material/redo:",
                type="tertiary",
                on_click=session.redo,
                disabled=not state.future,
            )
            if modes.page() in modes.ON_A_MODEL:
                modes.controls()
    # Draw a placeholder when there is no refusal, or the widgets below would move and lose their state.
    with st.container(key="refusal") if state.refusal else st.empty():
        if state.refusal is not None:
            _show_refusal(state.refusal, dismissable=True)


def require_analysis() -> Analysis:
    """Draws the status line and returns the analysis. Without data, offers some and ends the page."""
    status()
    analysis = session.current()
    if analysis is None:
        st.subheader("There is no data yet")
        st.page_link("pages/data.py", label="Upload a table on the Data page", icon=":material/upload:")
        st.caption("Or open an example here:")
        with st.container(horizontal=True):
            for name, example in EXAMPLES.items():
                st.button(example.about, help=example.shows, on_click=_open_example, args=[name])
        end_page()
    return analysis


def require_fit() -> tuple[Analysis, Fit]:
    """As `require_analysis`, with the fitted model."""
    analysis = require_analysis()
    fit = fit_or_explain(analysis)
    if fit is None:
        st.page_link(
            "pages/model.py", label="Choose a model on the Model page", icon=":material/arrow_forward:"
        )
        end_page()
    return analysis, fit


def fit_or_explain(analysis: Analysis) -> Fit | None:
    """The fit. If there is none, shows why and returns None."""
    if not analysis.spec.formula:
        st.info("There is no model yet. Choose a response and its covariates.")
        return None
    try:
        return fit_of(analysis.table, analysis.spec)
    except RegressError as error:
        if session.visit().refusal is None:
            _show_refusal(
                session.Refusal(str(error), error.rows, error.column, analysis, error.way_out),
                dismissable=False,
            )
        return None


def _open_example(name: str) -> None:
    try:
        session.adopt(open_example(name.casefold()))
    except RegressError as error:
        session.refuse(error)


def _describe(analysis: Analysis) -> None:
    table, spec = analysis.table, analysis.spec
    parts, frame = [quoted(table.name)], table.frame
    rows = wording.count(len(frame), "row")
    if spec.formula:
        parts.append(quoted(wording.excerpt(spec.formula, LONGEST_FORMULA)))
        try:
            with working("Fitting the model") if table.frame.size > 1_000_000 else nullcontext():
                fit = fit_of(table, spec)
        except RegressError:
            rows += ", model not fitted"
        else:
            frame = fit.design.unfiltered  # steps can stack or drop rows
            rows = f"{fit.design.rows_used:,} of {wording.count(len(frame), 'row')} in use"
            if len(spec.formula) > LONGEST_FORMULA and (absorbed := fit.design.formula.absorbed):
                parts.append(f"absorbs {wording.names(absorbed)}")  # they stand at the end, which is cut off
            parts += fit.settings("excluded", "references")
    st.markdown(message("  ·  ".join([*parts, rows])), width="stretch")
    if spec.excluded:
        positions = frame.index.get_indexer(pd.Index(spec.excluded[:3]))
        shown = map(quoted, row_names(frame, spec.label, positions[positions >= 0]))
        st.markdown(
            f":orange-badge[Excluded] {message(wording.listed(shown, 3, len(spec.excluded)))}",
            width="content",
        )
        st.button(
            "Restore",
            key="restore-rows",
            type="tertiary",
            icon=":material/restore:",
            on_click=_restore_rows,
        )


def _restore_rows() -> None:
    session.edit(excluded=())


def _try_formula(analysis: Analysis, formula: str) -> None:
    session.attempt(replace(analysis, spec=replace(analysis.spec, formula=formula)))


def _show_refusal(refusal: session.Refusal, dismissable: bool) -> None:
    kept = " The last good data and model are still in place." if dismissable and session.current() else ""
    st.error(message(refusal.message) + kept)
    if refusal.column is not None:
        from regress.ui.data.reading import settle

        settle(refusal.column)
    with st.container(horizontal=True):
        if refusal.rows and refusal.attempt is not None:
            label = (
                "Leave that row out"
                if len(refusal.rows) == 1
                else f"Leave those {len(refusal.rows):,} rows out"
            )
            st.button(label, on_click=session.exclude, args=[refusal.rows, refusal.attempt])
        if refusal.way_out and (attempt := refusal.attempt):
            formula, words = refusal.way_out
            st.button(message(words), on_click=_try_formula, args=[attempt, formula])
        if dismissable:
            st.button("Dismiss", on_click=session.dismiss)
