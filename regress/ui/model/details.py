"""The tabs that describe the fit: all its statistics, ANOVA, correlations, and the rows left out."""

import numpy as np
import pandas as pd
import streamlit as st

from regress import wording
from regress.design.design import row_names
from regress.figures.correlation import correlation_map
from regress.figures.theme import Plot
from regress.inference.describing import glossary
from regress.inference.estimation.statistics import uncentred_squares
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.testing.anova import anova
from regress.tables import Table
from regress.ui.cache import derived
from regress.ui.model import trust
from regress.ui.model.headline import all_notes
from regress.ui.model.tables import result_table
from regress.ui.text import bullets, message
from regress.ui.widgets import chart, expander, number_table, working
from regress.wording import number

MOST_ROWS_LISTED = 1_000
MOST_CORRELATIONS_LISTED = 300


def statistics(fit: Fit) -> None:
    found = fit.statistics
    if "tss" in glossary.statistics_of(fit):
        _decomposition(fit)
    entries = {key: glossary.entry(key, fit) for key in glossary.statistics_of(fit)}
    rows = [
        f"| {message(name)} | {message(glossary.formatted(key, getattr(found, key)))} | {message(meaning)} |"
        for key, (name, meaning) in entries.items()
    ]
    st.container(key="statistics").markdown(
        "\n".join(["| Statistic | Value | Meaning |", "|---|--:|---|", *rows])
    )


def _decomposition(fit: Fit) -> None:
    found, intercept = fit.statistics, fit.design.formula.has_constant
    total, explained, left = uncentred_squares(fit.estimates)
    lines = [f"y'y = ŷ'ŷ + ê'ê:  {number(total, 6)} = {number(explained, 6)} + {number(left, 6)}"]
    if intercept:
        lines.insert(
            0, f"TSS = ESS + RSS:  {number(found.tss, 6)} = {number(found.ess, 6)} + {number(found.rss, 6)}"
        )
    st.container(key="decomposition").markdown("  \n".join(f"**{message(line)}**" for line in lines))
    remarks = [
        "The first holds only with an intercept; the second always does."
        if intercept
        else "Without an intercept TSS = ESS + RSS fails about the mean, so R² uses this decomposition.",
        *["Every square is weighted."] * (fit.design.weights is not None),
        *[f"F is Wald's test with these errors: {fit.uncertainty.label}."] * fit.uncertainty.robust,
    ]
    st.caption(message(" ".join(remarks)))


def sums_of_squares(fit: Fit) -> None:
    kind = st.segmented_control(
        "Type of sums of squares",
        list(glossary.ANOVA_TYPES),
        default=2,
        required=True,
        format_func=lambda kind: glossary.ANOVA_TYPES[kind].name,
        key="anova-type",
        persist_state="session",
        label_visibility="collapsed",
    )
    st.caption(glossary.ANOVA_TYPES[kind].meaning)
    with working("Computing the sums of squares"):
        table = derived(anova, fit, kind)
    terms, remarks = fit.design.layout.terms, []
    behind = {term.label: [fit.design.names[j] for j in term.columns] for term in terms}
    result_table(table, fit, "anova", "Term", trust.doubts(fit).through(behind))
    if isinstance(fit.estimates, Generalized):
        is_wald = fit.uncertainty.robust or fit.estimates.penalized
        test = f"Wald's, with these errors: {fit.uncertainty.label}" if is_wald else "likelihood-ratio tests"
        remarks.append(f"A term's deviance is how much it lowers the model's. The tests are {test}.")
    elif fit.uncertainty.robust:
        remarks.append(
            f"F and p are Wald tests with these errors: {fit.uncertainty.label}. The sums of squares and "
            "partial R² describe the fit, whatever the errors."
        )
    if short := [term.label for term, df in zip(terms, table["df"], strict=False) if df < len(term.columns)]:
        remarks.append(
            f"Because of aliased columns or empty cells, the data cannot test all of {wording.names(short)}. "
            "The df count the part that it can."
        )
    variables = fit.design.layout.variables
    crossed = (variables[part.variable] for term in terms if len(term.parts) > 1 for part in term.parts)
    if kind == 3 and fit.spec.scaling == "none" and any(variable.scalable for variable in crossed):
        remarks.append(
            "A term that interacts with a number is tested where that number is 0. Centre to test it at "
            "the mean."
        )
    if remarks:
        st.caption(bullets(remarks))


def correlations(fit: Fit) -> None:
    if fit.design.layout.width - fit.design.formula.intercept < 2:
        st.info("Correlations need two covariates or more.")
        return
    with working("Computing the correlations"):
        chart(derived(_map, fit), key="correlation-map")
    st.caption(
        f"Of the model's columns on the rows in use{', weighted' * (fit.design.weights is not None)}. The "
        "diagonal of this matrix's inverse holds each column's VIF, which also sees dependencies among "
        "three or more."
    )
    if len(fit.correlations) <= MOST_CORRELATIONS_LISTED:
        expander(
            "As a table",
            "correlation-table",
            lambda: number_table(fit.correlations, key="correlations", digits=3),
        )


def _map(fit: Fit) -> Plot:
    return correlation_map(fit.correlations)


def rows(table: Table, fit: Fit) -> None:
    design = fit.design
    share = "all" if design.n == len(design.unfiltered) else f"**{design.n:,}**"
    st.markdown(f"The model uses {share} of the table's {wording.count(len(design.unfiltered), 'row')}.")
    if said := all_notes(table, fit):
        st.markdown(bullets(said))
    if not design.left_out:
        return
    listed = []
    for group in design.left_out:
        labels = group.rows[:MOST_ROWS_LISTED]
        names = row_names(design.frame, fit.spec.label, np.asarray(design.frame.index.get_indexer(labels)))
        reason = group.reason.replace("`", "")  # a cell is not Markdown
        listed.append(pd.DataFrame({"Row": labels, "Name": names, "Why it is left out": reason}))
    shown = pd.concat(listed, ignore_index=True)
    number_table(shown if fit.spec.label else shown.drop(columns="Name"), key="left-out", hide_index=True)
    if any(len(group.rows) > MOST_ROWS_LISTED for group in design.left_out):
        st.caption(f"The first {MOST_ROWS_LISTED:,} rows of each reason are listed.")
