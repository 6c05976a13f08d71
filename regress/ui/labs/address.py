"""The lab, its scene and its settings live in the address: controls write it, and the page reads it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from regress.labs.catalogue import LABS
from regress.labs.controls import COVARIATE, FOCUS, OWN, PRESENT, Control
from regress.labs.lab import Lab, Scene

FRAME = (OWN, COVARIATE, PRESENT)
LAST, HELD = "lab-address", "lab-held"


def controls_of(lab: Lab) -> dict[str, Control]:
    return {control.key: control for scene in lab.scenes for control in (*scene.inputs, *FRAME)}


def read(lab: Lab) -> dict[str, str]:
    """This lab's part of the address, with whatever is being dragged just now."""
    keys = {"lab", "scene", *controls_of(lab)}
    st.session_state[LAST] = {key: text for key, text in st.query_params.to_dict().items() if key in keys}
    return last() | st.session_state.pop(HELD, {})


def last() -> dict[str, str]:
    """Of the lab that was last on screen. The browser's own copy can lag behind quick clicks."""
    return st.session_state.get(LAST, {})


def complete(scene: Scene, address: Mapping[str, str]) -> dict[str, str]:
    """With every setting of the scene spelt out, so that a link does not lean on today's defaults."""
    settings = {
        control.key: control.write(control.read(address.get(control.key))) for control in scene.inputs
    }
    whole = {"lab": address["lab"], "scene": scene.name} | dict(address) | settings
    return {key: text for key, text in whole.items() if text}


def change(**values: Any) -> None:
    """From a widget's callback."""
    address = last() | _as_text(values)
    address = complete(LABS[address["lab"]].scene(address.get("scene")), address)
    for key in last().keys() - address.keys():
        st.query_params.pop(key, None)
    st.query_params.update(address)
    st.session_state[LAST] = address


def restart(**values: Any) -> None:
    """`change` to other data, to which the dragged handles no longer belong."""
    scene = LABS[last()["lab"]].scene(last().get("scene"))
    change(**values, **{control.key: None for control in (scene.dragged, FOCUS) if control})


def hold(**values: Any) -> None:
    """For the next run only: each step of a drag would otherwise enter the browser's history."""
    st.session_state[HELD] = _as_text(values)


def _as_text(values: Mapping[str, Any]) -> dict[str, str]:
    """None leaves the address."""
    controls = controls_of(LABS[last()["lab"]])
    return {
        key: "" if value is None else controls[key].write(value) if key in controls else str(value)
        for key, value in values.items()
    }
