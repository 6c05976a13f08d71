"""A lab's controls as widgets."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from regress.labs.controls import COVARIATE, SEED, Choice, Control, Slider
from regress.labs.lab import Scene
from regress.labs.own import OwnModel
from regress.ui.labs import address
from regress.ui.widgets import bound

MOST_BESIDE_RADIO = 1  # with more controls, a choice folds into a menu so that all fit on one screen


def widget(control: Control, value: Any, roomy: bool = False) -> None:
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
    elif isinstance(control, Choice):
        kind = st.radio if roomy else st.selectbox
        bound(kind, control.label, options=list(control.options), format_func=control.options.get, **shared)
    else:
        bound(st.toggle, control.label, **shared)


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
        widget(control, settings[control.key], roomy=len(shown) <= 1 + MOST_BESIDE_RADIO)


def new_sample(seed: int) -> None:
    following = (seed + 1) % (int(SEED.high) + 1)
    st.button(
        "New sample",
        key="lab-sample",
        icon=":material/casino:",
        help=f"This is seed {seed}. {SEED.help}",
        on_click=lambda: address.change(seed=following),
    )
