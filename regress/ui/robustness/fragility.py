"""How few rows a coefficient's significance and its sign rest on."""

import streamlit as st

from regress import wording
from regress.diagnosis.fragility import GOALS, Fragility, fragility
from regress.diagnosis.robustness.effect import Effect
from regress.figures.partial import READING, added_variable_plot
from regress.inference.fit import Fit
from regress.inference.question import focus_terms
from regress.ui import linked
from regress.ui.cache import derived
from regress.ui.linked import selection
from regress.ui.text import message
from regress.ui.widgets import pick, working

MOST_NAMES = 8


def show(fit: Fit, effect: Effect) -> None:
    st.subheader("How few rows does it rest on?")
    coefficient = effect.name
    if effect.position is None:  # the search is for a coefficient, and an average effect is none
        columns = (column for term in focus_terms(fit.design, effect.focus) for column in term.columns)
        names = [fit.design.names[column] for column in columns if fit.parameters.kept[column]]
        coefficient = pick(st.selectbox, "Coefficient", names, key="fragility-coefficient", width=360)
    if reason := fit.estimates.unsupported.get("fragility"):
        st.markdown(message(reason))
        return
    *cards, picture = st.columns([1, 1, 1.15])
    for card, goal in zip(cards, GOALS, strict=True):
        with card, working("Searching for the rows"):
            found = derived(fragility, fit, coefficient, goal)
        with card.container(border=True, key=f"fragility-{goal}", height="stretch"):
            _card(fit, found)
    with picture:
        plot = derived(added_variable_plot, fit, coefficient)
        linked.plots("fragility-plot", fit, {"added": plot}, columns=1, hints=READING)
    st.caption(
        message(
            f"The smallest sets found, each confirmed by a refit with the errors in use "
            f"({fit.uncertainty.label}); smaller ones may exist. Any result near the threshold turns on a "
            "few rows. This measures how firm a conclusion is, and is no reason to delete them."
        )
    )


def _card(fit: Fit, found: Fragility) -> None:
    amount = "None found" if found.after is None else wording.count(len(found.rows), "row")
    st.metric(f"To flip its {found.goal}", amount)
    st.markdown(message(found.sentence))
    if found.after is None:
        return
    names = fit.design.row_names(fit.design.index.get_indexer(found.rows[:MOST_NAMES]))
    shown = names if fit.spec.label is None else map(wording.quoted, names)
    which = wording.listed(shown, MOST_NAMES, len(found.rows))
    st.caption(message(f"{'Row' if len(found.rows) == 1 else 'Rows'} {which}."))
    st.button("Select in the plots", key=f"select-{found.goal}", on_click=selection.select, args=[found.rows])
