"""A prediction for values that the user types."""

import math
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from regress.design.levels import level_label
from regress.design.response import original_response
from regress.errors import RegressError
from regress.figures.prediction import prediction_plot
from regress.inference.describing.glossary import entry
from regress.inference.fit import Fit
from regress.inference.predicting.prediction import Prediction, assumptions, prediction
from regress.inference.predicting.ranges import has_prediction_interval
from regress.inference.predicting.scenario import Input, inputs, varied
from regress.tables.editing.conversion import typed_number
from regress.ui import session
from regress.ui.cache import derived
from regress.ui.predict.results import MEAN_MEANING, download, predictions_csv, scale_of
from regress.ui.text import message
from regress.ui.widgets import bound, chart, pick
from regress.wording import UNDEFINED, number, percent, quoted, signed

MOST_IN_VIEW = 12


def show(fit: Fit) -> None:
    fields = derived(inputs, fit)
    # Kept by column, so that the values outlast a change of page or of model.
    typed = session.visit().picks.setdefault("typed-values", {})
    values = {field.column: _value(field, typed) for field in fields}
    row = pd.DataFrame(values, index=[1])
    result = prediction(fit, row)
    form, answer = st.columns([1, 2.4], gap="large")
    with form:
        with st.container(height=520 if len(fields) > MOST_IN_VIEW else "content", border=False):
            across = 2 if len(fields) > 5 else 1
            for position, field in enumerate(fields):
                if position % across == 0:
                    places = st.columns(across, vertical_alignment="bottom")
                with places[position % across]:
                    _field(field, values[field.column], typed, f"value-{position}-{field.kind}")
        if not fields:
            st.caption("The model has no covariates, so it predicts the same for every row.")
        with st.container(horizontal=True):
            st.button(
                "Typical values", icon=":material/restart_alt:", on_click=typed.clear, disabled=not typed
            )
            download(partial(predictions_csv, fit, row, result, index=False))
    with answer:
        _answer(fit, result)
        if not result.table["fitted"].isna().all():
            _plot(fit, [field for field in fields if not field.weight_only], values, result)
        if sentences := assumptions(fit, result.transform):
            st.caption(message(" ".join(sentences)))


def _value(field: Input, typed: dict[tuple[str, str], Any]) -> Any:
    value = typed.get((field.column, field.kind))
    if value is None or (field.kind == "category" and value not in field.levels):
        return field.typical
    return pd.Timestamp(value) if field.kind == "date" else value


def _field(field: Input, value: Any, typed: dict[tuple[str, str], Any], key: str) -> None:
    def enter(value: Any) -> None:
        try:
            typed[field.column, field.kind] = _number(value) if field.kind == "number" else value
            session.dismiss()
        except RegressError as error:
            session.refuse(error)

    widget: Callable[..., Any]
    if field.kind == "category":
        widget = partial(st.selectbox, options=field.levels)
    elif field.kind == "date":
        timed = any(moment != moment.normalize() for moment in (field.typical, field.low, field.high, value))
        widget = partial(
            st.datetime_input if timed else st.date_input,
            min_value=date(max(field.low.year - 100, 1), 1, 1),
            max_value=date(min(field.high.year + 100, 9999), 1, 1),
            format="YYYY-MM-DD",
            help=f"Fitted from {level_label(field.low)} to {level_label(field.high)}.",
        )
        value = value.to_pydatetime() if timed else value.date()
    else:
        # Not a number box: browsers drop a decimal comma from those, which turns 3,5 into 35.
        fitted_range = f"Fitted from {field.low:,.10g} to {field.high:,.10g}."
        widget, value = partial(st.text_input, help=fitted_range, autocomplete="off"), f"{value:.12g}"
    label = message(quoted(field.column) + (" (for the weight)" if field.weight_only else ""))
    bound(widget, label, key=key, value=value, change=enter)


def _number(text: str) -> float | None:
    """None for an empty box, which goes back to the typical value."""
    return typed_number(text) if text.strip() else None


def _answer(fit: Fit, result: Prediction) -> None:
    table, response, kind = scale_of(fit, result)
    row, level = table.iloc[0], percent(fit.spec.confidence)
    margin = row["conf_high"] - row["conf_low"]
    # Enough digits to tell the limits apart, even far from zero.
    ratio = abs(row["fitted"]) / margin if 0 < margin < math.inf else 1
    digits = min(max(4, math.ceil(math.log10(max(ratio, 1))) + 2), 12)

    def interval(values: pd.Series, which: str) -> str:
        ends = (values[f"{which}_{end}"] for end in ("low", "high"))
        low, high = (f"{end:,.0f}" if float(end).is_integer() else number(end, digits) for end in ends)
        return UNDEFINED if low == UNDEFINED else signed(f"{low} to {high}")

    with st.container(horizontal=True, key="prediction"):
        st.metric(
            message(f"Predicted {kind} of {quoted(response)}"),
            signed(number(row["fitted"], digits)),
            help=f"The model's estimate of the {kind} over all rows with these values.",
            border=True,
            width="content",
        )
        if result.mean is not None:
            mean = signed(number(result.mean[0], digits))
            st.metric("Predicted mean", mean, help=MEAN_MEANING, border=True, width="content")
        for which, label in (("pred", "One new row"), ("conf", f"The {kind} itself")):
            if which == "pred" and not has_prediction_interval(fit.estimates):
                continue
            st.metric(
                f"{label}: {level} {'prediction' if which == 'pred' else 'confidence'} interval",
                interval(row, which),
                help=entry("pred_low", fit).meaning
                if which == "pred"
                else f"Where the true {kind} at these values lies. It narrows as the data grows.",
                border=True,
                width="content",
            )
    with st.container(key="remarks"):  # drawn even if empty, so that the plot below is not rebuilt
        for remark in result.remarks:
            st.warning(message(remark.reason), icon=":material/warning:")
        if result.original is not None and not math.isnan((own := result.table.iloc[0])["fitted"]):
            st.caption(
                message(
                    f"On the model's scale, {quoted(fit.design.response_label)}: "
                    f"{number(own['fitted'], digits)}, with prediction interval {interval(own, 'pred')} "
                    f"and confidence interval {interval(own, 'conf')}."
                )
            )


def _plot(fit: Fit, fields: list[Input], values: dict[str, Any], result: Prediction) -> None:
    if not fields:
        return
    by_name = {field.column: field for field in fields}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Hold the other values and vary", width="content")
        name = pick(st.selectbox, "Vary", list(by_name), key="vary", label_visibility="collapsed", width=240)
    rows = varied(values, by_name[name])
    table, response, kind = scale_of(fit, prediction(fit, rows))
    response = f"Probability of {response}" if kind == "probability" else response
    own = values[name], scale_of(fit, result)[0]["fitted"].iloc[0]
    observed = None if result.original is None else derived(_observed, fit)
    plot = prediction_plot(by_name[name], rows[name], table, own, response, fit.spec.confidence, observed)
    chart(plot, "profile")


def _observed(fit: Fit) -> tuple[float, float]:
    values = original_response(fit.design)
    return float(values.min()), float(values.max())
