"""The findings' verdict beside the coefficients, with the first remedy one click away."""

from dataclasses import replace

import streamlit as st

from regress.diagnosis.doubts import Doubts
from regress.diagnosis.finding import Finding, Remedy
from regress.diagnosis.findings import diagnose, verdict
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.cache import derived, queued
from regress.ui.diagnostics.levels import BADGES
from regress.ui.text import message
from regress.ui.widgets import working

QUICK_CELLS = 500_000  # of the model; on more, the coefficients are drawn before the findings are ready


def findings_if_quick(fit: Fit) -> list[Finding] | None:
    quick = fit.design.n * fit.estimates.rank <= QUICK_CELLS
    return derived(diagnose, fit) if quick or st.session_state.get("diagnosed") == fit.spec else None


def doubts(fit: Fit) -> Doubts:
    return Doubts.of(findings_if_quick(fit) or [])


def show(fit: Fit) -> None:
    """Last on the page, in a place kept above the tabs, so that the coefficients never wait for a remedy."""
    marked = findings_if_quick(fit) is not None
    with working("Checking the model"):
        findings = derived(diagnose, fit)
    if not marked:
        st.session_state["diagnosed"] = fit.spec
        if Doubts.of(findings):
            st.rerun()  # the table was drawn without its marks
    first, *others = findings
    if first.level != "matters":
        st.markdown(f"{BADGES['clear' if not first.is_remark else 'minor']} {verdict(findings)}.")
        return
    more = sum(each.level == "matters" for each in others)
    rest = f" {more} more under Diagnostics." if more else ""
    with st.container(key="trust-line", horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"{BADGES['matters']} **{message(first.title)}.** {message(first.consequence or first.seen)}{rest}",
            width="stretch",
        )
        with working("Trying remedies"), queued(fit.data.size):
            remedies = first.remedies
        # Leaving rows out takes a look at them first, which Diagnostics gives.
        if remedies and remedies[0].kind != "rows":
            st.button(
                message(remedies[0].label),
                key="apply-first-remedy",
                type="primary",
                help=message(f"{remedies[0].reason} Undo brings it back."),
                on_click=_apply,
                args=[fit, remedies[0]],
            )


def _apply(fit: Fit, remedy: Remedy) -> None:
    """A second click finds the model changed already, and does nothing."""
    if (analysis := session.current()) and analysis.spec == fit.spec:
        session.attempt(replace(analysis, spec=remedy.spec))
