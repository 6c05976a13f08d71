"""The findings' verdict beside the coefficients, with the first remedy one click away."""

from dataclasses import replace

import streamlit as st

from regress.diagnosis.doubts import Doubts
from regress.diagnosis.finding import Remedy
from regress.diagnosis.findings import diagnose, verdict
from regress.inference.fit import Fit
from regress.server.turns import is_rushed
from regress.ui import session
from regress.ui.cache import derived, is_derived
from regress.ui.classroom import modes
from regress.ui.diagnostics import readings
from regress.ui.diagnostics.levels import BADGES
from regress.ui.diagnostics.remedies import open_for
from regress.ui.text import message
from regress.ui.widgets import working

QUICK_CELLS = 500_000  # of the model; on more, the coefficients are drawn before the findings are ready


def _is_quick(fit: Fit) -> bool:
    return fit.design.n * fit.estimates.rank <= QUICK_CELLS


def _was_checked(fit: Fit) -> bool:
    return st.session_state.get("diagnosed") == fit.spec or is_derived(diagnose, fit)


def _ready(fit: Fit) -> bool:
    return (_is_quick(fit) and not is_rushed()) or _was_checked(fit)


def doubts(fit: Fit) -> Doubts:
    return Doubts.of(derived(diagnose, fit) if _ready(fit) and not modes.withholds_findings() else [])


def show(fit: Fit) -> None:
    """Last on the page, in a place kept above the tabs, so that the coefficients never wait for a remedy."""
    if modes.withholds_findings():
        st.markdown(f"{BADGES['unknown']} Plots first: the findings wait for your guess on Diagnostics.")
        return
    marked = _ready(fit)
    if is_rushed() and not marked:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{BADGES['unknown']} The server is busy, so this model has not been checked.")
            st.button("Check it now", on_click=st.session_state.update, args=[{"diagnosed": fit.spec}])
        return
    with working("Checking the model"):
        findings = derived(diagnose, fit)
    if not marked:
        st.session_state["diagnosed"] = fit.spec
        if Doubts.of(findings):
            st.rerun()  # the table was drawn without its marks
    first, *others = findings
    if first.level != "matters":
        unsure = any(each.level == "unknown" for each in findings) and not first.is_remark
        st.markdown(f"{BADGES['unknown' if unsure else first.level]} {verdict(findings)}.")
        return
    more = sum(each.level == "matters" for each in others)
    said = message(first.consequence or first.seen)
    rest = f" Diagnostics lists {more} more." if more else ""
    with st.container(key="trust-line", horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"{BADGES['matters']} **{message(first.title)}.** {said}{rest}",
            width="stretch",
        )
        if first.check == "data" and not first.remedies:
            readings.controls(fit, "verdict")
        elif _is_quick(fit) and first.remedies and first.remedies[0].kind not in ("rows", "data", "filling"):
            remedy = first.remedies[0]
            st.button(
                message(remedy.label),
                key="apply-first-remedy",
                type="primary",
                help=message(f"{remedy.reason} Undo brings it back."),
                on_click=_apply,
                args=[fit, remedy],
            )
        # Rows deserve a look before they are left out, and on large data remedies take a while to try.
        elif (not _is_quick(fit) or first.remedies or first.check == "missing") and st.button(
            "Remedies", key="see-remedies"
        ):
            open_for(fit, first.check)
            st.switch_page("pages/diagnostics.py")


def _apply(fit: Fit, remedy: Remedy) -> None:
    """A second click finds the model changed already, and does nothing."""
    if (analysis := session.current()) and analysis.spec == fit.spec:
        session.attempt(replace(analysis, spec=remedy.spec))
