"""The four diagnostic plots, Cook's distance by row, and residuals against anything else."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from regress import wording
from regress.core.blocks import Array
from regress.core.influence import cook_contour
from regress.diagnosis.envelopes import Envelopes, normal_quantiles, spread_ranks
from regress.diagnosis.smoother import Curve
from regress.diagnosis.unusual import cutoffs
from regress.figures.names import short_names
from regress.figures.rows import HEIGHT, MOST_POINTS, band, notes, row_scatter, sentence, straight
from regress.figures.theme import BLUE, VERMILION, Plot, Trace, faded, guide, plain
from regress.inference.estimators import Generalized, RidgeEstimates, RobustEstimates

if TYPE_CHECKING:
    from regress.inference.fit import Fit

TITLES = {
    "fitted": "Residuals against fitted",
    "scale": "Scale-location",
    "qq": "Normal Q-Q",
    "leverage": "Residuals against leverage",
    "cooks": "Cook's distance by row",
}
READING = {
    "fitted": "Look for a curve. When all is well the points lie evenly about zero, and the orange smoother "
    "stays inside the grey band, as it does for 95% of sound data sets with these covariates.",
    "scale": "Look for a slope: it means that the spread changes with the fitted value. When all is well the "
    "orange smoother is level and stays inside the grey band, as it does for 95% of sound data sets.",
    "qq": "Look for a bend: a bow means skewed errors, and an S heavy or light tails. With normal errors "
    "every point stays inside the grey band in 95% of data sets.",
    "leverage": "Rows far to the right have unusual covariates, and rows far up or down an unusual response. "
    "The dotted lines mark Cook's distances: a row beyond them is influential. If none is in view, no row "
    "comes near them.",
    "cooks": "How far the coefficients move when each row alone is left out. Look for rows that tower over "
    "the rest.",
}
_OF_QUANTILES = {
    "scale": "Look for a smoother above the grey band, which means overdispersion. When all is well it is "
    "level and stays inside, as it does for 95% of sound data sets.",
    "qq": "A quantile residual says where a response lies in its fitted distribution. If the family is right "
    "they are normal, and all stay inside the grey band in 95% of data sets. A steeper line is "
    "overdispersion.",
    "leverage": "Rows far to the right have unusual covariates, and rows far up or down a surprising "
    "response. The labelled rows have the largest Cook's distances.",
}
_OF_A_ROBUST_FIT = {
    "qq": "Stray rows stand far off the line at its ends, and do no harm. Look for a bend in the others.",
    "leverage": "Rows far to the right have the most say. Those that the robust fit sets aside have none, so "
    "they stand at the left edge, far up or down.",
}
EXACT = "The fit is exact:<br>there are no residuals to judge."
STANDARDIZED = "Standardized residual"
MOST_STEMS = 500
QQ_POINTS = 1_500


def readings(fit: "Fit") -> dict[str, str]:
    """How to read each plot of this fit."""
    if isinstance(fit.estimates, RobustEstimates):
        return READING | _OF_A_ROBUST_FIT
    return READING | _OF_QUANTILES if isinstance(fit.estimates, Generalized) else READING


def four_plots(fit: "Fit", envelopes: bool = True, height: int = HEIGHT) -> dict[str, go.Figure]:
    """`diagnostic_plots` as plotly figures, for scripts."""
    return {name: plot.to_plotly() for name, plot in diagnostic_plots(fit, envelopes, height).items()}


def diagnostic_plots(fit: "Fit", envelopes: bool = True, height: int = HEIGHT) -> dict[str, Plot]:
    shared = Envelopes(fit, envelopes)
    return {
        "fitted": fitted_plot(fit, shared, height),
        "scale": scale_plot(fit, shared, height),
        "qq": qq_plot(fit, shared, height),
        "leverage": leverage_plot(fit, height),
    }


def fitted_plot(fit: "Fit", envelopes: bool | Envelopes = True, height: int = HEIGHT) -> Plot:
    curves = _envelopes(fit, envelopes)
    return _residuals(
        fit, curves.fitted, _fitted_title(fit), curves.residual_trend(), TITLES["fitted"], None, height
    )


def residual_plot(
    fit: "Fit",
    x: Array,
    x_title: str,
    *,
    title: str | None = None,
    envelopes: bool | Envelopes = True,
    levels: Sequence[str] | None = None,
    height: int = HEIGHT,
) -> Plot:
    """Against any x with one value per row in use. Pass one `Envelopes` to share its simulations."""
    x = np.asarray(x, dtype=float)
    curve = _envelopes(fit, envelopes).residual_trend(x, groups=levels is not None)
    return _residuals(fit, x, x_title, curve, title, levels, height)


def scale_plot(fit: "Fit", envelopes: bool | Envelopes = True, height: int = HEIGHT) -> Plot:
    if fit.estimates.exact:
        return sentence(EXACT, TITLES["scale"], height)
    curves, roots = _envelopes(fit, envelopes), np.sqrt(np.abs(fit.influence.std_residual))
    return row_scatter(
        fit,
        curves.fitted,
        roots,
        _fitted_title(fit),
        f"√|{residual_title(fit, STANDARDIZED).lower()}|",
        title=TITLES["scale"],
        smooth=curves.spread_trend(),
        extremeness=_surprise(fit, roots),
        height=height,
        include=((), [0]),
        note=_undefined_note(fit),
    )


def qq_plot(fit: "Fit", envelopes: bool | Envelopes = True, height: int = HEIGHT) -> Plot:
    if fit.estimates.exact:
        return sentence(EXACT, TITLES["qq"], height)
    residuals = fit.influence.std_residual
    defined = np.flatnonzero(~np.isnan(residuals))
    n = len(defined)
    ascending = defined[np.argsort(residuals[defined])]  # NumPy sorts faster without NaN
    quantiles = np.full(len(residuals), np.nan)
    quantiles[ascending] = normal_quantiles(np.arange(n, dtype=float), n)
    curve = _envelopes(fit, envelopes).quantile_band()
    return row_scatter(
        fit,
        quantiles,
        residuals,
        "Normal quantile",
        residual_title(fit, STANDARDIZED),
        title=TITLES["qq"],
        guides=[*band(curve), straight(0, 1, curve.x)],
        extremeness=_surprise(fit, residuals),
        height=height,
        include=((), curve.x[[0, -1]].tolist()),
        thinned=ascending[spread_ranks(n, QQ_POINTS)] if n > MOST_POINTS else None,
        note=_undefined_note(fit),
    )


def leverage_plot(fit: "Fit", height: int = HEIGHT) -> Plot:
    if fit.estimates.exact:
        return sentence(EXACT, TITLES["leverage"], height)
    leverage, residuals = fit.estimates.leverage, fit.influence.std_residual
    widest = float(leverage[leverage < 1].max())
    tallest = max(float(np.nanmax(np.abs(residuals))), 2)
    # Cook's distance is no function of a quantile residual, so it has no contours there.
    contours = (
        {}
        if isinstance(fit.estimates, Generalized | RobustEstimates | RidgeEstimates)
        else _cook_contours(fit, widest, tallest)
    )
    distances = wording.listed(f"{distance:.2g}" for distance in contours)
    return row_scatter(
        fit,
        leverage,
        residuals,
        "Leverage",
        residual_title(fit, STANDARDIZED),
        title=TITLES["leverage"],
        guides=[straight(0, 0, np.array([0, widest])), *contours.values()],
        extremeness=fit.influence.cooks_distance,
        height=height,
        include=([0], [-tallest, tallest]),
        note=notes(_undefined_note(fit), f"Dotted: Cook's distance {distances}" if contours else ""),
    )


def cooks_plot(fit: "Fit", height: int = HEIGHT) -> Plot:
    if fit.estimates.exact:
        return sentence(EXACT, TITLES["cooks"], height)
    numbers, cooks = row_numbers(fit), fit.influence.cooks_distance
    limit = cutoffs(fit).cooks_distance
    guides = [straight(limit, 0, numbers, color=VERMILION)]
    if len(cooks) <= MOST_STEMS:
        stems = np.outer(cooks, [0, 1, np.nan]).ravel()
        guides.append(guide(np.repeat(numbers, 3), stems, color=faded(BLUE, 0.6), dash="solid"))
    where = "dashed line" if np.nanmax(cooks) * 1.06 > limit else "off the top"
    return row_scatter(
        fit,
        numbers,
        cooks,
        "Row number",
        "Cook's distance",
        title=TITLES["cooks"],
        guides=guides,
        extremeness=cooks,
        labels=5,
        height=height,
        include=((), [0]),
        note=notes(f"Influential above {limit:.2g} ({where})", _undefined_note(fit)),
    )


def row_numbers(fit: "Fit") -> Array:
    index = fit.design.index
    return index.to_numpy(dtype=float) if index.dtype.kind in "iu" else np.arange(1.0, len(index) + 1)


def _residuals(
    fit: "Fit",
    x: Array,
    x_title: str,
    curve: Curve,
    title: str | None,
    levels: Sequence[str] | None,
    height: int,
) -> Plot:
    residuals, exact = fit.estimates.plotted_residuals, fit.estimates.exact
    return row_scatter(
        fit,
        x,
        residuals,
        x_title,
        residual_title(fit),
        title=title,
        smooth=False if exact else curve,
        guides=[straight(0, 0, x if levels is None else np.array([-0.4, len(levels) - 0.6]))],
        extremeness=_surprise(fit, residuals),
        labels=0 if exact else 3,
        levels=levels,
        height=height,
        note="The fit is exact: every residual is zero" if exact else "",
    )


def _cook_contours(fit: "Fit", widest: float, tallest: float) -> dict[float, Trace]:
    """The contours that are in view: at 0.5, at 1, and at the cut-off for influence if that is far lower."""
    limit, rank = cutoffs(fit).cooks_distance, fit.estimates.whole_rank
    edge = min(1.06 * widest, 1.0)
    contours = {}
    for distance in (0.5, 1.0) if limit > 0.3 else (limit, 0.5, 1.0):
        entry = distance * rank / (distance * rank + (1.12 * tallest) ** 2)  # its least leverage in view
        if entry < edge:
            leverage = np.geomspace(entry, edge, 60)
            size = cook_contour(leverage, distance, rank)
            x, y = np.concatenate([leverage, [np.nan], leverage]), np.concatenate([size, [np.nan], -size])
            contours[distance] = guide(x, y, color=VERMILION, dash="dot", width=1.8) | {"meta": "contour"}
    return contours


def _surprise(fit: "Fit", residuals: Array) -> Array:
    """What picks the rows to label. A quantile residual is partly a random number, so it does not."""
    return np.abs(fit.influence.student_residual if isinstance(fit.estimates, Generalized) else residuals)


def _envelopes(fit: "Fit", envelopes: bool | Envelopes) -> Envelopes:
    return envelopes if isinstance(envelopes, Envelopes) else Envelopes(fit, envelopes)


def _fitted_title(fit: "Fit") -> str:
    if isinstance(fit.estimates, Generalized):
        return f"Fitted {fit.estimates.words.linear} of {plain(fit.design.response_label, 24)}"
    return f"Fitted {plain(fit.design.response_label, 36)}"


def residual_title(fit: "Fit", least_squares: str | None = None) -> str:
    if isinstance(fit.estimates, Generalized):
        return "Deviance residual" if fit.estimates.sizes is None else "Quantile residual"
    return least_squares or ("Residual" if fit.design.weights is None else "Weighted residual")


def _undefined_note(fit: "Fit") -> str:
    alone = np.flatnonzero(fit.estimates.leverage == 1)
    if not len(alone):
        return ""
    names = wording.listed(short_names(fit.design.row_names(alone[:2]), 16), 2, len(alone))
    return f"Not shown, with leverage 1: {'row' if len(alone) == 1 else 'rows'} {names}"
