"""The labs: 10,000 replicates at once, each scene's redraw, and how closely a dragged point follows."""

import tempfile
from collections.abc import Iterator
from statistics import median

import numpy as np

from benchmarks.harness import Result, best_time, r_peer
from regress.labs import likelihood, sampling
from regress.labs.catalogue import LABS
from regress.labs.worlds import World, normal
from tooling.browser import Dashboard, chromium, running_server
from tooling.labs import Lab

# Both clocks are the browser's: from the input event to the frame after the change was drawn.
TIME_REDRAWS = """() => {
    const root = document.querySelector(".lab-stage");
    window.times = [];
    let pressed;
    document.addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
    new MutationObserver(() => {
        const since = pressed;
        if (!since || !root.dataset.ready) return;
        pressed = null;
        requestAnimationFrame(() => times.push(performance.now() - since));
    }).observe(root, { attributeFilter: ["data-ready"] });
}"""
TIME_MOVES = """() => {
    window.times = [];
    document.querySelector(".lab-handles").addEventListener("pointermove", ({ buttons, timeStamp }) => {
        if (buttons) requestAnimationFrame(() => times.push(performance.now() - timeStamp));
    });
}"""


def run() -> Iterator[Result]:
    yield from _simulations()
    with tempfile.TemporaryDirectory() as store, running_server(store) as server, chromium() as browser:
        app = Dashboard(browser, server.url, 1280, 720)
        for name in LABS:
            yield _redraw(app, name)
        for name in ("least-squares", "influence", "gauss-markov"):
            yield from _drag(app, name)


def _simulations() -> Iterator[Result]:
    import statsmodels.api as sm

    world, shape = World.line(100, 1.0), "10,000 × 100"

    def one_by_one() -> None:
        for y in world.responses(normal(1, world.shape)).T:
            sm.OLS(y, world.matrix).fit()

    peers = {"statsmodels": best_time(one_by_one)} | r_peer(
        "x <- cbind(1, seq(0, 10, length.out = 100))",
        "colSums(lm.fit(x, drop(x %*% c(2, 0.5)) + matrix(rnorm(1e6), 100))$residuals^2)",
    )
    ours = best_time(lambda: sampling.estimates(100, 1.0, "slope", 1))
    yield Result("draw and fit replicates", shape, ours, peers, speedup=2, at_most=0.1)
    ours = best_time(lambda: sampling.coverage(100, "serial", 0.8, True, 1))
    yield Result("replicates with three kinds of interval", shape, ours, at_most=0.1)
    ours = best_time(lambda: likelihood.chi_square(100, 6, "skew", 1))
    yield Result("replicates of RSS, skewed errors", shape, ours, at_most=0.1)


def _redraw(app: Dashboard, name: str) -> Result:
    """The median over a few moves of a control, in the slowest of the lab's scenes."""
    medians = {}
    for scene in LABS[name].scenes:
        lab = Lab(app, f"lab={name}&scene={scene.name}")
        app.page.evaluate(TIME_REDRAWS)
        for key in ("ArrowLeft", "ArrowRight") * 2 + ("ArrowLeft",):
            lab.nudge(key)
        medians[scene.name] = median(app.page.evaluate("times")) / 1000
    slowest = max(medians, key=lambda scene: medians[scene])
    return Result(f"redraw {name}", slowest, medians[slowest], at_most=0.3)


def _drag(app: Dashboard, name: str) -> Iterator[Result]:
    """Round in circles, while the statistics keep arriving and the figures redraw."""
    lab = Lab(app, f"lab={name}")
    x, y = lab.centre(1)
    app.page.evaluate(TIME_MOVES)
    app.page.mouse.move(x, y)
    with lab.redraw():
        app.page.mouse.down()
        for angle in np.linspace(0, 4 * np.pi, 120):
            app.page.mouse.move(x + 40 * np.sin(angle), y - 40 * (1 - np.cos(angle)))
        app.page.mouse.up()
    usual, worst = np.percentile(app.page.evaluate("times"), [50, 95]) / 1000
    yield Result(f"pointer to handle, {name}", "median", usual, at_most=1 / 30)
    yield Result(f"pointer to handle, {name}", "95th percentile", worst, at_most=0.1)
