"""The ranked list of findings that opens the Diagnostics page."""

from collections.abc import Callable

from regress.analysis import Analysis
from regress.diagnosis.finding import Finding
from regress.diagnosis.findings import diagnose
from regress.inference.fit import Fit
from regress.ui.text import bullets


def show(analysis: Analysis, fit: Fit, look: Callable[[Finding], None]) -> None:
    """`look` runs as a widget callback: it brings a finding's plot into view and selects its rows."""
    import streamlit as st

    st.markdown(bullets([finding.title for finding in diagnose(fit)]))
