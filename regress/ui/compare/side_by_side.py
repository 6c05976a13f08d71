"""The pinned models beside the current one. With none pinned, two simpler models are shown."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.describing import glossary
from regress.inference.fit import Fit
from regress.inference.selection.comparison import Comparison, compare, model_name
from regress.inference.selection.search import simpler_models
from regress.tables import Table
from regress.ui import session
from regress.ui.cache import derived, fit_of
from regress.ui.compare import pins
from regress.ui.compare.tables import criteria_table
from regress.ui.text import bullets, message
from regress.ui.widgets import number_table, working
from regress.wording import number, signed

FOLDS = (5, 10, 20)
MOST_IN_HALF_WIDTH = 3


def show(analysis: Analysis, fit: Fit) -> None:
    roles = dict.fromkeys([*analysis.pinned, analysis.spec], "")
    if len(roles) == 1:
        for formula, role in derived(simpler_models, fit).items():
            roles.setdefault(replace(analysis.spec, formula=formula), role)
    names = {spec: model_name(position) for position, spec in enumerate(roles)}
    with working("Fitting the models"):
        problems = {spec: session.problem_with(replace(analysis, spec=spec)) for spec in roles}
    with st.container(border=True, gap="xsmall", key="models"):
        for spec, role in roles.items():
            _model(analysis, spec, names[spec], role or pins.settings(spec, list(roles)), problems[spec])
    _controls(analysis)
    models = tuple((names[spec], spec) for spec in roles if problems[spec] is None)
    with working("Comparing the models"):
        comparison = derived(_compared, analysis.table, models, st.session_state["folds"])
    _criteria(comparison)
    # The coefficients of many models need the whole width.
    left, right = (
        st.columns(2, gap="large") if len(models) <= MOST_IN_HALF_WIDTH else (st.container(), st.container())
    )
    with left:
        _coefficients(comparison)
    with right:
        _tests(comparison)


def _compared(table: Table, models: tuple[tuple[str, Spec], ...], folds: int) -> Comparison:
    return compare(*(fit_of(table, spec) for _, spec in models), names=list(dict(models)), folds=folds)


def _model(analysis: Analysis, spec: Spec, name: str, remark: str, problem: RegressError | None) -> None:
    text = f"**{name}** &nbsp; {pins.formula_text(spec)}"
    text += " &nbsp; :blue-badge[Current]" if spec == analysis.spec else ""
    text += f" &nbsp; {message(remark)}" if remark else ""
    text += f" &nbsp; :red-badge[Not fitted] {message(str(problem))}" if problem else ""
    with pins.line(text):
        if spec != analysis.spec and problem is None:
            st.button(
                "Use",
                key=pins.key_for("use", spec),
                type="tertiary",
                icon=":material/check:",
                on_click=pins.use,
                args=(spec, True),
            )
        pins.button(analysis, spec, "pin", _reference(analysis))


def _reference(analysis: Analysis) -> tuple[Spec, ...]:
    """The current model is pinned along with the first other one, so that it stays model A."""
    return () if analysis.pinned else (analysis.spec,)


def _controls(analysis: Analysis) -> None:
    def add() -> None:
        if formula := st.session_state["another-model"].strip():
            pins.pin(*_reference(analysis), replace(analysis.spec, formula=formula))
            if session.visit().refusal is None:  # a refused formula stays, to be corrected
                st.session_state["another-model"] = ""

    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Another model",
            key="another-model",
            placeholder="Type another formula, or pin the current model and then change it",
            on_change=add,
            label_visibility="collapsed",
        )
        st.selectbox(
            "Folds",
            FOLDS,
            index=1,
            format_func="{} folds".format,
            key="folds",
            persist_state="session",
            label_visibility="collapsed",
            width=120,
        )


def _criteria(comparison: Comparison) -> None:
    st.markdown(message(comparison.verdict))
    table = comparison.table
    keys = [
        "n",
        "rank",
        *(key for key in ("sigma", "r_squared", "deviance_explained") if key in table),
        *comparison.criteria,
    ]
    keys = [key for key in keys if key in comparison.criteria or table[key].notna().any()]
    uncentred = [name for name, fit in comparison.fits.items() if not fit.statistics.centred]
    names = pd.DataFrame({"Model": table.index}, table.index)
    criteria_table(names, table, keys, comparison.best, "criteria", uncentred)
    folds = f" The k-fold error uses {comparison.folds}." if comparison.folds else ""
    st.caption(
        message(f"★ marks the best. A difference under about 2 in AIC or BIC is too small to go by.{folds}")
    )
    if comparison.notes:
        st.info(bullets(comparison.notes) if len(comparison.notes) > 1 else message(comparison.notes[0]))


def _coefficients(comparison: Comparison) -> None:
    st.markdown("**Coefficients**, with standard errors in brackets")
    columns = {
        name: {
            label: "no estimate" if pd.isna(estimate) else signed(f"{number(estimate)} ({number(error, 3)})")
            for label, estimate, error in fit.coefficients[["estimate", "std_error"]].itertuples()
        }
        for name, fit in comparison.fits.items()
    }
    config = {name: st.column_config.TextColumn(alignment="right") for name in columns}
    number_table(pd.DataFrame(columns).fillna(""), key="compared-coefficients", column_config=config)


def _tests(comparison: Comparison) -> None:
    tests = comparison.tests
    kind, *sizes = ("χ²", "deviance", "chi_square") if "deviance" in tests else ("F", "sum_sq", "f")
    st.markdown(f"**{kind} tests**: does the larger model explain more than chance would?")
    if tests.empty:
        st.caption("There is none: it needs one model within another, with the same response and weights.")
        return
    keys = ["df", *sizes, "p_value"]
    shown = tests[keys].rename(columns=glossary.headings(keys))
    shown.insert(0, "Models", tests["smaller"] + " within " + tests["larger"])
    explanations = glossary.explanations(keys) | {
        "df": "How many more coefficients the larger model has.",
        "Sum of squares": "How much the larger model lowers the residual sum of squares.",
        "Deviance": "How much the larger model lowers the deviance.",
    }
    number_table(shown, key="nested", explanations=explanations, p_values=["p"], hide_index=True)
    if robust := [name for name in tests["larger"].unique() if comparison.fits[name].uncertainty.robust]:
        st.caption(f"For {wording.listed(robust)} this is Wald's test, with that model's own robust errors.")
