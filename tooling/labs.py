"""Drives a lab in Chromium. The browser tests and the benchmark share it."""

from contextlib import contextmanager

from playwright.sync_api import expect


class Lab:
    def __init__(self, app, query=None):
        self.app, self.page = app, app.page
        self.stage, self.handles = app.page.locator(".lab-stage"), app.page.locator(".lab-handles circle")
        self.formulas = app.widget("lab-formulas").locator("annotation")
        if query:
            app.open(f"/learn?{query}")
        self.settle()

    def settle(self):
        self.page.wait_for_selector(".lab-stage[data-ready]")
        expect(self.formulas.first).to_be_attached()

    @contextmanager
    def redraw(self):
        """Wraps an action, and returns once the server has answered all of it and the figures show that."""
        before = self.stage.evaluate("root => root.stage.round")
        with self.app.rerun():
            yield
        self.page.wait_for_function(
            """before => {
                const root = document.querySelector(".lab-stage");
                return root?.dataset.ready > before && !root.stage.handles?.waiting
                    && document.querySelector("[data-test-script-state=notRunning]");
            }""",
            arg=before,
        )

    def printed(self):
        return self.formulas.all_text_contents()

    def centre(self, handle):
        return self.page.evaluate(
            """i => {
                const box = document.querySelectorAll(".lab-handles circle")[i].getBoundingClientRect();
                return [box.x + box.width / 2, box.y + box.height / 2];
            }""",
            handle,
        )

    def drag(self, handle, right, down):
        x, y = self.centre(handle)
        self.page.mouse.move(x, y)
        with self.redraw():
            self.page.mouse.down()
            self.page.mouse.move(x + right, y + down, steps=3)
            self.page.mouse.up()

    def nudge(self, key="ArrowRight"):
        """By one step: the first slider, or else a handle, the seed or a choice."""
        controls, handles = self.app.widget("lab-controls"), self.page.locator(".lab-handles")
        with self.redraw():
            if controls.get_by_role("slider").count():
                controls.get_by_role("slider").first.press(key)
            elif controls.get_by_role("spinbutton").count():
                controls.get_by_role("spinbutton").first.press(
                    "ArrowUp" if key == "ArrowRight" else "ArrowDown"
                )
            elif handles.count():
                handles.press("ArrowUp" if key == "ArrowRight" else "ArrowDown")
            elif controls.get_by_role("button", name="New sample").count():
                controls.get_by_role("button", name="New sample").press("Enter")
            else:
                controls.get_by_role("radio", checked=True).press("ArrowDown")
