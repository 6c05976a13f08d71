"""The ranked list of findings that opens the Diagnostics page."""

from collections.abc import Callable

import streamlit as st

from regress.analysis import Analysis
from regress.diagnosis.checks import data, independence, missing
from regress.diagnosis.finding import Finding, NamedTest
from regress.diagnosis.findings import checks_for, diagnose, verdict
from regress.inference.fit import Fit
from regress.labs.catalogue import explaining
from regress.ui import session
from regress.ui.cache import derived
from regress.ui.diagnostics import gaps, mending, readings, remedies
from regress.ui.diagnostics.levels import MEANING, headline
from regress.ui.text import message
from regress.ui.widgets import bound, working

MOST_OPEN = 2


def show(analysis: Analysis, fit: Fit, look: Callable[[Finding], None]) -> None:
    """`look` runs as a widget callback: it brings a finding's plot into view and selects its rows."""
    place = st.container(key="findings", gap="xsmall")
    with working("Checking the model"):
        findings = derived(diagnose, fit)
    with place:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{verdict(findings)}**", help=MEANING, width="stretch")
            if findings[0].level == "matters":
                mending.button(fit)
        for rank, finding in enumerate(findings):
            # Once the user names an order, its finding stays open to give the answer.
            named = _takes_order(finding) and st.session_state.get("order-named") == fit.spec
            opened = named or (finding.is_remark and rank < (MOST_OPEN if finding.level == "matters" else 1))
            key = f"finding-{finding.check}-{finding.level}-{opened}"
            with st.expander(headline(finding), expanded=opened, key=key):
                _details(fit, finding, look)
    remedies.show_preview(analysis, fit, findings)


def _takes_order(finding: Finding) -> bool:
    return finding.check == independence.CHECK.name and finding.ran


def _details(fit: Fit, finding: Finding, look: Callable[[Finding], None]) -> None:
    check = finding.check
    st.markdown("\n\n".join(message(text) for text in (finding.seen, finding.consequence) if text))
    if _takes_order(finding):
        _order_picker(fit)
    if not finding.ran:
        return
    if check == data.CHECK.name:
        readings.controls(fit, "finding")
        if not finding.remedies:
            return
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if finding.is_remark or finding.rows:
            st.button(
                "Remedies",
                key=f"remedies-{check}",
                type="primary" if finding.level == "matters" else "secondary",
                on_click=remedies.open_for,
                args=[fit, check],
            )
        if check != missing.CHECK.name:
            label = "Show rows" if finding.rows else "Show plot"
            st.button(label, key=f"look-{check}", type="tertiary", on_click=look, args=[finding])
        elif st.button("Show pattern", key=f"look-{check}", type="tertiary"):
            st.dialog(message(finding.title), width="large")(gaps.pattern)(fit)
        st.page_link(
            "pages/learn.py",
            label="Why?",
            query_params=explaining(finding),
            help="The lab that explains this",
        )
        if checks_for(fit)[check].tests:
            tests = st.popover("Tests", key=f"tests-{check}", type="tertiary", on_change="rerun")
            if tests.open:
                with tests:
                    _named_tests(finding.tests)


def _order_picker(fit: Fit) -> None:
    def name(column: str | None) -> None:
        # Newey–West errors cannot outlive their order.
        errors = "classical" if column is None and fit.uncertainty.sorted_by else fit.spec.errors
        if session.edit(order=column, errors=errors) and (analysis := session.current()):
            st.session_state["order-named"] = analysis.spec

    bound(
        st.selectbox,
        "Rows are in order of",
        key="findings-order",
        value=fit.spec.order,
        change=name,
        options=list(fit.design.frame.columns),
        index=None,
        placeholder="Name a column, if time was missed",
    )


def _named_tests(tests: tuple[NamedTest, ...]) -> None:
    for test in tests:
        st.markdown(f"**{test.name}**: {message(test.result)}  \n{message(test.asks)}")
    st.caption(
        "A test asks only whether a departure is there, and it reacts to other faults too. The finding also "
        "asks what caused it and whether it changes the answer, so the two can disagree."
        if tests
        else "The usual test is not defined for this model."
    )
