"""Under the `data` finding: the buttons that settle how the file is read."""

import streamlit as st

from regress.diagnosis.checks.data import MOST_READINGS, open_readings
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.data.changes import read_again
from regress.ui.text import message
from regress.wording import quoted


def controls(fit: Fit, place: str) -> None:
    if (analysis := session.current()) is None or not (doubts := open_readings(fit)):
        return
    if analysis.table.source is None:
        st.caption("This table was saved without its file. Upload the file again to settle this.")
        return
    settable = [doubt for doubt in doubts if doubt.option][:MOST_READINGS]
    for doubt in settable:
        if len(settable) > 1:
            st.caption(message(quoted(doubt.column) if doubt.column else doubt.note))
        with st.container(horizontal=True, gap="xsmall"):
            for number, (choice, words) in enumerate(doubt.choices or [(doubt.chosen, "That is right")]):
                st.button(
                    message(words),
                    key=f"{place}-reading-{hash(doubt)}-{number}",
                    help="As it is read now." if choice == doubt.chosen else None,
                    on_click=read_again,
                    args=[doubt.option, choice, doubt.column],
                )
    st.page_link("pages/data.py", label="See the file on the Data page", icon=":material/table:")
