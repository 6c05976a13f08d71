"""The reader's notes, each with the control that changes it."""

import streamlit as st


def settle(column: str) -> None:
    """Draws the control that settles an unsettled column."""
    st.page_link("pages/data.py", label="Settle it on the Data page")
