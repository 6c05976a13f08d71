"""Predictions as a table on screen and as a file."""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import pandas as pd
import streamlit as st

from regress import wording
from regress.design.new_rows import asked_columns, weight_columns
from regress.export.spreadsheet import csv_bytes, unused_name
from regress.inference.describing import glossary
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.predicting.changes import with_levels
from regress.inference.predicting.prediction import VALUES, Prediction, assumptions, prediction
from regress.inference.predicting.ranges import has_prediction_interval
from regress.server.jobs import queued
from regress.tables import Table
from regress.tables.source_view import original_cells
from regress.ui import table_layout
from regress.ui.text import bullets, message
from regress.ui.widgets import download_button, pick, working
from regress.wording import count, quoted

MOST_ROWS_SHOWN = 5_000
MOST_COLUMNS_SHOWN = 20
MOST_NOTES = 6
ROOM_BEFORE_PREDICTIONS = 600  # pixels
MEAN_MEANING = "Use this to add predictions up. It averages over the errors (Duan's smearing estimate)."


def scale_of(fit: Fit, result: Prediction) -> tuple[pd.DataFrame, str, str]:
    """The table in the user's own units where there is one, what it predicts, and the kind of value."""
    if isinstance(fit.estimates, Generalized) and fit.estimates.binary:
        levels = fit.design.response_levels
        return result.table, fit.design.response_label + (f" = {levels[1]}" if levels else ""), "probability"
    if result.original is None or result.transform is None:
        return result.table, fit.design.response_label, "mean"
    return result.original, result.transform.column, "mean" if result.transform.linear else "median"


def show(fit: Fit, rows: pd.DataFrame, source: Table) -> None:
    """`rows` are rows of `source`. The download has them as its file spells them, so 007 stays 007."""

    def file() -> bytes:
        with queued(source.frame.size):
            return predictions_csv(
                fit, original_cells(source).loc[rows.index, rows.columns], result, index=True
            )

    with working("Predicting"), queued(rows.size):
        result = with_levels(fit, rows, prediction(fit, rows))
    table, response, kind = scale_of(fit, result)
    summary, controls = st.container(), st.container(horizontal=True, vertical_alignment="center")
    if result.original is not None:
        scales = {"original": message(quoted(response)), "model": message(quoted(fit.design.response_label))}
        with controls:
            chosen = pick(
                st.segmented_control,
                "Scale",
                list(scales),
                key="prediction-scale",
                required=True,
                format_func=scales.__getitem__,
                label_visibility="collapsed",
            )
        if chosen == "model":
            table, response, kind = result.table, fit.design.response_label, "mean"
    with controls:
        download(file)
    predicted, extrapolating = int(table["fitted"].notna().sum()), int(table["extrapolates"].sum())
    sentence = f"Predicted the {kind} of {quoted(response)} for {predicted:,} of {count(len(rows), 'row')}"
    sentence += f", with {wording.percent(fit.spec.confidence)} intervals. "
    sentence += (
        f"{count(extrapolating, 'row extrapolates', 'rows extrapolate')}."
        if extrapolating
        else "None extrapolates."
    )
    summary.markdown(message(sentence))
    if notes := result.notes:
        more = [f"And {len(notes) - MOST_NOTES:,} more; see the table."] if notes[MOST_NOTES:] else []
        summary.warning(bullets(notes[:MOST_NOTES] + more))
    _table(fit, rows, table, result, kind)
    cut = [f"The first {MOST_ROWS_SHOWN:,} rows are shown; the download has all."] * (
        len(rows) > MOST_ROWS_SHOWN
    )
    if sentences := cut + assumptions(fit, result.transform):
        st.caption(message(" ".join(sentences)))


