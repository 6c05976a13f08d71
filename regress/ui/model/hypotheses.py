"""The tabs that put questions to the fit: linear functions of the coefficients, and differences of levels."""

from itertools import compress

import streamlit as st

from regress.diagnosis.doubts import MARK
from regress.figures.coefficients import difference_plot
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.testing.functions import FunctionReader
from regress.inference.testing.hypotheses import linear_test, read_hypotheses
from regress.inference.testing.pairwise import means, pairwise
from regress.inference.testing.wild import wild_test
from regress.ui import session
from regress.ui.cache import derived
from regress.ui.model import trust
from regress.ui.model.tables import result_table
from regress.ui.text import message
from regress.ui.widgets import chart, pick

QUESTIONS = {
    "Are all zero": lambda names: "\n".join(f"{name} = 0" for name in names),
    "Are equal": lambda names: " = ".join(names) if len(names) > 1 else "",
    "Their sum": " + ".join,
}
ADJUSTMENTS = {
    "holm": "All pairs (Holm)",
    "tukey": "All pairs (Tukey)",
    "dunnett": "From the reference (Dunnett)",
}
HELP = (
    "One on each line, with the coefficients named as in the table: `a = b`, `a + 2 * b = 1`, `type[prof] "
    "- type[wc]`. A line with no `=` is estimated and tested against zero."
)


def functions(fit: Fit) -> None:
    picks = session.visit().picks

    def write() -> None:
        reader = FunctionReader(fit.design.layout)
        names = [reader.spelling(name) for name in picks.get("tested", ()) if name in fit.design.names]
        st.session_state["hypotheses"] = QUESTIONS[picks.get("question", "Are all zero")](names)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        pick(
            st.multiselect,
            "Coefficients",
            fit.design.names,
            key="tested",
            default=[],
            then=write,
            placeholder="Choose some",
        )
        pick(st.segmented_control, "Question", list(QUESTIONS), key="question", then=write, required=True)
    text = st.text_area(
        "Or write any linear functions",
        key="hypotheses",
        persist_state="session",
        placeholder="One on each line, such as a = b or a + 2 * b = 1. Ctrl+Enter tests them.",
        help=HELP,
    )
    if not (lines := [line for line in text.splitlines() if line.strip()]):
        return
    result = derived(linear_test, fit, *lines)
    if doubts := trust.doubts(fit):
        read = read_hypotheses(fit, lines)
        doubts = doubts.through({each.label: compress(fit.design.names, each.weights) for each in read})
    st.container(key="joint-test").markdown(f"**{message(result.summary)}**" + f" {MARK}" * bool(doubts))
    table = result.table if result.table["null_value"].any() else result.table.drop(columns="null_value")
    result_table(table, fit, "functions", "Function", doubts)
    if fit.uncertainty.clusters and st.toggle(
        "Check by the wild cluster bootstrap",
        key="wild-test",
        persist_state="session",
        help="A second opinion on each p-value, where clusters are few or unequal.",
    ):
        wild = derived(wild_test, fit, *lines)
        result_table(wild[table.columns.intersection(wild.columns)], fit, "wild-test-table", "Function")
        st.caption(message(" ".join(wild.attrs["notes"])))


def levels(fit: Fit) -> None:
    names = list(dict.fromkeys(v.label for v in fit.design.layout.variables if len(v.levels) > 1))
    if not names:
        st.info("The model has no category. Add one, or enter a number as a category, to compare its levels.")
        return
    with st.container(horizontal=True):
        category = pick(st.selectbox, "Compare the levels of", names, key="pairwise-of", width=240)
        others = [name for name in names if name != category]
        by = None
        if others:
            by = pick(
                st.selectbox,
                "Within each level of",
                others,
                key="pairwise-by",
                default=None,
                index=None,
                placeholder="None",
                width=240,
            )
        adjust = pick(
            st.selectbox,
            "Differences",
            list(ADJUSTMENTS),
            key="pairwise-adjust",
            format_func=ADJUSTMENTS.get,
            width=300,
        )
    adjusted, scale = derived(means, fit, category, by).rename(columns={"estimate": "mean"}), ""
    if isinstance(fit.estimates, Generalized):
        adjusted = adjusted.drop(columns="std_error").apply(fit.estimates.family.mean)
        words = fit.estimates.words
        scale = f"Each mean is a fitted {words.mean}, and each difference the log of the {words.ratio}. "
    result_table(adjusted, fit, "means", "Level")
    table = derived(pairwise, fit, category, by, adjust)
    layout = fit.design.layout
    terms = (t for t in layout.terms if any(layout.variables[p.variable].label == category for p in t.parts))
    behind = dict.fromkeys(table.index, tuple(fit.design.names[j] for term in terms for j in term.columns))
    result_table(table, fit, "pairwise", "Difference", trust.doubts(fit).through(behind))
    st.caption(
        f"{scale}Numbers are held at their means, and the levels of other categories count equally. "
        + (
            "Holm's p allows for making all these comparisons; the intervals do not."
            if adjust == "holm"
            else "The adjusted p and the differences' intervals allow for making all these comparisons."
        )
        + " A difference with no value is not estimable: it rests on an empty cell or an aliased column."
        * bool(table["estimate"].isna().any())
    )
    chart(difference_plot(table, fit.spec.confidence), key="pairwise-plot")
