"""Added-variable and component-plus-residual plots, and each row's effect on a coefficient."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from regress.core.blocks import Array
from regress.diagnosis.deletion import covariance_ratio, dfbetas
from regress.diagnosis.partial import Component, added_variable, component
from regress.figures.covariates import used_covariates
from regress.figures.diagnostics import row_numbers
from regress.figures.names import short_names
from regress.figures.rows import row_scatter, straight
from regress.figures.theme import VERMILION, Plot, Trace, guide, plain
from regress.wording import number, signed

if TYPE_CHECKING:
    from regress.inference.fit import Fit

READING = {
    "added": "Both axes have the other covariates taken out, so the line's slope is the coefficient. Rows "
    "far to the left or right hold the line; look for a few that shift it their way.",
    "component": "The grey line is what the model makes of this covariate, and the orange smoother what the "
    "data does. Where they part, the smoother shows the shape that a transformation should have.",
    "dfbetas": "By how many standard errors each row raises this coefficient. Look for rows that stand well "
    "clear of the rest: about one in twenty passes the dashed lines in sound data.",
    "dffits": "DFFITS: by how many standard errors each row raises its own fitted value; the dashed lines "
    "are the usual 2√(r/n).",
    "ratio": "Covariance ratio: above 1 a row makes the coefficients more precise, as high leverage does, "
    "and below 1 less so, as an outlier does; the dashed lines are the usual 1 ± 3r/n.",
}
LONGEST = 26
CURVE_POINTS = 120


def added_variable_plot(fit: "Fit", coefficient: str) -> Plot:
    added, name = added_variable(fit, coefficient), _short(coefficient, fit.design.names)
    shift = np.abs(added.x * fit.residuals) * (1 if fit.design.weights is None else fit.design.weights)
    return row_scatter(
        fit,
        added.x,
        added.y,
        f"{name}, given the others",
        f"{plain(fit.design.response_label, 18)}, given the others",
        title=f"{name}: slope {signed(number(added.slope))}",
        guides=[straight(0, added.slope, added.x, color=VERMILION, dash="solid", width=2.5)],
        extremeness=shift / np.maximum(1 - fit.estimates.leverage, 1e-12),
        labels=0 if fit.estimates.exact else 3,
    )


def component_plot(fit: "Fit", covariate: str) -> Plot:
    part, name = component(fit, covariate), _short(covariate, used_covariates(fit))
    return row_scatter(
        fit,
        part.x,
        part.with_residual,
        name,
        "Component + residual",
        title=name,
        smooth=True,
        guides=[] if part.levels else [_model_curve(part)],
        extremeness=np.abs(fit.estimates.weighted_residuals),
        labels=0 if fit.estimates.exact else 3,
        levels=part.levels or None,
    )


def dfbetas_plot(fit: "Fit", coefficient: str) -> Plot:
    shifts = dfbetas(fit, [coefficient]).to_numpy()[:, 0]
    title = f"DFBETAS of {_short(coefficient, fit.design.names)}"
    return _by_row(fit, shifts, title, "Shift, in standard errors", 0, 2 / math.sqrt(fit.design.n))


def dffits_plot(fit: "Fit") -> Plot:
    cutoff = 2 * math.sqrt(fit.estimates.whole_rank / fit.design.n)
    return _by_row(fit, fit.influence.dffits, "DFFITS", "Shift, in standard errors", 0, cutoff)


def covariance_ratio_plot(fit: "Fit") -> Plot:
    cutoff = 3 * fit.estimates.whole_rank / fit.design.n
    return _by_row(fit, covariance_ratio(fit), "Covariance ratio", "Without the row / with it", 1, cutoff)


def _short(name: str, among: Iterable[str]) -> str:
    return short_names([name, *among], LONGEST)[0]


def _model_curve(part: Component) -> Trace:
    """The fitted component, through one row from each short stretch of the x axis."""
    stretches = ((part.x - part.x.min()) * (CURVE_POINTS / np.ptp(part.x))).astype(int)
    rows = np.full(CURVE_POINTS + 1, -1)
    rows[stretches] = np.arange(len(stretches))
    rows = np.append(part.x.argmin(), rows[rows >= 0])
    return guide(part.x[rows], part.component[rows], width=2.5)


def _by_row(fit: "Fit", values: Array, title: str, y_title: str, centre: float, cutoff: float) -> Plot:
    numbers, limits = row_numbers(fit), [centre - cutoff, centre + cutoff]
    limits = [limit for limit in limits if limit > 0 or centre == 0]  # a ratio is never negative
    return row_scatter(
        fit,
        numbers,
        values,
        "Row number",
        y_title,
        title=title,
        guides=[
            straight(centre, 0, numbers, dash="solid", width=1),
            *(straight(y, 0, numbers) for y in limits),
        ],
        extremeness=np.abs(values - centre),
        include=((), limits),
    )
