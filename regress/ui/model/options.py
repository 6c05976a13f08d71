"""The rest of the Spec: intercept, scaling, standard errors, weights and confidence."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from regress import wording
from regress.design.formula import Formula
from regress.design.scaling import SCALING_WORDS
from regress.design.spec import Spec
from regress.inference.covariances import CHOICES, choice_of
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.model import typed
from regress.ui.model.pickers import pair, use
from regress.ui.text import message
from regress.ui.widgets import bound

CONFIDENCE_LEVELS = (0.8, 0.9, 0.95, 0.99, 0.999)


def show(frame: pd.DataFrame, spec: Spec, formula: Formula, fit: Fit | None) -> None:
    bound(
        st.toggle,
        "Intercept",
        key="intercept",
        value=formula.has_constant,
        disabled=bool(formula.absorbed),
        change=lambda on: use(replace(formula, intercept=on)),
    )
    bound(
        st.segmented_control,
        "Scale of the covariates",
        key="scaling",
        value=spec.scaling,
        change=lambda scaling: session.edit(scaling=scaling),
        options=list(SCALING_WORDS),
        format_func=lambda scaling: SCALING_WORDS[scaling].name,
        required=True,
        width="stretch",
        help=_listing(SCALING_WORDS) + "\n\nScaling changes the coefficients, never the fitted values.",
    )
    _errors(list(frame.columns), spec, fit)
    _weights([str(name) for name, dtype in frame.dtypes.items() if dtype.kind in "fiu"], spec)


def _listing(entries: Mapping[str, tuple[str, str]]) -> str:
    return "\n".join(f"- **{name}.** {message(meaning)}" for name, meaning in entries.values())


def _errors(columns: list[str], spec: Spec, fit: Fit | None) -> None:
    # Clustered and Newey–West errors enter the Spec only with their column. Until then the choice waits here.
    waiting_on, waiting = st.session_state.get("errors-waiting", (None, None))
    in_use = choice_of(spec)
    kind = waiting if waiting_on is spec else in_use

    def choose(chosen: str) -> None:
        waits = chosen != in_use and (chosen == "cluster" or (chosen == "HAC" and spec.order is None))
        st.session_state["errors-waiting"] = (spec, chosen) if waits else (None, None)
        if not waits and chosen != in_use:
            session.edit(errors=chosen, cluster=None, lags=None)

    left, right = pair()
    with left:
        bound(
            st.selectbox,
            "Standard errors",
            key="errors",
            value=kind,
            change=choose,
            options=list(CHOICES),
            format_func=lambda key: CHOICES[key].name,
            help=_listing(CHOICES) + "\n\nEvery test, interval and band follows this choice.",
        )
    with right:
        bound(
            st.selectbox,
            "Confidence",
            key="confidence",
            value=spec.confidence,
            change=lambda level: session.edit(confidence=level),
            options=sorted({*CONFIDENCE_LEVELS, spec.confidence}),
            format_func=wording.percent,
        )
    if kind == "cluster":
        bound(
            st.selectbox,
            "Cluster by",
            key="cluster",
            value=spec.cluster if spec.cluster in columns else None,
            change=lambda name: session.edit(cluster=name, errors="classical", lags=None),
            options=columns,
            placeholder="The column that names each group",
        )
    elif kind == "HAC":
        _time_order(columns, spec, fit)
    if kind != in_use:
        st.caption(f"Until you choose the column, the errors stay as they were: {CHOICES[in_use].name}.")


def _time_order(columns: list[str], spec: Spec, fit: Fit | None) -> None:
    left, right = pair()
    with left:
        bound(
            st.selectbox,
            "In order of",
            key="order",
            value=spec.order if spec.order in columns else None,
            change=lambda name: session.edit(order=name, errors="HAC", cluster=None),
            options=columns,
            placeholder="The time column",
        )
    lags = fit.uncertainty.lags if fit else None
    with right:
        bound(
            partial(st.number_input, value=None),  # so that it can be cleared again
            "Lags",
            key="lags",
            value=spec.lags,
            change=lambda lags: session.edit(lags=None if lags is None else int(lags)),
            min_value=0,
            step=1,
            placeholder="auto" if lags is None else f"auto: {lags}",
            disabled=spec.errors != "HAC",
        )


def _weights(numbers: list[str], spec: Spec) -> None:
    weights = typed.shown(spec, "weights") or ""
    bound(
        st.selectbox,
        "Weights",
        key="weights",
        value=weights,
        change=lambda text: typed.enter("weights", text or None),
        options=list(dict.fromkeys(["", *numbers, weights])),
        format_func=lambda name: name or "No weights",  # not `index=None`: Escape would clear it
        accept_new_options=True,
        help="A row of weight w has error variance σ²/w. Choose a column, or type weights such as `1 / x^2` "
        "or `by(site, north=2, south=0.5)`.",
    )
