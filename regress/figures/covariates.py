"""Residuals against each covariate, and against the columns that the model does not use."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.design.levels import encode_levels, is_category
from regress.diagnosis.envelopes import Envelopes
from regress.figures.diagnostics import residual_plot
from regress.figures.names import short_names
from regress.figures.theme import Plot
from regress.tables import identifier_columns
from regress.tables.columns import as_numbers

if TYPE_CHECKING:
    from regress.inference.fit import Fit

READING = {
    "used": "Look for a curve, or a spread that changes. When all is well the orange smoother stays inside "
    "the grey band, as it does for 95% of sound data sets.",
    "unused": "Any trend that leaves the grey band says that this column knows something that the model does "
    "not.",
}
LONGEST = 40


def used_covariates(fit: "Fit") -> list[str]:
    """As they enter the model: `log(x)`, not `x`."""
    return list(dict.fromkeys(variable.label for variable, _ in fit.design.covariates))


def unused_columns(fit: "Fit") -> list[str]:
    """Without those that only name the rows, and those whose reading is unsettled."""
    frame, formula = fit.design.frame, fit.design.formula
    taken = {
        *formula.response_columns,
        *formula.covariate_columns,
        *formula.absorbed,
        fit.spec.label,
        *frame.attrs.get("unsettled", ()),
    }
    others = [name for name in frame.columns if name not in taken]
    names = set(identifier_columns(frame[[name for name in others if is_category(frame[name])]]))
    return [name for name in others if name not in names]


def covariate_plots(fit: "Fit", names: tuple[str, ...]) -> dict[str, Plot]:
    """Each name is one of `used_covariates`, or any column."""
    envelopes = Envelopes(fit)
    return {name: _against(fit, name, envelopes) for name in names}


def _against(fit: "Fit", name: str, envelopes: Envelopes) -> Plot:
    title = short_names([name, *map(str, fit.design.frame.columns)], LONGEST)[0]
    x, levels, ticks = column_axis(fit, name)
    plot = residual_plot(
        fit, x, title, title=f"Residuals against {title}", envelopes=envelopes, levels=levels
    )
    plot.layout["xaxis"] |= ticks
    return plot


def column_axis(
    fit: "Fit", name: str, as_covariate: bool = True
) -> tuple[Array, list[str] | None, dict[str, Any]]:
    """Each row's place, the levels of a category, and the ticks of a date."""
    (x, levels), frame = _values(fit, name, as_covariate), fit.design.frame
    dated = not levels and name in frame and frame[name].dtype.kind == "M" and np.isfinite(x).any()
    return x, levels, _date_ticks(float(np.nanmin(x)), float(np.nanmax(x))) if dated else {}


def _values(fit: "Fit", name: str, as_covariate: bool) -> tuple[Array, list[str] | None]:
    for variable, values in fit.design.covariates if as_covariate else ():
        if variable.label == name:
            return values, list(variable.levels) or None
    cells = fit.design.column(name)
    if not is_category(cells):
        return as_numbers(cells), None
    codes, levels = encode_levels(cells)
    return np.where(codes < 0, np.nan, codes), levels


def _date_ticks(first: float, last: float) -> dict[str, list[float] | list[str]]:
    """The axis counts days, as the model does, and is labelled with dates."""
    days = np.linspace(first, last, 4)
    whole = last - first > 4
    days = np.round(days) if whole else days
    moments = pd.to_datetime(np.round(days * 86_400).astype(np.int64), unit="s")
    return {
        "tickvals": days.tolist(),
        "ticktext": moments.strftime("%Y-%m-%d" + "<br>%H:%M:%S" * (not whole)).tolist(),
    }
