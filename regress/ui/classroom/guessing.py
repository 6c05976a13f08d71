"""Plots first: the guess that stands in for the findings until it is made."""

import streamlit as st

from regress.analysis import Analysis
from regress.inference.fit import Fit
from regress.ui.classroom import modes
from regress.ui.classroom.polls import NOTHING, PlotsFirst
from regress.ui.text import message
from regress.ui.widgets import pick


def ask(analysis: Analysis, fit: Fit) -> None:
    poll, presenting = PlotsFirst(fit), modes.is_on(modes.PRESENT)
    plotted = modes.plotted(analysis)
    choice = pick(
        st.radio,
        f"**{poll.question}**",
        list(poll.choices),
        key=f"guess-{plotted}",
        default=None,
        index=None,
        format_func=poll.choices.__getitem__,
    )
    st.button(
        "Reveal" if presenting else "Commit to this guess",
        key="commit-guess",
        type="primary",
        disabled=choice is None and not presenting,
        on_click=modes.guesses().update,
        args=[{plotted: choice}],
    )
    st.caption("Read the four plots first. The findings wait for your guess.")


def mark(analysis: Analysis, fit: Fit) -> None:
    """Stands above the findings."""
    poll, guess = PlotsFirst(fit), modes.guesses().get(modes.plotted(analysis))
    if guess is None or guess not in poll.choices:
        return
    said = message(f"You guessed: {poll.choices[guess].lower()}.")
    if guess in poll.right():
        st.success(f"{said} The findings agree.")
    elif guess != NOTHING and guess in poll.right("minor"):
        st.info(f"{said} That is there, but it changes little.")
    else:
        st.info(f"{said} The findings differ.")
