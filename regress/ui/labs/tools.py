"""Taking a lab elsewhere: its link, its data as a file, and its data on the other pages."""

import streamlit as st

from regress.analysis import Analysis
from regress.export.spreadsheet import csv_bytes
from regress.labs.controls import OWN
from regress.labs.lab import Dataset, Lab, Scene
from regress.store.query import to_query
from regress.tables import Table
from regress.ui import session
from regress.ui.labs import address
from regress.ui.share.links import USUAL_LIFETIME, passable
from regress.ui.widgets import download_button


def link(scene: Scene) -> None:
    """Unlike the address bar, it names none of the teacher's own work, and lets a guest in."""
    query, analysis = address.complete(scene, address.last()), session.current()
    own = OWN.read(query.get(OWN.key))
    if own and analysis and analysis.example:
        query |= address.own_drags() | to_query(analysis)
    url = passable("learn", query)
    with st.popover("Link", icon=":material/link:", type="tertiary"), st.container(key="address"):
        if own and "example" not in query:
            st.markdown(
                "This link has the lab's settings, but neither your data nor what you dragged on it. "
                "Whoever opens it runs the lab on a model of their own."
            )
        else:
            st.markdown("This link replays the lab as it stands, with its seed and whatever you dragged.")
        st.code(url, language=None, wrap_lines=True)
        if "&guest=" in url:
            st.markdown(f"**Anyone who has it can use this server as a guest for {USUAL_LIFETIME}.**")


def data(lab: Lab, dataset: Dataset, from_own: bool) -> None:
    name = f"{lab.name}-lab.csv"
    with st.popover("Data", icon=":material/table:", type="tertiary"):
        st.markdown(
            f"The sample on screen, or the first of many: {len(dataset.frame)} rows, `{dataset.formula}`."
        )
        if from_own:
            st.caption("Your columns are renamed, in the order of your model.")
        download_button("Download as CSV", lambda: csv_bytes(dataset.frame), name)
        if st.button("Open in the other pages", key="lab-open", icon=":material/open_in_new:"):
            session.borrow(Analysis(Table(dataset.frame, name), dataset.spec))
            st.switch_page("pages/diagnostics.py")
        if session.current():
            st.caption(
                "Your own analysis is set aside, and a button at the top of those pages brings it back."
            )
