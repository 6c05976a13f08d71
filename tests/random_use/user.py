"""A seeded user who works whatever is on the screen, without a browser."""

import re
from collections import Counter
from contextlib import suppress
from random import Random
from unittest import mock
from urllib.parse import parse_qsl

import pandas as pd
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.media_file_manager import MediaFileManager

from app import PAGES
from regress.errors import RegressError
from regress.examples import EXAMPLES
from regress.labs.catalogue import LABS
from regress.tables import read_table
from tests.random_use import checks, inputs
from tests.random_use.gestures import gesture
from tests.support import app_test, faultless


class User:
    only = ""  # a pattern for the keys of what may be worked

    def __init__(self, seed, page="data", analysis=None):
        self.random, self.test = Random(seed), app_test(page, analysis)
        self.story, self.worked, self.downloads, self.offered = [], Counter(), [], set()

    def step(self, roams=True):
        """One action, and the checks after it. Streamlit shows a callback's exception, so those count too."""
        adding = MediaFileManager.add_deferred

        def noting(manager, make, *arguments, **options):
            self.downloads.append(make)
            return adding(manager, make, *arguments, **options)

        acts = [self._work, self._hurry, self._download, self._turn_page, self._open_data]
        act = self.random.choices(acts, [72, 8, 3, 12 * roams, 5 * roams])[0]
        self.downloads.clear()
        with mock.patch.object(MediaFileManager, "add_deferred", noting):
            act()
        faultless(self.test)
        checks.matches_a_fresh_fit(self.test)
        checks.computes_only_open_tabs(self.test)
        checks.survives_forgetting(self.test)

    @property
    def analysis(self):
        return self.test.session_state["visit"].analysis

    def _turn_page(self):
        page = self.random.choices([*PAGES, "lineup"], [3, 4, 4, 2, 2, 2, 3, 1, 1])[0]
        self.go(page, {"lab": self.random.choice(list(LABS))} if page == "learn" else {})

    def go(self, page, query):
        self.story.append(f"go to {page} {query}")
        self.test.query_params = query
        self.test.switch_page(f"pages/{page}.py")._run()

    def _open_data(self):
        if self.random.random() < 0.3:
            name, visit = self.random.choice(list(inputs.STARTS)), self.test.session_state["visit"]
            self.story.append(f"start from {name}")
            (page, visit.analysis), visit.refusal, visit.picks = inputs.start(name), None, {}
            return self.go(page, {})
        if self.random.random() < 0.4:
            return self.go(self.random.choice(PAGES), {"example": self.random.choice(list(EXAMPLES))})
        self.go("data", {})
        name, raw = self._upload(faultless(self.test).file_uploader[0])
        with suppress(RegressError):
            expected = read_table(raw, name=name).frame
            pd.testing.assert_frame_equal(self.analysis.table.frame, expected)
        if self.random.random() < 0.7:
            self.go(self.random.choice(PAGES[1:6]), {})

    def _upload(self, uploader):
        alike = (uploader.key or "").startswith("new-rows") and self.random.random() < 0.8
        name, raw = (
            inputs.new_rows(self.random, self.analysis.table.frame) if alike else inputs.file(self.random)
        )
        self.story.append(f"upload {name} to {uploader.key}")
        self._send(uploader.upload(name, raw)._widget_state)
        return name, raw

    def _download(self):
        if buttons := [button for button in self.test.button if button.icon == ":material/download:"]:
            button = self.random.choice(buttons)
            self.story.append(f"download {button.key}")
            self._send(WidgetState(id=button.id, trigger_value=True))
            assert self.downloads and all(make() for make in self.downloads)

    def _work(self):
        node, state = self._choose()
        if node is None:
            self._send()
        elif node.type == "file_uploader":
            self._upload(node)
        elif node.type == "page_link":
            self.go(node.proto.page or "data", dict(parse_qsl(node.proto.query_string)))
        else:
            self._send(state)

    def _hurry(self):
        """Two gestures at one screen: they arrive together, or the second after the screen has changed."""
        states = [state for _, state in (self._choose(), self._choose()) if state is not None]
        together = self.random.random() < 0.5
        self.story.append(f"(in a hurry, {'together' if together else 'one by one'})")
        for batch in [states] if together else [[state] for state in states]:
            self._send(*batch)

    def _choose(self):
        frame = self.analysis.table.frame if self.analysis else pd.DataFrame()
        # A dialog covers the page.
        nodes = list(dialogs[0]) if (dialogs := self.test.get("dialog")) else list(self.test._tree)[1:]
        nodes = [node for node in nodes if re.search(self.only, node.key or "")]
        # What has seldom been worked is the likeliest, so that the far corners are reached too.
        weights = [
            6 if node.type == "tab_container" else 2 / (1 + self.worked[_name(node)]) for node in nodes
        ]
        # So is what the last gesture brought up, so that a form of several steps gets finished.
        earlier, self.offered = self.offered, set(map(_name, nodes))
        weights = [
            weight * (1 if _name(node) in earlier else 12)
            for node, weight in zip(nodes, weights, strict=True)
        ]
        for _ in range(50 * len(nodes)):
            node = self.random.choices(nodes, weights)[0]
            state = gesture(node, self.random, frame)
            if state or node.type == "page_link" or (node.type == "file_uploader" and not node.allowed_type):
                self.worked[_name(node)] += 1
                sent = " ".join(str(state).split()[2:])[:200]
                self.story.append(f"{_name(node)}: {sent}")
                return node, state
        return None, None  # as for a student who has voted

    def _send(self, *states):
        faultless(self.test._run(WidgetStates(widgets=states)))


def _name(node):
    """Without the numbers that some keys get anew for each table."""
    label = getattr(node.proto, "label", "") if node.type != "main" else ""
    return re.sub(r"-[-0-9a-f]+$", "", f"{node.type} {node.key or label}")
