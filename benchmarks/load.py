"""A class on one server: response times with and without a large fit beside them, and memory over time."""

import io
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv

from benchmarks.data import table
from benchmarks.harness import Result
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.store import Store
from regress.tables import read_table
from tooling.shared_server import shared_server
from tooling.visitor import Visitor

VISITORS, ROWS, COVARIATES = 30, 2_000, 12
SECONDS, PAUSE = 30, (2.0, 4.0)  # of each timed phase, and between one visitor's changes
INTERACTIONS = 2_000
LARGE_ROWS = 1_000_000
CLASS = f"{VISITORS} visitors, {ROWS:,} × {COVARIATES}"


def csv_of(rows: int) -> bytes:
    buffer = io.BytesIO()
    pyarrow.csv.write_csv(pa.Table.from_pandas(table(rows, COVARIATES).round(4)), buffer)
    return buffer.getvalue()


def class_link(folder: str) -> str:
    analysis = Analysis(read_table(csv_of(ROWS), name="class.csv"), Spec("y ~ x0 + x1"))
    return Store(Path(folder, "links"), 10**9).save(analysis, "teacher", None).key


def change_model(visitor: Visitor, chance: random.Random) -> float:
    """To one of so many models that the cache seldom has it. Infinite if the page does not show it."""
    formula = "y ~ " + " + ".join(f"x{j}" for j in chance.sample(range(COVARIATES), chance.randint(3, 8)))
    seconds = visitor.type("Formula", formula)
    shown = any(f"`{formula}`" in text.body for text in visitor.all("markdown"))
    failed = visitor.all("exception") or any(alert.format == alert.ERROR for alert in visitor.all("alert"))
    return seconds if shown and not failed else np.inf


def lesson(
    visitors: list[Visitor], seed: int, is_over: Callable[[], bool], pause: tuple[float, float] = PAUSE
) -> np.ndarray:
    """Every response time of visitors who each change the model every few seconds."""

    def attend(place: int) -> list[float]:
        chance, times = random.Random(f"{seed} {place}"), []
        time.sleep(chance.uniform(0, pause[1]))
        while not is_over():
            times.append(change_model(visitors[place], chance))
            time.sleep(chance.uniform(*pause))
        return times

    with ThreadPoolExecutor(len(visitors)) as pool:
        return np.concatenate(list(pool.map(attend, range(len(visitors)))))


def after(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def summary(task: str, shape: str, times: np.ndarray, target: float) -> Iterator[Result]:
    yield Result(f"{task}, median", shape, float(np.median(times)))
    yield Result(
        f"{task}, 95th percentile", shape, float(np.quantile(times, 0.95, method="higher")), at_most=target
    )
    yield Result(f"{task}, errors", f"{len(times)} changes", float(np.isinf(times).sum()), unit="", at_most=0)


def memory_over_time(
    visitors: list[Visitor], arrive: Callable[[], Visitor], megabytes: Callable[[], float]
) -> list[float]:
    """Megabytes after each quarter of the interactions. Now and then a visitor leaves and another comes."""
    chance, readings = random.Random(0), []
    for done in range(1, INTERACTIONS + 1):
        place = done % VISITORS
        if done % 23 == 0:
            visitors[place].close()
            visitors[place] = arrive()
        change_model(visitors[place], chance)
        if done % (INTERACTIONS // 4) == 0:
            readings.append(megabytes())
    return readings


def fit_large(url: str, token: str, csv: bytes, finished: threading.Event) -> list[float]:
    """Uploads the large table, then changes its model with no pause."""
    try:
        with closing(Visitor(url, "", f"token={token}")) as analyst:
            is_over, chance, times = after(SECONDS), random.Random(1), []
            analyst.upload("large.csv", csv)
            analyst.go("model")
            assert f"{LARGE_ROWS:,} rows in use" in analyst.text().replace("\\", "")
            while not times or not is_over():
                times.append(change_model(analyst, chance))
            return times
    finally:
        finished.set()


def run() -> Iterator[Result]:
    large = csv_of(LARGE_ROWS)
    with (
        tempfile.TemporaryDirectory() as folder,
        shared_server(folder) as server,
        ThreadPoolExecutor(VISITORS) as pool,
    ):
        key = class_link(folder)

        def arrive(_: object = None) -> Visitor:
            return Visitor(server.url, "model", f"link={key}")

        def megabytes() -> float:
            return psutil.Process(server.pid).memory_info().rss / 1e6

        arrive().close()  # the teacher looks first
        start = time.perf_counter()
        visitors = list(pool.map(arrive, range(VISITORS)))
        yield Result("All open the link at the same moment", CLASS, time.perf_counter() - start)
        yield from summary("Change the model", CLASS, lesson(visitors, 1, after(SECONDS)), 1)

        *_, earlier, settled = memory_over_time(visitors, arrive, megabytes)
        yield Result(f"Memory after {INTERACTIONS:,} interactions", CLASS, settled, unit="MB")
        growth = 100 * (settled / earlier - 1)
        yield Result("Its growth over the last quarter of them", CLASS, growth, unit="%", at_most=5)

        finished = threading.Event()
        fitting = pool.submit(fit_large, server.url, server.token, large, finished)
        yield from summary(
            f"The same while one more fits {LARGE_ROWS:,} rows",
            CLASS,
            lesson(visitors, 2, finished.is_set),
            2,
        )
        shape = f"{LARGE_ROWS:,} × {COVARIATES}"
        yield Result("That visitor's own changes, median", shape, float(np.median(fitting.result())))

        peak, is_over = megabytes(), after(120)
        while megabytes() - settled > (peak - settled) / 4 and not is_over():
            time.sleep(1)
        freed = 100 * (peak - megabytes()) / (peak - settled)
        yield Result(
            "Share of that visitor's memory freed within 2 minutes of leaving",
            shape,
            freed,
            unit="%",
            at_least=75,
        )
        for visitor in visitors:
            visitor.close()
