"""What /learn shows without a lab: all of them, in teaching order."""

import streamlit as st

from regress.labs.catalogue import LABS, PARTS
from regress.labs.theory import NOTATION, STATEMENTS
from regress.ui.labs import address, homework
from regress.ui.widgets import expander

PAGE = "pages/learn.py"
ICONS = {
    "least-squares": "crop_square",
    "by-hand": "calculate",
    "groups": "groups",
    "drift": "timeline",
    "confounding": "account_tree",
    "projection": "view_in_ar",
    "scaling": "straighten",
    "variation": "stacked_bar_chart",
    "sampling": "casino",
    "gauss-markov": "flag",
    "likelihood": "landscape",
    "prediction": "line_curve",
    "influence": "drag_pan",
    "collinearity": "join_inner",
    "selection": "balance",
    "read-the-plots": "troubleshoot",
}


def show() -> None:
    with st.container(key="lab-heading", horizontal=True, vertical_alignment="center"):
        st.header("See why regression works, and when it does not", anchor=False)
        if last := address.last():
            label = f"Carry on: {LABS[last['lab']].question}"
            st.page_link(PAGE, label=label, icon=":material/resume:", query_params=last)
    for part, labs in PARTS.items():
        st.markdown(f"**{part}**")
        for column, lab in zip(st.columns(len(labs)), labs, strict=True):
            with column.container(key=f"lab-card-{lab.name}", border=True, height="stretch"):
                icon = f":material/{ICONS[lab.name]}:"
                st.page_link(PAGE, label=lab.question, icon=icon, query_params={"lab": lab.name})
                st.markdown(lab.summary)
    expander("Set homework", "lab-homework", homework.show)
    expander("Find a result of the theory", "lab-theory", _by_statement)


def _by_statement() -> None:
    st.markdown(NOTATION)
    for number, (title, statement) in STATEMENTS.items():
        box = st.container(gap=None)
        box.markdown(f"**{number}. {title}.** {statement}")
        with box.container(horizontal=True):
            for lab in LABS.values():
                for scene in (scene for scene in lab.scenes if number in scene.theory):
                    label = f":blue[{lab.name}: {scene.title}]"
                    st.page_link(PAGE, label=label, query_params={"lab": lab.name, "scene": scene.name})
