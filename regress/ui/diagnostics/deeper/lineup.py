"""Pick the plot that looks different, then see whether it was the real one."""

import secrets
from dataclasses import dataclass, field

import streamlit as st

from regress.analysis import Analysis
from regress.diagnosis.lineup import PANELS, Kind, Lineup, lineup
from regress.figures.lineup import lineup_figure
from regress.inference.fit import Fit
from regress.ui.cache import derived
from regress.ui.diagnostics.deeper.choosing import view
from regress.ui.widgets import bound, chart, working

KINDS: dict[str, Kind] = {"Residuals against fitted": "fitted", "Scale-location": "scale", "Normal Q-Q": "qq"}


@dataclass
class Round:
    subject: object  # another model or kind of plot starts a new round
    seed: int = field(default_factory=lambda: secrets.randbits(32))
    pick: int | None = None  # from 1, as on screen
    revealed: bool = False


def show(analysis: Analysis, fit: Fit) -> None:
    kind = KINDS[view("lineup-view", list(KINDS))]
    subject = (analysis.table.digest, fit.spec, kind)
    if "lineup-round" not in st.session_state or st.session_state["lineup-round"].subject != subject:
        st.session_state["lineup-round"] = Round(subject)
    current = st.session_state["lineup-round"]
    with working("Simulating sound data"):
        panels = derived(lineup, fit, kind, current.seed)

    if current.revealed:
        st.info(_verdict(panels, current.pick))
    else:
        st.markdown(
            f"One of these plots is your data. The other {PANELS - 1} are simulated from a model that holds. "
            "**Click the one that looks most different.** The test is fair only for someone who has not "
            "studied the real plot."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        bound(
            st.pills,
            "Your pick",
            key="lineup-pick",
            value=current.pick,
            change=lambda pick: setattr(current, "pick", pick),
            options=range(1, PANELS + 1),
            disabled=current.revealed,
            label_visibility="collapsed",
        )
        if current.revealed:
            st.button("New lineup", on_click=st.session_state.pop, args=["lineup-round"])
        else:
            st.button("Reveal", type="primary", on_click=setattr, args=[current, "revealed", True])
    _grid(panels, current)
    if panels.thinned:
        st.caption(
            "Each plot draws a sample of the rows, with its own extremes. The orange lines use every row."
        )


def _grid(panels: Lineup, current: Round) -> None:
    def clicked(panel: int) -> None:
        if not current.revealed:
            current.pick = panel + 1

    picked = None if current.pick is None else current.pick - 1
    chart(lineup_figure(panels, picked, current.revealed), "lineup", clicked)


def _verdict(panels: Lineup, pick: int | None) -> str:
    real = f"Your data is plot {panels.real + 1}."
    if pick is None:
        return f"{real} If it does not stand out, what you see in it is what chance alone produces."
    if pick == panels.real + 1:
        return (
            f"You found it. {real} That happens by luck 1 time in {PANELS}, so what you saw is probably "
            "real. The findings say whether it matters."
        )
    return f"{real} You picked {pick}, so a sound plot looked odder than yours: no sign of trouble here."
