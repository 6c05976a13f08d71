"""Drives the system's Firefox over WebDriver BiDi. Playwright can drive only its own build of Firefox."""

import json
import re
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from tooling.browser import TIMEOUT_MS

PROGRAM = "firefox"
# Defined in every page: the first element in view that matches the selector and contains the text.
FIND = """() => { window.seen = (selector, text = "") => [...document.querySelectorAll(selector)]
    .find(element => element.checkVisibility() && element.textContent.includes(text)); }"""
IDLE = """!!document.querySelector("[data-test-script-state=notRunning]:not([data-busy]) [data-run]")"""


@contextmanager
def firefox(folder):
    """Its profile and its downloads go in `folder`."""
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,  # with no proxy either, it reaches numeric addresses alone
        "network.proxy.type": 0,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
    (folder / "user.js").write_text("\n".join(lines), encoding="utf-8")
    words = [PROGRAM, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self.socket, self.script_errors, self.downloads = socket, [], []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded", "browsingContext.downloadEnd"])
        self._send("script.addPreloadScript", functionDeclaration=FIND)
        self.context = self._send("browsingContext.create", type="tab")["context"]
        self._send(
            "browsingContext.setViewport", context=self.context, viewport={"width": 1366, "height": 860}
        )

    def open(self, url):
        self._send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def until(self, expression):
        """Waits for this JavaScript to be true with the page at rest, and gives its value in BiDi's form."""
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while time.monotonic() < deadline:
            answer = self._evaluate(f"{IDLE} && ({expression}) || null")
            if answer["type"] == "success" and answer["result"]["type"] != "null":
                return answer["result"]
            time.sleep(0.1)
        raise TimeoutError(expression)

    def find(self, selector, text=""):
        return {"sharedId": self.until(f"seen({json.dumps(selector)}, {json.dumps(text)})")["sharedId"]}

    def click(self, selector, text=""):
        move = {"x": 0, "y": 0, "origin": {"type": "element", "element": self.find(selector, text)}}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", **move}, *presses])

    def type(self, selector, text):
        """Replaces what the box holds, and does not press Enter."""
        self.click(selector)
        self._evaluate("document.activeElement.select()")
        self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def upload(self, path):
        box = {"sharedId": self.until('document.querySelector("input[type=file]")')["sharedId"]}
        self._send("input.setFiles", context=self.context, element=box, files=[str(path)])

    def downloaded(self):
        """Waits for the first download to end, and gives its path."""
        while not self.downloads:
            self._receive()
        return self.downloads[0]

    def _evaluate(self, expression):
        target = {"context": self.context}
        return self._send("script.evaluate", expression=expression, target=target, awaitPromise=False)

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self.context, actions=[source])

    def _send(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (answer := self._receive())["type"] == "event":
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def _receive(self):
        message = json.loads(self.socket.recv(TIMEOUT_MS / 1000))
        event = message.get("params", {})
        if event.get("type") == "javascript":
            self.script_errors.append(event["text"])
        if "filepath" in event:
            self.downloads.append(event["filepath"])
        return message
