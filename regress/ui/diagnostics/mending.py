"""Mend it: a preview of the chain of remedies, applied as one step of Undo."""

from dataclasses import replace

import streamlit as st

from regress.analysis import Analysis
from regress.diagnosis.mending import Mending, mend
from regress.inference.fit import Fit
from regress.server.jobs import queued
from regress.ui import session
from regress.ui.cache import derived
from regress.ui.diagnostics.levels import BADGES
from regress.ui.diagnostics.remedies import OPEN as REMEDIES_OPEN
from regress.ui.text import message
from regress.ui.widgets import refusals_shown, working
from regress.wording import count, quoted

OPEN = "mending"  # the Spec whose chain is on show


def button(fit: Fit) -> None:
    st.button(
        "Mend it",
        key="mend",
        icon=":material/build:",
        help="Preview the shortest chain of remedies. No row is left out.",
        on_click=_open,
        args=[fit],
    )


def show_preview(analysis: Analysis, fit: Fit) -> None:
    # Only one dialog can be open.
    if st.session_state.get(OPEN) != fit.spec or REMEDIES_OPEN in st.session_state:
        return _close()
    st.dialog("Mend it", width="medium", on_dismiss=_close)(_dialog)(analysis, fit)


def _open(fit: Fit) -> None:
    st.session_state.pop(REMEDIES_OPEN, None)
    st.session_state[OPEN] = fit.spec


def _close() -> None:
    st.session_state.pop(OPEN, None)


def _dialog(analysis: Analysis, fit: Fit) -> None:
    with refusals_shown():
        with working("Trying chains of remedies"), queued():
            mending = derived(mend, fit)
        _describe(mending)
        label = f"Apply {count(len(mending.steps), 'step')}"
        if mending.steps and st.button(
            label, key="apply-mending", type="primary", help="One Undo takes it back."
        ):
            _close()
            session.attempt(replace(analysis, spec=mending.fit.spec))
            st.rerun()


def _describe(mending: Mending) -> None:
    st.markdown(f"**{mending.verdict}**")
    if mending.steps and mending.estimates:
        st.markdown(message("Now " + " ".join(mending.estimates)))
    for position, step in enumerate(mending.steps, 1):
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{position}\\. {message(step.remedy.label)}**")
            st.caption(message(f"{step.cause}. {step.remedy.reason}"))
            if step.estimates:
                st.markdown(message("Then " + " ".join(step.estimates)))
    for one in mending.remaining:
        st.markdown(f"{BADGES['matters']} **{message(one.finding.title)}.** {message(one.why)}")
    if mending.steps:
        settings = mending.fit.settings("excluded", "references")
        st.caption(message("The model: " + "; ".join([quoted(mending.fit.spec.formula), *settings]) + "."))
