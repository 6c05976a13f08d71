"""The lab, its scene and its settings live in the address: controls write it, and the page reads it.

What is dragged on the user's own model would reveal its rows, so that stays in the session instead.
"""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from regress.labs.catalogue import LABS
from regress.labs.controls import COVARIATE, FOCUS, ORIGINS, OWN, Control, Dragged
from regress.labs.lab import Lab, Scene
from regress.ui import session

FRAME = (OWN, COVARIATE)
LAST, HELD, OWN_DRAGS, DRAGGED_ON = "lab-address", "lab-held", "lab-own-drags", "lab-dragged-on"


def controls_of(lab: Lab) -> dict[str, Control]:
    return {control.key: control for scene in lab.scenes for control in (*scene.inputs, *FRAME)}


def read(lab: Lab) -> dict[str, str]:
    """This lab's part of the address, with whatever has been dragged or is being dragged just now."""
    state, analysis, keys = st.session_state, session.current(), {"lab", "scene", *controls_of(lab)}
    address = {key: text for key, text in st.query_params.to_dict().items() if key in keys}
    linked = _take_own_drags(address)
    model = analysis and (analysis.table.digest, analysis.spec, lab.name, address.get(COVARIATE.key))
    if DRAGGED_ON not in state:  # the visit's first lab: a link to an example replays what was dragged
        state[OWN_DRAGS] = linked if analysis and analysis.example else {}
        for key in linked:
            del st.query_params[key]
    elif state[DRAGGED_ON] != model:
        state[OWN_DRAGS] = {}
    state[LAST], state[DRAGGED_ON] = address, model
    return address | own_drags() | state.pop(HELD, {})


def own_drags() -> dict[str, str]:
    return st.session_state[OWN_DRAGS] if OWN.read(last().get(OWN.key)) else {}


def last() -> dict[str, str]:
    """The address of the lab that was last on screen. The browser's copy can lag behind quick clicks."""
    return st.session_state.get(LAST, {})


def complete(scene: Scene, address: Mapping[str, str]) -> dict[str, str]:
    """With every setting of the scene spelt out, so that a link still replays if a default changes."""
    settings = {
        control.key: control.write(control.read(address.get(control.key))) for control in scene.inputs
    }
    whole = {"lab": address["lab"], "scene": scene.name} | dict(address) | settings
    return {key: text for key, text in whole.items() if text}


def change(**values: Any) -> None:
    """Writes these settings to the address. Call it from a widget's callback."""
    address = last() | own_drags() | _as_text(values)
    address = complete(LABS[address["lab"]].scene(address.get("scene")), address)
    st.session_state[OWN_DRAGS] = _take_own_drags(address)
    for key in last().keys() - address.keys():
        st.query_params.pop(key, None)
    st.query_params.update(address)
    st.session_state[LAST] = address


def restart(**values: Any) -> None:
    """`change` to other data, to which the dragged handles no longer belong."""
    change(**values, **dict.fromkeys(_drag_keys(last()["lab"])))


def hold(**values: Any) -> None:
    """For the next run only: each step of a drag would otherwise enter the browser's history."""
    st.session_state[HELD] = _as_text(values)


def _drag_keys(lab: str) -> list[str]:
    controls = controls_of(LABS[lab]).items()
    return [key for key, each in controls if isinstance(each, Dragged) or each in (FOCUS, ORIGINS)]


def _take_own_drags(address: dict[str, str]) -> dict[str, str]:
    """Removes them from `address`, if it runs the lab on the user's own model."""
    keys = _drag_keys(address["lab"]) if OWN.read(address.get(OWN.key)) else []
    return {key: address.pop(key) for key in keys if key in address}


def _as_text(values: Mapping[str, Any]) -> dict[str, str]:
    """A value of None removes its key from the address."""
    controls = controls_of(LABS[last()["lab"]])
    return {
        key: "" if value is None else controls[key].write(value) if key in controls else str(value)
        for key, value in values.items()
    }
