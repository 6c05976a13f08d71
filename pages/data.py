"""Open a table, see how it was read, and explore it."""

from functools import partial

import streamlit as st

from regress.ui import session, shell
from regress.ui.data import columns, filters, onward, opening, plots, reading, steps
from regress.ui.widgets import tabs

shell.status()
opening.second_try()
analysis = session.current()
if analysis is None:
    opening.welcome()
    shell.end_page()

with st.container(horizontal=True, vertical_alignment="center", key="other-data"):
    onward.to_model(analysis)
    opening.other_data()
onward.about(analysis)
columns.suspect_codes(analysis)
steps.offered(analysis)
reading.notes(analysis.table)
filters.in_force(analysis)
tabs(
    "data-tab",
    {
        "Overview": partial(columns.show, analysis),
        "Prepare": partial(steps.show, analysis),
        "Rows and filters": partial(filters.show, analysis),
        "Against the response": partial(plots.against_response, analysis),
        "Scatterplot matrix": partial(plots.pairs, analysis),
        "Correlations": partial(plots.correlated, analysis),
    },
)
