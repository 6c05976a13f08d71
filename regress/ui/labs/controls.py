"""A lab's controls as widgets."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from regress.labs.controls import (
    COVARIATE,
    NEW_SAMPLE,
    SEED,
    Choice,
    Control,
    Ladder,
    Places,
    Rows,
    Slider,
    next_seed,
)
from regress.labs.lab import Scene
from regress.labs.own import OwnModel
from regress.ui.labs import address
from regress.ui.widgets import bound

MOST_WITH_RADIO = 2  # with more controls, a choice folds into a menu so that all fit on one screen


def widget(control: Control, value: Any, as_radio: bool = False) -> None:
    # A choice of starting points replaces the dragged ones.
    write = address.restart if isinstance(control, Choice) else address.change
    shared: dict[str, Any] = {
        "key": f"lab-{control.key}",
        "value": value,
        "change": lambda entered: write(**{control.key: entered}),
        "help": control.help,
    }
    if isinstance(control, Slider):
        bound(
            st.slider,
            control.label,
            min_value=control.low,
            max_value=control.high,
            step=control.step,
            **shared,
        )
    elif isinstance(control, Rows):
        _cells(control, value)
    elif isinstance(control, Ladder):
        bound(st.select_slider, control.label, options=control.stops, **shared)
    elif isinstance(control, Choice):
        kind: Any = st.radio if as_radio else st.selectbox
        words = control.options.__getitem__
        bound(kind, control.label, options=list(control.options), format_func=words, **shared)
    else:
        bound(st.toggle, control.label, **shared)


def _cells(control: Rows, rows: Places) -> None:
    def write(row: int, column: int, entered: float | None) -> None:
        # From the address, since an earlier cell may have changed since this one was drawn.
        cells = [list(each) for each in control.read(address.last().get(control.key))]
        cells[row][column] = entered or 0.0
        address.change(**{control.key: cells})

    for row, values in enumerate(rows):
        line = st.container(horizontal=True, gap="xsmall", wrap=False)
        for column, name in enumerate("xy"):
            with line:
                bound(
                    st.number_input,
                    f"{name} of row {row + 1}" if row else name,
                    key=f"lab-{name}{row + 1}",
                    value=values[column],
                    change=partial(write, row, column),
                    min_value=-control.largest,
                    max_value=control.largest,
                    step=1.0,
                    format="%g",
                    label_visibility="collapsed" if row else "visible",
                )


def panel(scene: Scene, settings: Mapping[str, Any], own: OwnModel | None) -> None:
    if own and scene.one_covariate and len(own.names) > 1:
        bound(
            st.selectbox,
            COVARIATE.label,
            key="lab-covariate",
            value=own.column,
            change=lambda column: address.restart(covariate=column),
            options=range(1, len(own.names) + 1),
            format_func=lambda column: own.names[column - 1],
        )
    shown = [control for control in scene.controls if control.shown and not (own and control.made_up)]
    for control in shown:
        widget(control, settings[control.key], as_radio=len(shown) <= MOST_WITH_RADIO)


def buttons(
    scene: Scene, settings: Mapping[str, Any], actions: Mapping[str, Mapping[str, Any]], random: bool
) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for label, changes in actions.items():
            if label != NEW_SAMPLE:
                st.button(label, type="primary", on_click=address.change, kwargs=dict(changes))
        if scene.dragged:
            st.button("Start again", on_click=address.restart, disabled=not settings[scene.dragged.key])
        if random:
            st.button(
                NEW_SAMPLE,
                key="lab-sample",
                icon=":material/casino:",
                on_click=address.change,
                kwargs=dict(actions.get(NEW_SAMPLE, {SEED.key: next_seed(settings[SEED.key])})),
            )
