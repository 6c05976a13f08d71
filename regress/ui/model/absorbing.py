"""Absorbed effects on the Model page: their picker, and the offer to absorb a category with many levels."""

from collections.abc import Iterable

import streamlit as st

from regress.design.formula import Formula
from regress.design.refusals import worth_absorbing
from regress.errors import RegressError
from regress.inference.estimators import estimator_for
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.text import message
from regress.ui.widgets import bound
from regress.wording import count, quoted

MANY_LEVELS = 30


def picker(formula: Formula, columns: Iterable[str]) -> None:
    """Behind a switch, which stays on for as long as any effects are absorbed."""
    wanted = bool(formula.absorbed) or st.session_state.get("absorbing-wanted", False)

    def switch(on: bool) -> None:
        st.session_state["absorbing-wanted"] = on
        if formula.absorbed and not on:
            _absorb(formula, ())

    bound(
        st.toggle,
        "Absorb effects",
        key="absorbing",
        value=wanted,
        change=switch,
        help="Gives each firm, person or year a level of its own, with no row in the table. The coefficients "
        "then come from differences within them. Also called fixed effects.",
    )
    if wanted:
        offered = [name for name in columns if name not in formula.response_columns]
        bound(
            st.multiselect,
            "Absorbed effects",
            key="absorbed",
            value=list(formula.absorbed),
            change=lambda names: _absorb(formula, names),
            options=list(dict.fromkeys([*offered, *formula.absorbed])),
            placeholder="Choose the columns that name groups",
            label_visibility="collapsed",
        )


def offer(fit: Fit) -> None:
    category, formula = worth_absorbing(fit.design.layout, fit.design.n), fit.design.formula
    if category is None or len(category.levels) < MANY_LEVELS:
        return
    try:
        estimator_for(fit.spec, absorbing=True)
    except RegressError:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        levels = count(len(category.levels), "level")
        st.markdown(
            message(
                f"{quoted(category.label)} has {levels}. Absorbing it gives the same fit in a short table."
            )
        )
        st.button(
            "Absorb it",
            type="tertiary",
            icon=":material/compress:",
            on_click=_absorb,
            args=[formula, (*formula.absorbed, category.label)],
        )


def _absorb(formula: Formula, names: Iterable[str]) -> None:
    session.edit(formula=formula.absorbing(names).text)
