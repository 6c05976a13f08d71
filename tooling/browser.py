"""Starts the real server and drives it in Chromium. The browser tests and the benchmarks share it."""

import os
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tooling import ROOT

TIMEOUT_MS = 60_000
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
EXPANDER_OPENED = """box =>
    Promise.allSettled((box.closest("details")?.getAnimations() ?? []).map(opening => opening.finished))"""
expect.set_options(timeout=TIMEOUT_MS / 2)


@contextmanager
def running_server(data_dir, *arguments, command=(sys.executable, "-m", "regress"), cwd=ROOT, env=None):
    """Gives the process, with `.url` (no final slash), `.token` and `.welcome`, its first line of output."""
    words = [*command, *map(str, arguments), "--no-browser", "--data-dir", str(data_dir)]
    words += [] if "--port" in words else ["--port", "0"]
    with subprocess.Popen(
        words, cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            server.welcome = server.stdout.readline()
            server.url = re.search(r"http[^\s?]+", server.welcome)[0].rstrip("/")
            server.token = server.welcome.strip().partition("?token=")[2]
            wait_until_healthy(server.url)
            yield server
        finally:
            server.kill()


def wait_until_healthy(url):
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while True:
        try:
            return urllib.request.urlopen(f"{url}/_stcore/health", timeout=10).close()
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextmanager
def chromium():
    """The Chromium on PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])
        try:
            yield browser
        finally:
            browser.close()


class Dashboard:
    """One visitor. Each action returns once the rerun that it caused has been drawn."""

    def __init__(self, browser, url, width=1366, height=860, **context):
        self.url = url
        self.context = browser.new_context(viewport={"width": width, "height": height}, **context)
        self.context.set_default_timeout(TIMEOUT_MS)
        self.outside_requests, self.script_errors = [], []
        self.context.route(_is_outside, self._block)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))

    def _block(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def open(self, path="/"):
        self.page.goto(self.url + path)
        self._wait_for_run_after(0)
        return self

    def reload(self):
        self.page.reload()
        self._wait_for_run_after(0)

    @contextmanager
    def rerun(self):
        """Wraps an action that reruns the whole page. A fragment's rerun is not counted."""
        before = int(self.page.locator("[data-run]").last.get_attribute("data-run"))
        yield
        self._wait_for_run_after(before)

    def _wait_for_run_after(self, before):
        self.page.wait_for_function(
            """before => [...document.querySelectorAll("[data-run]")]
                .some(marker => +marker.dataset.run > before)
                && document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]")""",
            arg=before,
        )
        assert not self.page.get_by_text("a fault of its own").count()
        assert not self.page.get_by_test_id("stException").count()

    def go(self, title):
        """To another page, through the navigation bar."""
        with self.rerun():
            self.page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click()

    def click(self, name, role="button"):
        with self.rerun():
            self.page.get_by_role(role, name=name).filter(visible=True).first.click()

    def tab(self, name):
        self.click(name, role="tab")

    def widget(self, key):
        return self.page.locator(f".st-key-{key}")

    def choose(self, key, option):
        """In a select box or a multiselect."""
        box = self.widget(key).locator("input")
        # An expander that is still opening scrolls to the box, and scrolling shuts the list.
        box.evaluate(EXPANDER_OPENED)
        box.click()
        box.fill(option)
        with self.rerun():
            self.page.get_by_role("option", name=option, exact=True).click()
        if self.page.get_by_role("listbox").count():  # with its list shut, Escape would empty the box
            self.page.keyboard.press("Escape")

    def press(self, key, text):
        """An option of a radio, segmented control or pills, or the label of a toggle."""
        with self.rerun():
            self.widget(key).get_by_text(text, exact=True).click()

    def type(self, key, text):
        with self.rerun():
            self.widget(key).locator("input").fill(text)
            self.widget(key).locator("input").press("Enter")

    def upload(self, path, key=None):
        scope = self.widget(key) if key else self.page
        with self.rerun():
            scope.locator("input[type=file]").first.set_input_files(path)

    def table(self, key):
        """The rows of a `number_table` that are in view, as text, read from its accessible copy."""
        rows = self.widget(f"table-{key}").locator("tbody tr")
        expect(rows.first).to_be_attached()
        return [row.locator("td").all_text_contents() for row in rows.all()]

    def shows(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()


def _is_outside(url):
    return url.startswith(("http", "ws")) and urlsplit(url).hostname not in ("127.0.0.1", "localhost")
