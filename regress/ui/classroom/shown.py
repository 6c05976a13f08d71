"""What a presenter has on screen, and what a room holds: a page, its settings, and perhaps an analysis."""

from dataclasses import dataclass
from urllib.parse import parse_qsl

import streamlit as st

from regress.analysis import Analysis
from regress.errors import RegressError
from regress.examples import open_example
from regress.labs.catalogue import LABS
from regress.labs.controls import OWN, SEED
from regress.server import stores
from regress.store.query import PARAMETERS, from_query
from regress.store.votes import Room
from regress.ui import identity, session
from regress.ui.cache import fit_of
from regress.ui.classroom import lineup, modes
from regress.ui.classroom.polls import LineupPoll, PlotsFirst, Poll, Quiz
from regress.ui.labs import address

QUIZ = {"lab": "read-the-plots", "scene": "quiz"}


@dataclass(frozen=True)
class Shown:
    page: str
    query: dict[str, str]
    analysis: Analysis | None = None
    revealed: bool = False

    @property
    def subject(self) -> str:
        """The same before and after the reveal."""
        work = self.analysis
        model = work and (work.table.digest, work.table.name, work.spec, work.pinned)
        return identity.hashed(self.page, sorted(self.query.items()), model)

    @property
    def poll(self) -> Poll | None:
        if QUIZ.items() <= self.query.items():
            return Quiz(int(SEED.read(self.query["seed"])))
        asks_first = self.page == "diagnostics" and modes.PLOTS_FIRST in self.query
        if self.analysis is None or not (self.page == "lineup" or asks_first):
            return None
        fit = fit_of(self.analysis.table, self.analysis.spec)
        if self.page == "lineup":
            asked = lineup.read(self.query)
            return LineupPoll(fit, asked.kind, asked.seed)
        return PlotsFirst(fit)


def on_screen() -> Shown | None:
    page, analysis = modes.page(), session.current()
    if page == "learn":
        return _lab(analysis) if st.query_params.get("lab") in LABS else None
    if analysis is None or not analysis.spec.formula or session.problem_with(analysis):
        return None
    if page == "lineup":
        return Shown(page, lineup.current().query, analysis, lineup.current().revealed)
    if modes.withholds_findings() or (page == "diagnostics" and modes.is_on(modes.PLOTS_FIRST)):
        return Shown(page, {modes.PLOTS_FIRST: "1"}, analysis, not modes.withholds_findings())
    return Shown(page, {}, analysis)


def _lab(analysis: Analysis | None) -> Shown:
    here = address.last()
    scene = LABS[here["lab"]].scene(here.get("scene"))
    query = address.complete(scene, here)
    if QUIZ.items() <= query.items():
        return Shown("learn", QUIZ | {"seed": query["seed"]}, revealed=scene.settings(here)["reveal"])
    if scene.own_rows and OWN.read(query.get(OWN.key)):
        return Shown(
            "learn", query | (address.own_drags() if analysis and analysis.example else {}), analysis
        )
    return Shown("learn", query)


def in_room(room: Room) -> Shown:
    """Kept in the session, which also keeps the table and its fit in memory."""
    kept = st.session_state.get("in-room")
    if kept is None or kept[0] != room.subject:
        kept = st.session_state["in-room"] = room.subject, _load(room)
    return kept[1]


def _load(room: Room) -> Shown:
    query, analysis = dict(parse_qsl(room.query)), None
    if "example" in query:
        analysis = from_query(query, open_example(query["example"]))
    elif room.link and (analysis := stores.links().load(room.link)) is None:
        raise RegressError("This is no longer shared.")
    return Shown(room.page, {name: query[name] for name in query if name not in PARAMETERS}, analysis)
