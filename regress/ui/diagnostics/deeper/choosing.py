"""Pickers whose choice outlives a closed tab, and follows the model when it changes."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from regress.ui.widgets import bound

T = TypeVar("T")

AT_ONCE = 4  # with the four main plots, as many as a browser gives WebGL contexts to


def remember(key: str, choice: object) -> None:
    st.session_state.setdefault("deeper-choices", {})[key] = choice


def recall(key: str) -> Any:
    return st.session_state.get("deeper-choices", {}).get(key)


def one_of(widget: Callable[..., Any], label: str, key: str, options: Sequence[T], **settings: Any) -> T:
    choice = recall(key) if recall(key) in options else options[0]
    bound(
        widget,
        label,
        key=key,
        value=choice,
        change=lambda new: remember(key, new),
        options=options,
        **settings,
    )
    return choice


def view(key: str, options: Sequence[str]) -> str:
    return one_of(st.segmented_control, "View", key, options, required=True, label_visibility="collapsed")


def a_few(key: str, names: Sequence[str]) -> tuple[str, ...]:
    """The names to plot now. More than fit are offered in groups, by the name of each group's first."""
    groups = {names[start]: tuple(names[start : start + AT_ONCE]) for start in range(0, len(names), AT_ONCE)}
    if len(groups) <= 1:
        return tuple(names)
    remember(key, next((first for first, group in groups.items() if recall(key) in group), None))
    shown = {
        "format_func": lambda first: ", ".join(groups[first]),
        "label_visibility": "collapsed",
        "width": 420,
    }
    return groups[one_of(st.selectbox, "Show", key, list(groups), **shown)]
