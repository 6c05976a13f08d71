"""The rest of the Spec: intercept, scaling, standard errors, weights and confidence."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from regress.design.formula import Formula
from regress.design.scaling import SCALING_WORDS
from regress.design.spec import Spec
from regress.design.weighting import WEIGHT_WORDS
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.model import errors, ridge, typed
from regress.ui.model.pickers import use
from regress.ui.text import listing
from regress.ui.widgets import bound


def show(frame: pd.DataFrame, spec: Spec, formula: Formula, fit: Fit | None) -> None:
    bound(
        st.toggle,
        "Intercept",
        key="intercept",
        value=formula.has_constant,
        disabled=bool(formula.absorbed),
        change=lambda on: use(replace(formula, intercept=on)),
    )
    if spec.family == "gaussian":
        bound(
            st.toggle,
            "Robust fit",
            key="robust",
            value=spec.method == "robust",
            change=lambda on: session.edit(method="robust" if on else "ls"),
            help="The MM fit gives stray rows little or no weight, and deletes none.",
        )
    ridge.controls(spec, refused=fit is None)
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
        help=listing(SCALING_WORDS.values())
        + "\n\nScaling changes the coefficients, never the fitted values.",
    )
    errors.show(list(frame.columns), spec, fit)
    _weights([str(name) for name, dtype in frame.dtypes.items() if dtype.kind in "fiu"], spec)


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
        help="Choose a column, or type weights such as `1 / x^2` or `by(site, north=2, south=0.5)`.",
    )
    if spec.weights is not None:
        bound(
            st.segmented_control,
            "What the weights mean",
            key="weight-type",
            value=spec.weight_type,
            change=lambda kind: session.edit(weight_type=kind),
            options=list(WEIGHT_WORDS),
            format_func=lambda kind: WEIGHT_WORDS[kind][0],
            required=True,
            width="stretch",
            help=listing(WEIGHT_WORDS.values()),
        )
