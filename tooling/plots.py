"""Drives the linked plots with a real mouse or finger. The browser tests and the benchmark share it."""

from itertools import pairwise

import numpy as np
from playwright.sync_api import expect

FOUR = ("fitted", "scale", "qq", "leverage")
# The pixels of the dots of a large cloud, in a chart or a report.
DOTS = """chart => [...chart.querySelectorAll(".cloud")].flatMap(
    path => [...path.getAttribute("d").matchAll(/M(.+?),(.+?)h0/g)].map(dot => [+dot[1], +dot[2]]))"""
_PLOT = "[...regressLinked.groups].flatMap(group => group.plots).find(plot => plot.name === name)"


def swipe(page, *corners):
    """Drags a finger through these pixels. The browser decides, as on a phone, whether that scrolls."""
    steps = np.concatenate([np.linspace(start, end, 12) for start, end in pairwise(corners)])
    session = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(steps):
        touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", touch)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


class Plots:
    """One group of linked plots on a `Dashboard`'s page."""

    def __init__(self, app, key="four-plots"):
        self.app, self.page = app, app.page
        self.group = app.widget(key).locator(".linked")
        self.revision()

    def revision(self, other_than=""):
        """Waits until the plots are drawn, and where `other_than` is given, drawn anew."""
        drawn = self.group.and_(self.page.locator(f'[data-ready]:not([data-ready="{other_than}"])'))
        return drawn.get_attribute("data-ready")

    def frame(self, name):
        return self.group.locator(f'[data-plot="{name}"]')

    def button(self, name, label):
        return self.frame(name).get_by_role("button", name=label)

    def drawn(self, name):
        """The numbers of the rows that have a point of their own."""
        return self._ask(name, "plot.visible.map(i => plot.group.rows[i])")

    def labels(self, name):
        return self.frame(name).locator(".textpoint text").all_text_contents()

    def ranges(self, name):
        return self._ask(name, "[plot.graph.layout.xaxis.range, plot.graph.layout.yaxis.range]")

    def highlighted(self, name):
        return self._ask(name, "plot.group.chosen.map(i => plot.group.rows[i])")

    def expect_highlighted(self, count, names=FOUR):
        for name in names:
            expect(self.frame(name)).to_have_attribute("data-highlighted", str(count))

    def pixel(self, name, x, y):
        """Where on the screen these values lie, by plotly's own axes."""
        self.frame(name).scroll_into_view_if_needed()
        return self._ask(
            name,
            f"""(({{xaxis, yaxis}}, corner) => [
                corner.left + xaxis._offset + xaxis.l2p({float(x)}),
                corner.top + yaxis._offset + yaxis.l2p({float(y)}),
            ])(plot.graph._fullLayout, plot.graph.getBoundingClientRect())""",
        )

    def hover(self, name, x, y):
        self.page.mouse.move(*self.pixel(name, x, y))
        return self.frame(name).locator(".linked-tip")

    def click(self, name, x, y):
        with self.app.rerun():
            self.page.mouse.click(*self.pixel(name, x, y))

    def drag(self, name, *corners):
        """Press at the first (x, y), pass through the others, and keep the button down."""
        first, *others = (self.pixel(name, *corner) for corner in corners)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for corner in others:
            self.page.mouse.move(*corner, steps=3)

    def enclose(self, name, *corners):
        self.drag(name, *corners)
        with self.app.rerun():
            self.page.mouse.up()

    def _ask(self, name, expression):
        return self.page.evaluate(f"name => {{ const plot = {_PLOT}; return {expression}; }}", name)
