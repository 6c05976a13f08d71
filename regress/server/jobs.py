"""Long work waits for a core, and stops once nobody wants it.

A job's cost is measured, not guessed. It starts at once, and at its checkpoints it moves on to the lane for
the CPU time that it has used. Each lane runs a few jobs at a time, so none waits for much longer ones.
"""

import bisect
import os
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from regress.core.checkpoints import supervisor
from regress.server import internals

LANE_SECONDS = (1, 10)  # the CPU time from which a job belongs in each lane
AT_ONCE = max(2, (os.cpu_count() or 1) // 2)  # in each lane
HUGE_CELLS = 10_000_000
GRACE_SECONDS = 0.4  # for the page's next run to ask for the same result
POLL_SECONDS = 0.1

_changed = threading.Condition()
_lanes: list[list["Job"]] = [[] for _ in LANE_SECONDS]  # the first jobs in each run, and the others wait
_claims: dict[Hashable, list["Job"]] = {}  # the first job for each key works, and the others wait
_current: ContextVar["Job | None"] = ContextVar("job", default=None)


@dataclass(eq=False)
class Job:
    is_wanted: Callable[[], bool]
    started: float  # on its thread's CPU clock
    thread: int = field(default_factory=threading.get_ident)
    wanted_at: float = field(default_factory=time.monotonic)
    next_look: float = 0.0
    lane: list["Job"] | None = None
    held: list[list["Job"]] = field(default_factory=list)  # its claims

    def checkpoint(self, least_seconds: float = 0) -> None:
        self._stop_if_abandoned()
        if threading.get_ident() != self.thread:
            return  # a helper of `across_cores`
        if not least_seconds and time.monotonic() < self.next_look:
            return  # the CPU clock is slow to read
        self.next_look = time.monotonic() + POLL_SECONDS
        reached = bisect.bisect(LANE_SECONDS, max(time.thread_time() - self.started, least_seconds))
        if reached and not any(lane is self.lane for lane in _lanes[reached - 1 :]):
            with _changed:
                self.leave_lane()
                self.lane = _lanes[reached - 1]
                self.lane.append(self)
                self.wait_among_first(AT_ONCE, self.lane)

    def leave_lane(self) -> None:
        with _changed:
            if self.lane is not None:
                self.lane.remove(self)
                self.lane = None
                _changed.notify_all()

    def wait_among_first(self, places: int, line: list["Job"]) -> None:
        while self not in line[:places]:
            _changed.wait(POLL_SECONDS)
            self._stop_if_abandoned()

    def _stop_if_abandoned(self) -> None:
        if self.is_wanted() or any(len(line) > 1 for line in self.held):
            self.wanted_at = time.monotonic()
        elif time.monotonic() - self.wanted_at > GRACE_SECONDS:
            raise internals.Abandoned


@contextmanager
def queued(cells: int = 0, is_wanted: Callable[[], bool] | None = None) -> Iterator[Job]:
    """Makes the work inside a job, or part of the one under way. By default it is wanted as its page is.

    Work with no checkpoints, such as reading a file, gives its `cells`. If huge, it queues before it starts.
    """
    least_seconds = LANE_SECONDS[0] if cells >= HUGE_CELLS else 0
    if (job := _current.get()) is not None:
        job.checkpoint(least_seconds)
        yield job
        return
    # Each run of a page has a thread of its own, so its many short jobs add up.
    page_is_wanted = internals.watch_run()
    job = Job(is_wanted or page_is_wanted or (lambda: True), 0 if page_is_wanted else time.thread_time())
    own, supervised = _current.set(job), supervisor.set(job.checkpoint)
    try:
        job.checkpoint(least_seconds)
        yield job
    finally:
        job.leave_lane()
        supervisor.reset(supervised)
        _current.reset(own)


@contextmanager
def alone(key: Hashable, cells: int = 0) -> Iterator[None]:
    """As `queued`, for one job at a time with this key. While others wait, it goes on for their sake."""
    with queued() as job:
        with _changed:
            line = _claims.setdefault(key, [])
            line.append(job)
        try:
            with _changed:
                if line[0] is not job:
                    job.leave_lane()  # or the job that it waits for might wait for its place
                    job.wait_among_first(1, line)
            job.held.append(line)
            with queued(cells):
                yield
        finally:
            with _changed:
                job.held = [other for other in job.held if other is not line]
                line.remove(job)
                if not line:
                    del _claims[key]
                _changed.notify_all()