def _table(fit: Fit, rows: pd.DataFrame, table: pd.DataFrame, result: Prediction, kind: str) -> None:
    wanted = [fit.spec.label, *asked_columns(fit.design), *weight_columns(fit.design)]
    names = [name for name in dict.fromkeys(wanted) if name and name in rows.columns][:MOST_COLUMNS_SHOWN]
    own = rows.head(MOST_ROWS_SHOWN)[names]
    level = wording.percent(fit.spec.confidence)
    confidence_meaning = f"The {level} confidence interval for the true {kind} at these values."
    entries = {
        "fitted": (f"Predicted {kind}", f"The estimated {kind} over all rows with these values."),
        "pred_low": glossary.entry("pred_low", fit),
        "pred_high": glossary.entry("pred_high", fit),
        "conf_low": ("Confidence lower", confidence_meaning),
        "conf_high": ("Confidence upper", confidence_meaning),
    }
    if kind == "median":
        table = table.assign(mean=result.mean)
        entries = {"fitted": entries["fitted"], "mean": ("Predicted mean", MEAN_MEANING)} | entries
    if not has_prediction_interval(fit.estimates):
        del entries["pred_low"], entries["pred_high"]
    headings = {key: unused_name(name, names) for key, (name, _) in entries.items()}
    shown = table.head(MOST_ROWS_SHOWN)[list(headings)].rename(columns=headings)
    style = _number_format(shown[headings["conf_high"]] - shown[headings["fitted"]])
    config = {
        headings[key]: st.column_config.NumberColumn(format=style, help=meaning)
        for key, (_, meaning) in entries.items()
    }
    config |= {str(name): st.column_config.NumberColumn(format="%.10g") for name in own.select_dtypes(float)}
    dates = own.select_dtypes("datetime")
    days = [str(name) for name, column in dates.items() if column.dt.normalize().equals(column)]
    config |= dict.fromkeys(days, st.column_config.DateColumn(format="YYYY-MM-DD"))
    if result.remarks:
        notes = result.row_notes[:MOST_ROWS_SHOWN]
        shown[unused_name("Note", names)] = [note.replace("`", "") for note in notes]
        # Otherwise the grid sizes the column by its first rows, which may have no note.
        config[unused_name("Note", names)] = st.column_config.Column(width="large")
    # Only as many of the rows' own columns go first as leave the predictions in view.
    edges = accumulate(table_layout.width([name, *own[name].head(20).map(str)]) for name in names)
    before = sum(edge <= ROOM_BEFORE_PREDICTIONS for edge in edges)
    # Not a `number_table`: formatting thousands of rows in Python would hold up the page.
    st.container(key="table-predictions").dataframe(
        pd.concat([own.iloc[:, :before], shown, own.iloc[:, before:]], axis=1).rename_axis(
            unused_name("Row", names)
        ),
        column_config=config,
        placeholder=wording.UNDEFINED,
        width="content",
        height="content" if len(shown) <= 15 else 560,
    )


def _number_format(margins: pd.Series) -> str:
    """Enough decimals for three digits of the narrowest confidence interval's margin."""
    narrowest = margins[margins > 0].min()
    return f"%,.{max(2 - math.floor(math.log10(narrowest)), 0)}f" if 1e-6 < narrowest < 1e9 else "%.8g"


def download(make: Callable[[], bytes]) -> None:
    download_button(
        "Download",
        make,
        "predictions.csv",
        help="The rows with their predictions, intervals and notes, as CSV.",
    )


def predictions_csv(fit: Fit, rows: pd.DataFrame, result: Prediction, index: bool) -> bytes:
    """The rows, then the predictions on the model's scale and on the original one."""
    label = fit.design.response_label
    plain = (
        label in fit.design.table.columns
    )  # any other left side is a scale of its own, which each name says
    added = {key if plain else f"{label}_{key}": result.table[key] for key in VALUES}
    if result.original is not None:
        table, response, kind = scale_of(fit, result)
        added |= {f"{response}_{kind if key == 'fitted' else key}": table[key] for key in VALUES}
        if result.mean is not None:
            added[f"{response}_mean"] = pd.Series(result.mean, table.index)
    columns: dict[str, Any] = {str(name): values for name, values in rows.items()}
    remarks = {
        "extrapolates": result.table["extrapolates"],
        "leverage": result.leverage,
        "note": result.row_notes,
    }
    for name, values in (added | remarks).items():
        columns[unused_name(str(name), columns)] = values
    return csv_bytes(pd.DataFrame(columns, index=rows.index), index and unused_name("row", columns))
