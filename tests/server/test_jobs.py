import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import pytest
from streamlit.testing.v1 import AppTest

from regress.core.checkpoints import checkpoint
from regress.inference.fit import Fit
from regress.server import internals, jobs
from tests.store.samples import noise

PATIENCE = 30


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(jobs, "AT_ONCE", 1)
    monkeypatch.setattr(jobs, "GRACE_SECONDS", -1)
    monkeypatch.setattr(jobs, "POLL_SECONDS", 0)
    with ThreadPoolExecutor(3) as pool:
        yield pool
    assert not any(jobs._lanes) and not jobs._claims


def until(condition):
    assert any(condition() or threading.Event().wait(0.005) for _ in range(200 * PATIENCE))


def work(seconds, is_wanted=None):
    """A job that has used this much CPU time by its first checkpoint."""
    with jobs.queued(is_wanted=is_wanted) as job:
        job.started -= seconds
        checkpoint()
        return seconds


def test_a_fit_that_nobody_wants_stops(pool):
    analysis, wanted = noise(1), [True]
    with jobs.queued(is_wanted=lambda: wanted[0]):
        assert Fit(analysis.table.frame, analysis.spec).estimates.rank
        wanted[0] = False
        with pytest.raises(internals.Abandoned):
            Fit(analysis.table.frame, analysis.spec)


def test_work_waits_only_behind_work_of_its_own_length(pool):
    with jobs.queued() as job:
        job.started -= 60
        checkpoint()
        long = pool.submit(work, 60)
        until(lambda: len(jobs._lanes[1]) == 2)
        assert [pool.submit(work, seconds).result(PATIENCE) for seconds in (0.3, 3)] == [0.3, 3]
        assert not long.done()
    assert long.result(PATIENCE) == 60


def test_a_huge_file_queues_before_it_is_read_and_abandoned_work_leaves_the_queue(pool):
    left = threading.Event()
    with jobs.queued(jobs.HUGE_CELLS), jobs.queued(jobs.HUGE_CELLS):  # a job's parts share its place
        waiting = pool.submit(work, 3, lambda: not left.is_set())
        until(lambda: len(jobs._lanes[0]) == 2)
        left.set()
        assert isinstance(waiting.exception(PATIENCE), internals.Abandoned)


def test_abandoned_work_goes_on_for_another_who_waits_and_takes_their_place(pool):
    def wait_for_it():
        with jobs.queued(jobs.HUGE_CELLS), jobs.alone("fit"):
            return "done"

    wanted = [True]
    with jobs.queued(is_wanted=lambda: wanted[0]) as job, jobs.alone("fit"):
        other = pool.submit(wait_for_it)
        until(lambda: len(jobs._claims["fit"]) == 2)
        wanted[0] = False
        job.started -= 3
        checkpoint()
        assert not other.done()
    assert other.result(PATIENCE) == "done"


def test_a_run_is_wanted_until_streamlit_stops_it():
    def page():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from regress.server import internals

        st.session_state["seen"] = seen = []
        is_wanted = internals.watch_run()
        seen.append(is_wanted())
        get_script_run_ctx().script_requests.request_stop()
        seen.append(is_wanted())

    assert AppTest.from_function(page).run(timeout=PATIENCE).session_state["seen"] == [True, False]


def test_one_objects_slow_property_does_not_hold_up_anothers(pool):
    internals.unlock_cached_properties()
    both = threading.Barrier(2, timeout=PATIENCE)

    class Slow:
        @cached_property
        def value(self):
            return both.wait()

    assert set(pool.map(lambda slow: slow.value, [Slow(), Slow()])) == {0, 1}
