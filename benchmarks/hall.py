"""Two hundred students on one link and one process. Each types a new model every five to ten seconds."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from benchmarks.harness import Result
from benchmarks.load import COVARIATES, ROWS, after, class_link, lesson, summary
from tooling.shared_server import shared_server
from tooling.visitor import Visitor

SECONDS, PAUSE = 60, (5.0, 10.0)


def run(students: int = 200) -> Iterator[Result]:
    shape = f"{students} visitors, {ROWS:,} × {COVARIATES}"
    with tempfile.TemporaryDirectory() as folder, shared_server(folder) as server:
        query, process = f"link={class_link(folder)}", psutil.Process(server.pid)
        with ThreadPoolExecutor(20) as pool:
            visitors = list(pool.map(lambda _: Visitor(server.url, "model", query), range(students)))
        before = sum(process.cpu_times()[:2])
        times = lesson(visitors, 1, after(SECONDS), PAUSE)
        spent = sum(process.cpu_times()[:2]) - before
        unchecked = np.mean(["has not been checked" in visitor.text() for visitor in visitors])
        for visitor in visitors:
            visitor.close()
    yield from summary("Change the model", shape, times, 1)
    yield Result("Change the model, the server's CPU time", shape, spent / len(times))
    yield Result("Last pages whose findings wait for a click", shape, 100 * unchecked, unit="%")
