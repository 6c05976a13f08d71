"""Any click on any page, in Chromium: from the mouse's release to the painted result. And starting up.

A click may be slow if it shows progress, so each is also timed until the result or the progress bar is up.
"""

import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Locator

from benchmarks.harness import Result
from benchmarks.plots import STOPWATCH
from tooling.browser import Dashboard, chromium, running_server

ROWS = 5_000
# The run has ended, and every plot and table that it sent is drawn.
UNDRAWN = """[data-testid=stApp]:not([data-test-script-state=notRunning]), [data-testid=stSkeleton],
    :is(.linked, .lab-stage, .chart):not([data-ready]), [data-testid=stDataFrame]:not(:has(canvas)),
    [data-testid=stBidiComponentRegular]:not([class*=linked-marks] *, [data-ready], :has([data-ready]))"""
DRAWN = "document.querySelector('[data-run]')?.dataset.run > {run} && !document.querySelector(`{undrawn}`)"
# When the bar comes up by the compositor's clock, which runs on while the page's scripts are busy.
WATCH_PROGRESS = """() => {
    const app = document.querySelector("[data-testid=stApp]");
    addEventListener("pointerup", ({timeStamp}) => (window.click = {timeStamp, bars: []}), true);
    app.addEventListener("transitionrun", ({target}) => target === app && window.click?.bars.push(
        ...document.getAnimations().filter(bar => bar.effect.target === app && bar.transitionProperty)));
}"""
NO_PROGRESS = """(app => !("busy" in app.dataset) && getComputedStyle(app, "::after").opacity === "0")(
    document.querySelector("[data-testid=stApp]"))"""
PROGRESS_SHOWN = """Math.min(1e9, ...click.bars
    .filter(bar => bar.startTime !== null && bar.effect.getKeyframes().at(-1).opacity === "1")
    .map(bar => bar.startTime + bar.effect.getComputedTiming().endTime - click.timeStamp)) / 1000"""


class Timing(NamedTuple):
    name: str
    painted: float
    acknowledged: float  # by the result or by the progress bar


Click = tuple[str, Locator]


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        starts = [_start_up(browser, Path(folder)) for _ in range(3)]
        yield Result("regress to a usable first page", "", statistics.median(starts), at_most=3)
        with running_server(Path(folder) / "store") as server:
            app = _visitor(browser, server.url).open("/?example=duncan")
            yield from _results(tour(app), "Duncan")
            app = _visitor(browser, server.url).open()
            app.upload(write_data(Path(folder) / "rows.csv"))
            yield from _results(tour(app), f"{ROWS:,} × 7")


def _visitor(browser: Browser, url: str) -> Dashboard:
    app = Dashboard(browser, url)
    app.context.unroute_all()  # or every script would pass through Python on its way to the page
    return app


def _start_up(browser: Browser, folder: Path) -> float:
    """The browser is running already, with nothing in its cache."""
    app, start = _visitor(browser, ""), time.perf_counter()
    with running_server(folder / "store") as server:
        app.page.goto(server.url, wait_until="commit")
        app.page.wait_for_function(
            "document.querySelector('[data-run]') && document.querySelector('[type=file]')"
        )
        seconds = time.perf_counter() - start
        app.context.close()
    return seconds


def write_data(path: Path) -> Path:
    """Five numbers and a category, with a bend and uneven errors for the findings to work on."""
    random = np.random.default_rng(0)
    numbers = random.standard_normal((ROWS, 5)) + 0.7 * random.standard_normal((ROWS, 1))
    frame = pd.DataFrame(numbers, columns=[f"x{j}" for j in range(1, 6)])
    frame["group"] = random.choice(list("abcd"), ROWS)
    frame["y"] = np.exp(0.4 * numbers.mean(axis=1) + random.normal(0, 0.3, ROWS))
    frame.round(4).to_csv(path, index=False)
    return path


