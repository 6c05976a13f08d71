"""The frame that every lab is drawn in."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from regress.errors import RegressError
from regress.figures.labs import picture
from regress.labs.catalogue import LABS
from regress.labs.controls import COVARIATE, OWN
from regress.labs.lab import Lab, Lesson, Scene
from regress.labs.own import OwnModel, own_model
from regress.labs.theory import STATEMENTS
from regress.ui import session, shell
from regress.ui.cache import derived, fit_of
from regress.ui.classroom import modes
from regress.ui.labs import address, controls, index, stage, tools
from regress.ui.text import bullets, message
from regress.ui.widgets import bound, number_table, refusals_shown
from regress.wording import no_such, quoted

LOOK = f"<style>{Path(__file__).with_name('labs.css').read_text(encoding='utf-8')}</style>"


def show() -> None:
    name = st.query_params.get("lab")
    presenting = modes.is_on(modes.PRESENT)
    st.html(LOOK)
    if name in LABS:
        with st.container(key="lab"):
            _lab(LABS[name], presenting)
        return
    if presenting:
        with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
            modes.controls()
    else:
        shell.status()
    if name is not None:
        st.warning(message(no_such("lab", name[:40], LABS)))
    index.show()


def _lab(lab: Lab, presenting: bool) -> None:
    here = address.read(lab)
    scene = lab.scene(here.get("scene"))
    toolbar = _heading(lab)
    _scenes(lab, scene, here)
    left, right = st.columns([1, 3.6])
    panel, main = left.container(key="lab-controls"), right.container(key="lab-main")
    # In a presentation the formulas are larger, and need the whole width.
    beneath = st.container(gap="xsmall") if presenting else main
    settings, own, lesson = scene.settings(here), None, None
    with panel:
        if scene.own_rows and OWN.read(here.get(OWN.key)):
            own = _own_model(scene, here)
        controls.panel(scene, settings, own)
    with main, refusals_shown():
        lesson = scene.lesson(here, own)
        key = f"stage-{lab.name}-{scene.name}"
        stage.show(key, picture(lab, scene, lesson.result), lesson.handles, scene.dragged, presenting)
    random = scene.random and not (own and scene.own_as_is)
    with panel:
        controls.buttons(scene, settings, lesson.actions if lesson else {}, random)
    if lesson:
        with beneath:
            _explain(lesson)
        with toolbar:
            tools.link(scene)
            tools.data(lab, lesson.data, own is not None)
    # The suggestions mention controls that are hidden on the user's own model.
    if not (own and any(control.made_up for control in scene.controls)):
        (beneath if presenting else panel).container(key="lab-tries").markdown(
            f"**Try**\n{bullets(list(scene.tries))}"
        )
    results = " · ".join(f"{number}. {STATEMENTS[number][0]}" for number in scene.theory)
    beneath.caption(f"Theory: {results}" + (f" · Seed {settings['seed']}" if random else ""))
    if own or session.visit().refusal:
        shell.status()


def _heading(lab: Lab) -> Any:
    """Returns the toolbar, which is filled once the lesson has been computed."""
    names = list(LABS)
    following = LABS[names[(names.index(lab.name) + 1) % len(names)]]
    with st.container(key="lab-heading", horizontal=True, vertical_alignment="center"):
        st.header(lab.question, anchor=False)
        toolbar = st.container(key="lab-tools", horizontal=True, width="content", vertical_alignment="center")
        st.page_link(index.PAGE, label="All labs", icon=":material/apps:")
        query = {"lab": following.name} | ({OWN.key: "1"} if OWN.read(address.last().get(OWN.key)) else {})
        st.page_link(
            index.PAGE,
            label="Next",
            icon=":material/arrow_forward:",
            query_params=query,
            help=following.question,
        )
        modes.controls()
    return toolbar


def _scenes(lab: Lab, scene: Scene, here: Mapping[str, str]) -> None:
    titles = {each.name: each.title for each in lab.scenes}
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(titles) > 1:
            bound(
                st.segmented_control,
                "Scene",
                key="lab-scene",
                value=scene.name,
                change=lambda name: address.change(scene=name),
                options=list(titles),
                # Streamlit also formats the last lab's scene, and copes with an error but not with None.
                format_func=titles.__getitem__,
                required=True,
                label_visibility="collapsed",
            )
        elif scene.dragged:
            st.markdown(
                "Drag a point. Click on empty space to add one, and double-click to delete one.",
                width="content",
            )
        st.space("stretch")
        if scene.own_rows:
            value = OWN.read(here.get(OWN.key))
            bound(
                st.toggle,
                OWN.label,
                key="lab-own",
                value=value,
                change=lambda on: address.restart(own=on),
                help=OWN.help,
            )


def _own_model(scene: Scene, here: Mapping[str, str]) -> OwnModel | None:
    """If the user's model cannot be used, says why and returns None."""
    analysis = session.current()
    try:
        if analysis is None or not analysis.spec.formula:
            raise RegressError("There is no model yet: open a table on the Data page.")
        own = derived(
            own_model, fit_of(analysis.table, analysis.spec), scene.own_rows, scene.as_fitted, scene.needs
        )
    except RegressError as error:
        st.info(message(f"{error} Meanwhile this is made-up data."))
        return None
    st.caption(message(" ".join([f"On {quoted(analysis.table.name)}.", *own.notes])))
    return replace(own, column=min(int(COVARIATE.read(here.get(COVARIATE.key))), len(own.names)))


def _explain(lesson: Lesson[Any]) -> None:
    st.container(key="lab-formulas").markdown(" ".join(f"${formula}$" for formula in lesson.formulas))
    with st.container(key="lab-notice", gap="xxsmall"):
        st.markdown(message(lesson.notice))
        if lesson.finding:
            st.markdown(f"**The Diagnostics page says:** {message(lesson.finding)}")
    if lesson.table is not None:
        number_table(lesson.table, key="lab")
