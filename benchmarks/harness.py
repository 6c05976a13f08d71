"""What every benchmark module shares: timing, the result row, and the R peer."""

import gc
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

WORTH_RACING = 0.02  # seconds; nobody waits for a peer that takes less


@dataclass(frozen=True)
class Result:
    """One measured figure, with its peers' figures from the same run. Lower is better unless `at_least`."""

    task: str
    shape: str
    ours: float
    peers: Mapping[str, float] = field(default_factory=dict)
    unit: str = "s"
    speedup: float | None = None  # the target: the fastest peer's figure over ours
    at_most: float | None = None  # or a bound on our own figure
    at_least: float | None = None

    @property
    def ratio(self) -> float | None:
        return min(self.peers.values()) / self.ours if self.peers and self.ours else None

    @property
    def met(self) -> bool:
        return (
            (self.speedup is None or self.ratio is None or self.ratio >= self.speedup)
            and (self.at_most is None or self.ours <= self.at_most)
            and (self.at_least is None or self.ours >= self.at_least)
        )


def best_time(work: Callable[[], object], budget: float = 1.5, most: int = 30) -> float:
    """The shortest of as many runs as fit in `budget` seconds; two at least, unless one takes 5 s."""
    times: list[float] = []
    gc.collect()
    while len(times) < most and sum(times) < (budget if len(times) > 1 else 5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def r_peer(setup: str, work: str, rscript: str = "Rscript") -> dict[str, float]:
    """R's best time for `work` after `setup`, as an entry for `peers`; empty where R is not installed."""
    if not shutil.which(rscript):
        return {}
    program = f"""suppressMessages({{{setup}}})
        times <- c()
        while (length(times) < 20 && sum(times) < (if (length(times) > 1) 1.5 else 5)) {{
          start <- Sys.time(); invisible({{{work}}})
          times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
        }}
        cat("\\n", min(times))"""
    done = subprocess.run([rscript, "-"], input=program, capture_output=True, text=True, check=True)
    return {"R": float(done.stdout.split()[-1])}
