"""The Diagnostics page in Chromium: selecting, excluding, and the way from a large file to four plots."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import Result
from tooling.browser import Dashboard, chromium, running_server
from tooling.plots import Plots

COVARIATES = 20
REPEATS = 3
EXCLUDE_BOUNDS = {200: 0.5, 5_000: 0.5, 10_000: None, 1_000_000: 2.0}  # 10,000 is the most drawn as points

# Starts at the next release of the mouse, and stops once the frame in which `done` first holds is painted.
STOPWATCH = """done => {
    const holds = new Function(`return ${done}`);
    window.stopwatch = new Promise(resolve => addEventListener("pointerup", ({timeStamp}) => {
        const painted = new MessageChannel();
        painted.port1.onmessage = () => resolve((performance.now() - timeStamp) / 1000);
        const look = () => holds() ? painted.port2.postMessage(0) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, {once: true, capture: true}));
}"""
HIGHLIGHTED = "document.querySelectorAll('.st-key-four-plots .linked-selecting').length === 4"
COUNTED = "document.querySelector('.st-key-exclude-rows')"


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for n in EXCLUDE_BOUNDS:
            path = write_data(Path(folder) / f"rows-{n}.csv", n)
            shape = f"{n:,} × {COVARIATES}"
            start = time.perf_counter()
            with running_server(Path(folder) / "store", path, "y ~ .") as server:
                app = Dashboard(browser, server.url)
                app.page.goto(f"{server.url}/diagnostics?token={server.token}")
                plots = Plots(app)
                opening = time.perf_counter() - start
                yield Result("regress FILE FORMULA to four plots", shape, opening, at_most=10)
                app.page.locator("[data-run]").wait_for(state="attached")
                yield from _selecting(plots, shape)
                yield Result("exclude to redrawn plots", shape, _excluding(plots), at_most=EXCLUDE_BOUNDS[n])
                app.context.close()


def write_data(path: Path, n: int) -> Path:
    """Correlated covariates, to six decimals as a spreadsheet might hold them."""
    random = np.random.default_rng(0)
    covariates = random.standard_normal((COVARIATES, n)) + 0.7 * random.standard_normal(n)
    columns = {f"x{j}": column for j, column in enumerate(covariates, 1)}
    columns["y"] = covariates.mean(axis=0) + random.standard_normal(n)
    pyarrow.csv.write_csv(pa.table({name: column.round(6) for name, column in columns.items()}), path)
    return path


def _selecting(plots: Plots, shape: str) -> Iterator[Result]:
    """A lasso round about half of the rows is the hardest case, and a box the usual one."""
    turn = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    outlines = {
        "box": [(-0.5, 1.5), (0.5, 2.5)],
        "lasso": list(zip(np.cos(turn), 1.2 * np.sin(turn), strict=True)),
    }
    for tool, outline in outlines.items():
        plots.button("fitted", f"Select with a {tool}").click()
        for task, done, bound in (("highlight", HIGHLIGHTED, 0.1), ("count and table", COUNTED, None)):
            times = []
            for _ in range(REPEATS):
                plots.drag("fitted", *outline)
                times.append(_timed(plots, plots.page.mouse.up, done))
                plots.app.click("Deselect")
                plots.expect_highlighted(0)
            yield Result(f"{tool} to {task}", shape, statistics.median(times), at_most=bound)


def _excluding(plots: Plots) -> float:
    """Each time other rows go, so that no fit comes from the cache."""
    plots.button("qq", "Select with a box").click()
    times = []
    for _ in range(REPEATS):
        before = plots.revision()
        (_, right), (bottom, top) = plots.ranges("qq")
        plots.enclose("qq", (right - 0.1 * 2 * right, bottom), (right, top))
        redrawn = f"document.querySelector('.st-key-four-plots [data-ready]:not([data-ready=\"{before}\"])')"
        times.append(
            _timed(plots, plots.app.widget("exclude-rows").get_by_role("button").first.click, redrawn)
        )
    return statistics.median(times)


def _timed(plots: Plots, release, done: str) -> float:
    plots.page.evaluate(STOPWATCH, done)
    with plots.app.rerun():
        release()
    return plots.page.evaluate("stopwatch")
