"""The cross-check. It runs beside the page, and its verdict arrives by itself."""

import logging
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regress.inference.fit import Fit
from regress.server.internals import stop_polling, watch_tab
from regress.server.jobs import queued
from regress.server.turns import is_crowded
from regress.ui.cache import derived
from regress.ui.text import message
from regress.ui.widgets import number_table, working

if TYPE_CHECKING:
    from regress.inference.crosscheck.comparison import Crosscheck

PATIENCE_SECONDS = 0.04  # enough for small data, and spent only once the rest of the page is drawn
POLL_SECONDS = 0.4
PENDING = ":gray[:material/hourglass_top: Cross-checking with statsmodels…]"
PUT_OFF = ":gray[:material/pause_circle: The server is busy. To cross\\-check this model, open that tab.]"

_workers = ThreadPoolExecutor(4, thread_name_prefix="crosscheck")


def reserve(fit: Fit) -> DeltaGenerator:
    """The verdict's place on the page. An earlier model's verdict goes at once."""
    place = st.container(key="verdict", width="stretch").empty()
    if (check := _started(fit)) is not None and check.done():
        place.markdown(_line(check))
    else:
        place.markdown(PENDING)
    return place


def deliver(place: DeltaGenerator, fit: Fit) -> None:
    """Last on the page, so that the check takes no time from the drawing."""
    if (check := _started(fit)) is None and is_crowded():
        place.markdown(PUT_OFF)
        return
    if check is None:
        if earlier := st.session_state.get("crosscheck"):
            earlier[1].cancel()
            earlier[2].set()
        replaced, tab_is_open = threading.Event(), watch_tab()
        check = _workers.submit(_checked, fit, lambda: tab_is_open() and not replaced.is_set())
        st.session_state["crosscheck"] = weakref.ref(fit), check, replaced
    if wait([check], PATIENCE_SECONDS).done:
        place.markdown(_line(check))
    else:
        with place:
            st.fragment(_poll, run_every=POLL_SECONDS)(check)


def details(fit: Fit) -> None:
    with working("Fitting the same model in statsmodels"):
        check = _checked(fit)
    if check is None:
        st.info("statsmodels could not fit this model, so there is nothing to compare.")
        return
    st.markdown(message(f"The same model is built from the raw columns and fitted again. {check.summary}"))
    names = {"difference": "Largest difference", "tolerance": "Tolerance", "agrees": "Agrees"}
    number_table(
        check.table.rename(columns=names).rename_axis("Quantity").reset_index(),
        key="crosscheck",
        explanations={
            "Largest difference": "Between the two engines, relative to the quantity's size.",
            "Tolerance": "What rounding alone could cause, given how well conditioned this model is.",
        },
        digits=2,
        hide_index=True,
    )


def _started(fit: Fit) -> "Future[Crosscheck | None] | None":
    subject, check, _ = st.session_state.get("crosscheck", (lambda: None, None, None))
    if subject() is not fit or check.cancelled() or (check.done() and check.exception()):
        return None  # or it was abandoned while the connection was down
    return check


def _checked(fit: Fit, is_wanted: Callable[[], bool] | None = None) -> "Crosscheck | None":
    try:
        with queued(is_wanted=is_wanted):
            return derived(Fit.crosscheck, fit)
    except Exception:  # the other engine's failure is no reason to lose our own results
        logging.getLogger("regress").exception("The cross-check failed")
        return None


def _poll(check: "Future[Crosscheck | None]") -> None:
    done = check.done()
    st.markdown(_line(check) if done else PENDING)
    if done:
        stop_polling()


def _line(finished: "Future[Crosscheck | None]") -> str:
    if (check := finished.result()) is None:
        return ":orange[:material/help:] Not cross\\-checked: statsmodels could not fit this model."
    mark = ":green[:material/check_circle:]" if check.agrees else ":red[:material/error:]"
    return f"{mark} {message(f'Cross-check: {check.summary}')}"
