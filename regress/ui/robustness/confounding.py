"""How strong an unmeasured confounder would have to be."""

import streamlit as st

from regress.diagnosis.robustness.confounding import LIMITS, share
from regress.diagnosis.robustness.result import Robustness
from regress.errors import RegressError
from regress.figures.confounding import READING, contour_plot
from regress.ui.text import message
from regress.ui.widgets import chart


def show(result: Robustness) -> None:
    st.subheader("Could something unmeasured explain it?")
    try:
        found = result.confounding
    except RegressError as error:
        st.markdown(message(str(error)))
        return
    words, picture = st.container(key="confounding").columns([1, 1.25], gap="large")
    with words:
        with st.container(horizontal=True):
            st.metric("To explain it away", share(found.robustness_value), help="The robustness value.")
            if found.to_lose_significance:
                st.metric("To lose significance", share(found.to_lose_significance))
        for sentence in found.sentences:
            st.markdown(message(sentence))
        st.caption(LIMITS)
    with picture:
        chart(contour_plot(found), "contours")
        st.caption(READING)
