"""Present, plots first, and the room that a student is in. The address carries each from page to page."""

from pathlib import Path

import streamlit as st

from regress.analysis import Analysis
from regress.server import internals
from regress.ui import identity, session
from regress.ui.widgets import bound, refusals_shown

PRESENT, PLOTS_FIRST, ROOM = "present", "plots-first", "room"
ON_A_MODEL = {"model": "Model", "diagnostics": "Diagnostics", "lineup": "Lineup"}
PRESENTABLE = ON_A_MODEL | {"learn": "Labs"}
PRESENTATION = f"<style>{Path(__file__).with_name('present.css').read_text(encoding='utf-8')}</style>"
GUESSES, INVITING, HOSTING = "guesses", "inviting", "hosting"  # in the session


def begin(page: str) -> None:
    """Before each page. A change of page empties the address, so what was on is written back."""
    carried = _carried()
    st.session_state["page"] = page
    for name in (PRESENT, PLOTS_FIRST, ROOM):
        if name in st.query_params or internals.came_by_history():
            carried[name] = st.query_params.get(name, "")
    if page not in PRESENTABLE or (page in ON_A_MODEL and session.current() is None):
        carried[PRESENT] = ""  # such a page has no switch to turn it off with
    if missing := {name: text for name, text in carried.items() if text and name not in st.query_params}:
        st.query_params.update(missing)
    with st.container(key="class-bar"):
        if is_on(PRESENT):
            st.html(PRESENTATION)
        elif room_key() and page != "class":
            st.page_link("pages/class.py", label="Back to the class", icon=":material/groups:")


def finish() -> None:
    """After each page, when it is known what the presenter has on screen."""
    if is_on(PRESENT) or st.session_state.get(HOSTING):
        from regress.ui.classroom import teacher  # which loads the labs and the findings

        with refusals_shown():
            (teacher.panel if is_on(PRESENT) else teacher.stop)()


def page() -> str:
    return st.session_state.get("page", "")


def is_on(name: str) -> bool:
    return _carried().get(name) == "1"


def room_key() -> str:
    return _carried().get(ROOM, "")


def withholds_findings() -> bool:
    analysis = session.current()
    return is_on(PLOTS_FIRST) and analysis is not None and plotted(analysis) not in guesses()


def guesses() -> dict[str, str | None]:
    """By `plotted`. A presenter may reveal the findings with no guess."""
    return st.session_state.setdefault(GUESSES, {})


def plotted(analysis: Analysis) -> str:
    """Names what the four plots show. Other standard errors, or another question, need no new guess."""
    spec = analysis.spec
    return identity.hashed(
        analysis.table.digest, spec.preparation, spec.excluded, spec.formula, spec.weights, spec.family
    )


def controls() -> None:
    """For the line at the top of a page that can be presented."""
    if page() == "diagnostics":
        _toggle(PLOTS_FIRST, "Plots first", "Keep the findings back until a guess is made. Links carry it.")
    if is_on(PRESENT):
        if session.current():
            with st.popover("Go to", type="tertiary", key=f"go-from-{page()}"):
                for name, title in PRESENTABLE.items():
                    st.page_link(f"pages/{name}.py", label=title)
        if not identity.is_guest():
            st.button(
                "Invite",
                key="invite",
                type="tertiary",
                icon=":material/qr_code_2:",
                on_click=st.session_state.update,
                args=[{INVITING: True}],
            )
    _toggle(PRESENT, "Present", "Hide the navigation, enlarge the text, and invite a class to join and vote.")


def _toggle(name: str, label: str, explanation: str) -> None:
    def switch(on: bool) -> None:
        _carried()[name] = "1" if on else ""
        st.query_params.pop(name, None)
        st.session_state.pop(GUESSES if name == PLOTS_FIRST else INVITING, None)

    bound(st.toggle, label, key=f"mode-{name}", value=is_on(name), change=switch, help=explanation)


def _carried() -> dict[str, str]:
    return st.session_state.setdefault("carried", {})