def tour(app: Dashboard) -> dict[str, list[Timing]]:
    """Each page's clicks, named and timed. Most are the visit's first of their kind, and so the slowest."""
    times = defaultdict(list)
    app.page.wait_for_function("window.regressLinked?.preloaded?.then(() => true)")  # a second's reading
    app.page.evaluate(WATCH_PROGRESS)
    for page in ("Model", "Diagnostics", "Robustness", "Compare", "Predict", "Learn", "Share", "Data"):
        link = app.page.get_by_test_id("stTopNavLink").filter(has_text=page, visible=True).first
        times[page].append(_timed(app, "open", link))
        for name, target in _clicks(app, page):
            times[page].append(_timed(app, name, target))
    app.context.close()
    return times


def _clicks(app: Dashboard, page: str) -> Iterator[Click]:
    def button(key: str) -> Locator:
        return app.widget(key).locator("button").filter(visible=True).first

    def option(key: str, position: int) -> Locator:
        app.widget(key).locator("input").click()
        return app.page.get_by_role("option").nth(position)

    if page == "Model":
        for position in (1, 2, 0):
            yield "change the scaling", app.widget("scaling").get_by_role("radio").nth(position)
        for key, position in (("errors", 4), ("response-form", 1), ("response-form", 0)):
            yield f"change {key}", option(key, position)
    elif page == "Diagnostics":
        yield "undo", app.widget("status").get_by_role("button", name="Undo")
        yield "redo", app.widget("status").get_by_role("button", name="Redo")
        yield "colour by", option("colour-by", 1)
        yield "remedies", app.page.locator("[class*=st-key-remedies-] button").filter(visible=True).first
        yield "apply a remedy", button("apply-remedy")
    elif page == "Compare":
        yield "pin", app.widget("models").get_by_role("button", name="Pin").nth(1)
        yield "use", app.widget("models").get_by_role("button", name="Use").first
        yield "undo", app.widget("status").get_by_role("button", name="Undo")
    elif page == "Predict":
        yield "vary", option("vary", 1)
    elif page == "Learn":
        yield "open a lab", app.widget("lab-card-sampling").locator("a")
        yield "new sample", button("lab-sample")
        yield "next lab", app.widget("lab-heading").get_by_role("link", name="Next")
    elif page == "Share":
        yield "copy", app.widget("export-copy").locator("summary")
    yield from (("adopt a variant", line) for line in app.page.locator(".forest button").all()[:1])
    for tab in app.page.locator("[role=tab]").all()[1:]:
        yield tab.inner_text(), tab


def _timed(app: Dashboard, name: str, target: Locator) -> Timing:
    run = app.page.locator("[data-run]").last.get_attribute("data-run")
    target.hover()
    app.page.wait_for_function(NO_PROGRESS)  # or the last click's bar would stay up, and never be timed
    app.page.evaluate(STOPWATCH, DRAWN.format(run=run, undrawn=UNDRAWN))
    app.page.mouse.down()
    app.page.mouse.up()
    painted = app.page.evaluate(
        "Promise.race([stopwatch, new Promise((_, fail) => setTimeout(fail, 30000))])"
    )
    return Timing(name, painted, min(painted, app.page.evaluate(PROGRESS_SHOWN)))


def _results(times: dict[str, list[Timing]], shape: str) -> Iterator[Result]:
    for page, clicks in times.items():
        middle = statistics.median(click.painted for click in clicks)
        yield Result(f"{page}: median of {len(clicks)} clicks", shape, middle)
        worst = max(clicks, key=lambda click: click.painted)
        yield Result(f"{page}: worst ({worst.name})", shape, worst.painted)
    clicks = [click for page in times.values() for click in page]
    yield Result(f"All {len(clicks)} clicks: median", shape, statistics.median(c.painted for c in clicks))
    waits = [click.acknowledged for click in clicks]
    yield Result("To the result or the progress bar: median", shape, statistics.median(waits), at_most=0.3)
    yield Result("To the result or the progress bar: worst", shape, max(waits), at_most=0.6)
