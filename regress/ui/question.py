"""The one control that says what the user wants to know. The findings are graded by it."""

import streamlit as st

from regress.inference.fit import Fit
from regress.inference.question import focus_choices
from regress.ui import session
from regress.ui.widgets import bound

ALL_TERMS, PREDICTIONS, EFFECT_OF = "All terms", "Predictions", "The effect of "
HELP = "Each finding is graded by what it does to this answer. It changes no estimate."


def control(fit: Fit) -> None:
    question = fit.question
    names = dict.fromkeys([*focus_choices(fit.design), *filter(None, [question.focus])])
    bound(
        st.selectbox,
        "What do you want to know?",
        key="asking",
        value=EFFECT_OF + question.focus
        if question.focus
        else PREDICTIONS
        if question.predicts
        else ALL_TERMS,
        change=_ask,
        options=[ALL_TERMS, PREDICTIONS, *(EFFECT_OF + name for name in names)],
        help=HELP,
    )


def _ask(choice: str) -> None:
    focus = choice.removeprefix(EFFECT_OF) if choice.startswith(EFFECT_OF) else None
    session.edit(focus=focus, purpose="predict" if choice == PREDICTIONS else "explain")
