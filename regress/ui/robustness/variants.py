"""The verdict and the forest plot, which fills in as the variants are fitted."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from regress.analysis import Analysis
from regress.diagnosis.findings import diagnose
from regress.diagnosis.robustness.effect import Effect, effect_named, effects
from regress.diagnosis.robustness.result import Robustness
from regress.diagnosis.robustness.study import Study
from regress.diagnosis.robustness.verdict import outcome
from regress.export.forest import STYLE, forest
from regress.inference.fit import Fit
from regress.inference.question import focus_choices
from regress.server.jobs import alone
from regress.ui import session
from regress.ui.cache import derived
from regress.ui.components import component
from regress.ui.text import bullets, message
from regress.ui.widgets import bound, pick

QUIET_SECONDS, SLICE_SECONDS = 0.7, 0.3  # before the first drawing, and between two
STOPPED = "robustness-stopped"
PAGE_STYLE = Path(__file__).with_name("page.css").read_text(encoding="utf-8")

_adopting = component("adopt", "robustness/adopt.js")


def choose_effect(fit: Fit) -> Effect:
    """The choice is the Spec's focus, so that the findings and the report are about the same thing."""
    first = effect_named(fit, None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(
            st.selectbox,
            "Does the conclusion survive? The effect of",
            key="robustness-focus",
            value=first.focus,
            change=lambda name: session.edit(focus=name, purpose="explain"),
            options=list(dict.fromkeys([*focus_choices(fit.design), first.focus])),
            width=360,
        )
        found = {each.name: each for each in effects(fit, first.focus)}
        if len(found) == 1:
            return first
        return found[pick(st.selectbox, "Coefficient", list(found), key="robustness-level", width=360)]


class _Run:
    """Cached, so that a page that is left or rerun goes on where it was."""

    def __init__(self, fit: Fit, name: str) -> None:
        self.result = Robustness(Study(fit, effect_named(fit, name), partial(derived, diagnose)))

    def advance(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        with alone(self):
            while self.result.step() and time.monotonic() < deadline:
                pass


def show(analysis: Analysis, fit: Fit, effect: Effect) -> Robustness:
    st.html(f"<style>{STYLE}{PAGE_STYLE}</style>")
    run, subject = derived(_Run, fit, effect.name), str(hash((fit.spec, effect.name)))
    top, verdict, plot = st.empty(), st.empty(), st.container(key="forest").empty()
    result, stopped = run.result, st.session_state.get(STOPPED) == subject
    if not stopped and not result.finished:
        run.advance(QUIET_SECONDS if fit.data.size < 1_000_000 else 0)
    if not stopped and not result.finished:
        with top.container(key="robustness-progress", horizontal=True, vertical_alignment="center"):
            bar = st.empty()
            st.button(
                "Stop", icon=":material/stop:", on_click=st.session_state.update, args=[{STOPPED: subject}]
            )
        while not result.finished:  # Streamlit can interrupt the run at each drawing
            bar.progress(result.share, f"Fitting the variants: {len(result.variants)} so far")
            plot.html(forest(result))
            run.advance(SLICE_SECONDS)
        top.empty()
    with verdict.container():
        _verdict(result)
    plot.html(forest(result, clickable=True))
    if result.finished:
        st.caption(message(result.caution))
    if result.notes:
        st.caption(bullets(result.notes))
    with st.container(key="adopting"):
        adopt = partial(_adopt, analysis, result, subject)
        _adopting(key="adopt", data={"subject": subject}, on_click_change=adopt)
    return result


def _verdict(result: Robustness) -> None:
    if not result.finished:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("Stopped. There is no verdict until every variant has been tried.")
            st.button(
                "Continue", icon=":material/play_arrow:", on_click=st.session_state.pop, args=[STOPPED, None]
            )
        return
    outcomes = {outcome(result.own, row.found, result.alpha) for row in result.variants}
    worst = next((each for each in ("reverses", "differs") if each in outcomes), "holds")
    with st.container(key=f"survives-{worst}"):
        st.markdown(message(result.verdict))


def _adopt(analysis: Analysis, result: Robustness, subject: str) -> None:
    click = st.session_state["adopt"].get("click") or {}
    specs = {position: row.spec for position, row in enumerate(result.rows)}
    if click.get("subject") == subject and (spec := specs.get(click.get("position", -1))):
        # The page would otherwise turn to whichever covariate the new formula lists first.
        focus = result.effect.focus if spec.purpose == "explain" else None
        session.attempt(replace(analysis, spec=replace(spec, focus=focus)))
