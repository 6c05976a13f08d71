"""A search that shows its progress, can be stopped, and goes on where it was when the page runs again."""

import threading
import time
from dataclasses import dataclass, field

import streamlit as st

from regress.design.spec import Spec
from regress.inference.selection.search import Found, Search
from regress.server.jobs import queued
from regress.tables import Table
from regress.ui.cache import fit_of
from regress.ui.widgets import working

QUIET_SECONDS = 0.4  # a search that ends within this shows no progress
SLICE_SECONDS = 0.15
MOST_SECONDS = 30  # after this the search pauses, in case the user has left


@dataclass
class Run:
    subject: tuple[str, Spec]
    search: Search | None  # None once it has ended
    found: Found | None = None
    stopped: bool = False
    share: float = 0.0
    # A click starts a new run of the page while the old run may still be searching.
    lock: threading.Lock = field(default_factory=threading.Lock)

    def advance(self, seconds: float) -> bool:
        """Searches for about this long. True if there is more to do."""
        deadline = time.monotonic() + seconds
        with self.lock:
            for self.share in self.search.steps if self.search and not self.stopped else ():  # noqa: B020
                if time.monotonic() > deadline:
                    return True
        return False

    def result(self) -> Found:
        with self.lock:
            if self.search is not None and (self.found is None or self.search.done):
                with queued():
                    self.found = self.search.result()
                if self.search.done:
                    self.search, self.stopped = None, False
        assert self.found is not None
        return self.found

    def stop(self) -> None:
        self.stopped, self.found = True, None if self.search else self.found

    def resume(self) -> None:
        self.stopped = False


def searched(table: Table, spec: Spec) -> Found:
    """The best models among the terms of `spec`, or the best so far once the user stops the search."""
    run: Run | None = st.session_state.get("search-run")
    place = st.empty()
    if run is None or run.subject != (table.digest, spec):
        with place, working("Fitting the model with every candidate"):
            run = st.session_state["search-run"] = Run((table.digest, spec), Search(fit_of(table, spec)))
    if run.advance(QUIET_SECONDS):
        with place.container(horizontal=True, vertical_alignment="center"):
            bar = st.progress(run.share, "Searching")
            st.button("Stop the search", key="stop-search", icon=":material/stop:", on_click=run.stop)
        more, start = True, time.monotonic()
        while more:
            with queued():
                more = run.advance(SLICE_SECONDS)
            seconds = time.monotonic() - start
            # Streamlit can interrupt the run here, which is how a click stops the search.
            bar.progress(min(run.share, 1.0), f"Searching: about {run.share:.0%} done after {seconds:.0f} s")
            if seconds > MOST_SECONDS:
                run.stop()
    with place, working("Finding the leave-one-out errors"):
        found = run.result()
    if run.stopped:
        with place.container(horizontal=True, vertical_alignment="center"):
            st.warning("The search is paused. These are the best models so far; there may be better ones.")
            st.button("Continue", key="continue-search", icon=":material/play_arrow:", on_click=run.resume)
    else:
        place.empty()
    return found
