"""A student's first visit to a link, with an empty cache, on a slow line."""

import tempfile
from collections.abc import Iterator
from contextlib import closing

from benchmarks.harness import Result
from benchmarks.load import class_link
from tooling.browser import chromium
from tooling.shared_server import shared_server

LINE, BYTES_A_SECOND, LATENCY_MS = "10 Mbit/s, 50 ms", 1_250_000, 50
PATIENCE_MS, QUIET_MS = 120_000, 5_000


def first_visit(browser, address: str) -> tuple[float, float, float]:
    """Seconds until the page, seconds until its plot, and megabytes, with all that is loaded for later."""
    with closing(browser.new_context()) as context:
        page, sizes = context.new_page(), []
        line = context.new_cdp_session(page)
        line.send("Network.enable")
        speeds = {"downloadThroughput": BYTES_A_SECOND, "uploadThroughput": BYTES_A_SECOND}
        line.send("Network.emulateNetworkConditions", {"offline": False, "latency": LATENCY_MS, **speeds})
        line.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
        page.goto(address, wait_until="commit")
        seconds = []
        for sign in ("[data-run]", ".chart[data-ready]"):
            seen = f"document.querySelector('{sign}') && performance.now()"
            seconds.append(page.wait_for_function(seen, polling=20, timeout=PATIENCE_MS).json_value() / 1000)
        page.wait_for_timeout(QUIET_MS)
        return seconds[0], seconds[1], sum(sizes) / 1e6


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, shared_server(folder) as server, chromium() as browser:
        address = f"{server.url}/model?link={class_link(folder)}"
        first_visit(browser, address)  # the teacher looks first
        page, plot, megabytes = first_visit(browser, address)
    yield Result("First visit, to the coefficients", LINE, page, at_most=4.5)
    yield Result("First visit, to their plot", LINE, plot, at_most=4.5)
    yield Result("First visit, downloaded", LINE, megabytes, unit="MB", at_most=3)
