"""The places at which long work can be paused or stopped. Outside the dashboard, nothing happens there."""

from collections.abc import Callable
from contextvars import ContextVar

supervisor: ContextVar[Callable[[], None]] = ContextVar("supervisor", default=lambda: None)


def checkpoint() -> None:
    """Call it in every loop that can take long. It may wait, or raise to end the work."""
    supervisor.get()()
