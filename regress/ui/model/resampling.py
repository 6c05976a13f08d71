"""The bootstrap. A quick one runs at once; a slow one waits to be asked, and shows its progress."""

import weakref

import streamlit as st

from regress.figures.coefficients import coefficient_plot
from regress.inference.fit import Fit
from regress.inference.testing.bootstrap import Bootstrap, Method, bootstrap, work
from regress.server.jobs import queued
from regress.ui.cache import derived
from regress.ui.model.tables import result_table
from regress.ui.text import message
from regress.ui.widgets import chart

QUICK_WORK = 4e9  # about a third of a second
METHODS: dict[Method, str] = {"cases": "Resample", "wild": "Wild"}
HELP = (
    "**Resample** draws rows with replacement. **Wild** keeps every row and gives each residual a random "
    "sign: it is far quicker on large data, and never loses a rare level. With clustered errors both work "
    "on whole clusters, and with Newey–West errors on runs of neighbouring rows."
)


def show(fit: Fit) -> None:
    fit.estimates.require("bootstrap")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.segmented_control(
            "Method",
            list(METHODS),
            default="cases",
            required=True,
            format_func=METHODS.__getitem__,
            key="bootstrap-method",
            persist_state="session",
            help=HELP,
        )
        replicates = st.selectbox(
            "Resamples",
            [200, 500, 1_000, 2_000, 5_000, 10_000],
            index=3,
            format_func="{:,}".format,
            key="replicates",
            persist_state="session",
            width=130,
        )
        seed = st.number_input(
            "Seed",
            0,
            2**31,
            0,
            key="seed",
            persist_state="session",
            width=130,
            help="The same seed gives the same intervals.",
        )
    if work(fit, replicates, method) <= QUICK_WORK:
        result: Bootstrap | None = derived(bootstrap, fit, replicates, seed, method)
    else:
        result = _on_request(fit, replicates, seed, method)
    if result is not None:
        complete = result.table["replicates"].isin([0, replicates]).all()
        result_table(
            result.table.drop(columns=["replicates"] * int(complete)), fit, "bootstrap", "Coefficient"
        )
        st.caption(message(" ".join(result.notes)))
        chart(coefficient_plot(fit, bootstrap=result), key="bootstrap-plot")


def _on_request(fit: Fit, replicates: int, seed: int, method: Method) -> Bootstrap | None:
    subject, settings, result = st.session_state.get("bootstrapped", (lambda: None, None, None))
    if subject() is fit and settings == (replicates, seed, method):
        return result
    place = st.empty()
    if not place.button("Run the bootstrap", type="primary"):
        st.caption("On a model of this size it takes a while. Any other click stops it.")
        return None

    def progress(share: float) -> None:
        place.progress(share, f"{round(share * replicates):,} of {replicates:,} resamples")

    progress(0)
    try:
        with queued():
            result = bootstrap(fit, replicates, seed, method, progress)
    finally:
        place.empty()
    st.session_state["bootstrapped"] = weakref.ref(fit), (replicates, seed, method), result
    return result
