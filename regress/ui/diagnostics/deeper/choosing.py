"""Pickers whose choice outlives a closed tab, and follows the model when it changes."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from regress.ui import session
from regress.ui.widgets import pick

AT_ONCE = 4  # with the four main plots, as many as a browser gives WebGL contexts to


def view(key: str, options: Sequence[str]) -> str:
    return pick(st.segmented_control, "View", options, key=key, required=True, label_visibility="collapsed")


def a_few(key: str, names: Sequence[str]) -> tuple[str, ...]:
    """The names to plot now. More than fit are offered in groups, by the name of each group's first."""
    groups = {names[start]: tuple(names[start : start + AT_ONCE]) for start in range(0, len(names), AT_ONCE)}
    if len(groups) <= 1:
        return tuple(names)
    picks = session.visit().picks
    picks[key] = next((first for first, group in groups.items() if picks.get(key) in group), None)
    shown: dict[str, Any] = {
        "format_func": lambda first: ", ".join(groups[first]),
        "label_visibility": "collapsed",
        "width": 420,
    }
    return groups[pick(st.selectbox, "Show", list(groups), key=key, **shown)]
