"""Plots first: the guess that stands in for the findings until it is made."""

from dataclasses import dataclass

import streamlit as st

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.inference.fit import Fit
from regress.ui.classroom import modes
from regress.ui.classroom.polls import NOTHING, PlotsFirst
from regress.ui.text import message
from regress.ui.widgets import pick


@dataclass(frozen=True)
class Guess:
    digest: str
    spec: Spec
    choice: str | None  # a presenter may reveal without one


def ask(analysis: Analysis, fit: Fit) -> None:
    poll, presenting = PlotsFirst(fit), modes.is_on(modes.PRESENT)
    choice = pick(
        st.radio,
        f"**{poll.question}**",
        list(poll.choices),
        key="guess",
        default=None,
        index=None,
        format_func=poll.choices.__getitem__,
    )
    st.button(
        "Reveal" if presenting else "Commit to this guess",
        key="commit-guess",
        type="primary",
        disabled=choice is None and not presenting,
        on_click=st.session_state.update,
        args=[{modes.GUESS: Guess(analysis.table.digest, analysis.spec, choice)}],
    )
    st.caption("Read the four plots first. The findings wait for your guess.")


def mark(analysis: Analysis, fit: Fit) -> None:
    """Above the findings, for as long as the model is the one that was guessed at."""
    guess = st.session_state.get(modes.GUESS)
    if not guess or not guess.choice or (guess.digest, guess.spec) != (analysis.table.digest, analysis.spec):
        return
    poll = PlotsFirst(fit)
    said = message(f"You guessed: {poll.choices[guess.choice].lower()}.")
    if guess.choice in poll.right():
        st.success(f"{said} The findings agree.")
    elif guess.choice != NOTHING and guess.choice in poll.right("minor"):
        st.info(f"{said} That is there, but it changes little.")
    else:
        st.info(f"{said} The findings read it otherwise.")
