"""A class's votes as bars."""

from collections import Counter
from html import escape

import streamlit as st

from regress import wording
from regress.ui.classroom.polls import LineupPoll, Poll

MOST_PANELS_LISTED = 5


def bars(poll: Poll, tally: Counter[str], revealed: bool) -> None:
    right, labels = poll.right() if revealed else set(), dict(poll.choices)
    if isinstance(poll, LineupPoll):
        leading = [choice for choice, _ in tally.most_common(MOST_PANELS_LISTED)]
        labels = {choice: f"Plot {choice}" for choice in [*leading, *right]}
    most = max(tally.values(), default=1)
    rows = [
        f'<li class="{"right" * (choice in right)}" style="--share: {tally[choice] / most:.0%}">'
        f"<span>{escape(label)}{' ✓' * (choice in right)}</span><b>{tally[choice]}</b></li>"
        for choice, label in labels.items()
    ]
    st.html(f'<div class="tally"><b>{wording.count(tally.total(), "vote")}</b><ul>{"".join(rows)}</ul></div>')
