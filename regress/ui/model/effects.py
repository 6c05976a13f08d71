"""The Effects tab: a plot for each covariate, split by its partner in an interaction."""

from dataclasses import replace

import streamlit as st

from regress import wording
from regress.figures.effects import partial_effect_plot
from regress.figures.theme import Plot
from regress.inference.fit import Fit
from regress.inference.predicting.effects import effect, effect_views
from regress.ui.cache import derived
from regress.ui.text import message
from regress.ui.widgets import chart, pick, refusals_shown, working

MOST_PLOTS = 6


def show(fit: Fit) -> None:
    names, views = fit.design.formula.covariate_columns, effect_views(fit)
    if not names:
        st.info("Add a covariate to see how the fitted response follows it.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        every = "Every covariate" if len(views) <= MOST_PLOTS else f"The first {MOST_PLOTS}"
        column = pick(
            st.selectbox,
            "Along",
            names,
            default=None,
            index=None,
            placeholder=every,
            key="effect-of",
            width=240,
        )
        if column is not None:
            others = [name for name in names if name != column]
            partner = next((b if a == column else a for a, b in views if column in (a, b)), None)
            by = pick(
                st.selectbox,
                "Split by",
                others,
                key=f"effect-by-{column}",
                default=partner,
                index=None,
                placeholder="Nothing",
                width=240,
            )
            views = [(column, by)]
        residuals = st.toggle("Partial residuals", True, key="partial-residuals", persist_state="session")
    views, notes = views[:MOST_PLOTS], dict[str, None]()
    with working("Drawing the effects"):
        for position, view in enumerate(views):
            if position % 2 == 0:
                cells = st.columns(min(2, len(views)), gap="medium")
            with cells[position % 2], refusals_shown():
                figure, said = derived(_plot, fit, *view, residuals)
                chart(figure, key=f"effect-{position}")
                notes |= dict.fromkeys(said)
    residual = (
        "that row's residual" if fit.spec.family == "gaussian" else "the mean residual of a group of rows"
    )
    how = (
        f"The fitted response with its {wording.percent(fit.spec.confidence)} confidence band. Other "
        "numbers are held at their means, and other categories averaged over their rows. A point is the "
        f"line plus {residual}, so points that bend away from the line call for a transform."
    )
    st.caption(message(" ".join([how, *notes])))


def _plot(fit: Fit, column: str, by: str | None, residuals: bool) -> tuple[Plot, tuple[str, ...]]:
    found = effect(fit, column, by)
    title = fit.spec.preparation.title
    named = replace(found, response=title(found.response), column=title(column), by=by and title(by))
    return partial_effect_plot(named, residuals), found.notes
