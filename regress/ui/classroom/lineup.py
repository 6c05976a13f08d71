"""The lineup's page: pick the plot that looks different, then see whether it was the real one."""

import secrets
from dataclasses import dataclass, field

import streamlit as st

from regress.analysis import Analysis
from regress.diagnosis.lineup import PANELS, Kind
from regress.inference.fit import Fit
from regress.labs.controls import SEED
from regress.ui.classroom.polls import LineupPoll
from regress.ui.widgets import bound

KINDS: dict[Kind, str] = {"fitted": "Residuals against fitted", "scale": "Scale-location", "qq": "Normal Q-Q"}
ROUND = "lineup-round"


@dataclass
class Round:
    kind: Kind = "fitted"
    seed: int = field(default_factory=lambda: secrets.randbelow(int(SEED.high) + 1))
    model: object = None
    pick: str | None = None
    revealed: bool = False

    @property
    def query(self) -> dict[str, str]:
        return {"kind": self.kind, "seed": str(self.seed)}


def current() -> Round:
    return st.session_state.setdefault(ROUND, Round())


def read(query: dict[str, str]) -> Round:
    kind: Kind = next((kind for kind in KINDS if kind == query.get("kind")), "fitted")
    return Round(kind, int(SEED.read(query["seed"]))) if "seed" in query else Round(kind)


def show(analysis: Analysis, fit: Fit) -> None:
    now = _round_for((analysis.table.digest, fit.spec))
    poll = LineupPoll(fit, now.kind, now.seed)

    def choose(pick: str | None) -> None:
        if not now.revealed:
            now.pick = pick

    with st.container(key="lineup-heading", horizontal=True, vertical_alignment="center"):
        st.subheader(poll.question, anchor=False)
        bound(
            st.selectbox,
            "Kind of plot",
            key="lineup-kind",
            value=now.kind,
            change=_start,
            options=list(KINDS),
            format_func=KINDS.__getitem__,
            label_visibility="collapsed",
            width=260,
        )
        if now.revealed:
            st.button("New lineup", on_click=_start, args=[now.kind])
        else:
            st.button("Reveal", type="primary", on_click=setattr, args=[now, "revealed", True])
    words = st.container(key="lineup-words")
    if now.revealed:
        words.markdown(f"**{_verdict(str(poll.panels.real + 1), now.pick)}**")
    else:
        words.markdown(
            f"One is the real data, and {PANELS - 1} come from a model that holds. "
            "It is a fair test only if you have not seen the real plot."
        )
    poll.draw(now.pick, now.revealed, choose)
    bound(
        st.pills,
        "Your pick",
        key="lineup-pick",
        value=now.pick,
        change=choose,
        options=list(poll.choices),
        disabled=now.revealed,
    )


def _round_for(model: object) -> Round:
    """The seed decides where the real plot stands, so another model gets another seed."""
    now, asked = current(), st.query_params.to_dict()
    if "seed" in asked and read(asked).query != now.query:
        now = read(asked)
    elif now.model not in (None, model):
        now = Round(now.kind)
    now.model, st.session_state[ROUND] = model, now
    if not now.query.items() <= asked.items():
        st.query_params.update(now.query)
    return now


def _start(kind: Kind) -> None:
    st.session_state[ROUND] = Round(kind)
    st.query_params.update(current().query)


def _verdict(real: str, pick: str | None) -> str:
    said = f"The real data is plot {real}."
    if pick is None:
        return f"{said} If it does not stand out, what you see in it is what chance alone produces."
    if pick == real:
        return (
            f"You found it. {said} That happens by luck 1 time in {PANELS}, so what you saw is probably "
            "real. The findings say whether it matters."
        )
    return f"{said} You picked {pick}, so a sound plot looked odder: this lineup shows no clear fault."
