"""The choice of standard errors, with the columns that it needs; and the confidence level."""

from collections.abc import Callable
from functools import partial
from typing import cast

import streamlit as st

from regress import wording
from regress.design.spec import ErrorType, Spec
from regress.inference.covariances import CHOICES, choice_of
from regress.inference.covariances.covariance import Choice
from regress.inference.covariances.mm import OWN_ERRORS
from regress.inference.fit import Fit
from regress.ui import session
from regress.ui.model.pickers import pair
from regress.ui.text import listing
from regress.ui.widgets import bound

CONFIDENCE_LEVELS = (0.8, 0.9, 0.95, 0.99, 0.999)
CLUSTERED: dict[str, ErrorType] = {
    "cluster": "classical",
    "CR1": "HC1",
}  # the Spec's errors, beside a cluster


def show(columns: list[str], spec: Spec, fit: Fit | None) -> None:
    # Clustered and Newey–West errors enter the Spec only with their column. Until then the choice waits here.
    waiting_on, waiting = st.session_state.get("errors-waiting", (None, None))
    in_use = choice_of(fit.uncertainty.spec if fit else spec)
    kind = waiting if waiting_on is spec else in_use
    unsuited = "likelihood" if spec.family == "gaussian" else "classical"
    choices = {key: choice for key, choice in CHOICES.items() if key != unsuited or key == kind}
    if spec.method == "robust" and "classical" in choices:
        choices["classical"] = OWN_ERRORS

    if spec.method == "ridge" and kind == "classical":
        choices = {kind: Choice("None", "Ridge has no standard errors.")}

    def choose(chosen: str) -> None:
        waits = spec.cluster is None if chosen in CLUSTERED else chosen == "HAC" and spec.order is None
        st.session_state["errors-waiting"] = (spec, chosen) if waits else (None, None)
        if not waits and chosen != in_use:
            errors = CLUSTERED.get(chosen, cast(ErrorType, chosen))
            session.edit(errors=errors, cluster=spec.cluster if chosen in CLUSTERED else None, lags=None)

    left, right = pair()
    with left:
        bound(
            st.selectbox,
            "Standard errors",
            key="errors",
            value=kind,
            change=choose,
            options=list(choices),
            format_func=lambda key: choices[key].name,
            help=listing(choices.values()) + "\n\nEvery test, interval and band follows this choice.",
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
    if kind in CLUSTERED:
        _clusters(columns, spec, CLUSTERED[kind])
    elif kind == "HAC":
        _newey_west(columns, spec, fit)
    elif kind == "HAR":
        _series(columns, spec)
    if kind != in_use:
        st.caption(f"Until you choose the column, the errors stay as they were: {CHOICES[in_use].name}.")


def _optional(
    label: str,
    key: str,
    value: str | None,
    change: Callable[[str | None], object],
    columns: list[str],
    without: str,
    help: str,
) -> None:
    """A column or none. Not `index=None`, because Escape would then clear it."""
    bound(
        st.selectbox,
        label,
        key=key,
        value=value or "",
        change=lambda name: change(name or None),
        options=list(dict.fromkeys(["", *columns, value or ""])),
        format_func=lambda name: name or without,
        help=help,
    )


def _clusters(columns: list[str], spec: Spec, errors: ErrorType) -> None:
    first, second = (*spec.groupings, None, None)[:2]

    def use(one: str | None, other: str | None) -> None:
        cluster = (one, other) if one and other and one != other else one
        session.edit(cluster=cluster, errors=errors if cluster else "classical", lags=None)

    left, right = pair()
    with left:
        bound(
            st.selectbox,
            "Cluster by",
            key="cluster",
            value=first,
            change=lambda name: use(name, second),
            options=list(dict.fromkeys([*columns, *spec.groupings[:1]])),
            placeholder="The column of groups",
            accept_new_options=True,
            help="For the cells of two columns, type both, as in `block:plot`.",
        )
    if first is not None:
        with right:
            about = "A second grouping that crosses the first, as years cross firms."
            _optional("And by", "second-cluster", second, partial(use, first), columns, "Nothing", about)


def _series(columns: list[str], spec: Spec) -> None:
    left, right = pair()
    with left:
        about = "Rows that share a time count as one period."
        _optional(
            "In order of",
            "series-order",
            spec.order,
            lambda name: session.edit(order=name),
            columns,
            "The file's rows",
            about,
        )
    with right:
        about = "In a panel, the column that names each state, firm or person."
        _optional(
            "Unit", "series-unit", spec.unit, lambda name: session.edit(unit=name), columns, "None", about
        )


def _newey_west(columns: list[str], spec: Spec, fit: Fit | None) -> None:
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
