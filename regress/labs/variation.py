"""Sums of squares, R², and what an intercept has to do with them."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.inference.fit import Fit, fit
from regress.labs.controls import Slider, Switch
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import cleaned, num, plus
from regress.labs.own import OwnModel
from regress.labs.worlds import normal


@dataclass(frozen=True)
class Split:
    """y − base = (ŷ − base) + ê, where the base is ȳ or zero."""

    fit: Fit
    centred: bool
    across: Array  # the covariate, or the fitted values where there are several
    names: tuple[str, str]

    @property
    def base(self) -> float:
        return float(self.fit.design.response.mean()) if self.centred else 0.0

    @property
    def sums(self) -> tuple[float, float, float]:
        """Total, explained and residual."""
        total, explained = self.fit.design.response - self.base, self.fit.fitted - self.base
        return float(total @ total), float(explained @ explained), self.fit.statistics.rss

    @property
    def cross_term(self) -> float:
        return float(cleaned(2 * (self.fit.fitted - self.base) @ self.fit.residuals, self.sums[0]))


def _split(
    slope: float, noise: float, height: float, origin: bool, centred: bool, seed: int, own: OwnModel | None
) -> tuple[Split, Dataset]:
    x = np.linspace(1, 10, 12)
    if own:
        x, y = own.matrix[:, 1:], own.response
    else:
        y = height + slope * (x - x.mean()) + noise * normal(seed, len(x))
    data = Dataset.of(x, y, intercept=not origin)
    fitted = fit(data.frame, data.formula)
    if own and len(own.names) > 1:
        return Split(fitted, centred, fitted.fitted, ("Fitted value", own.response_name)), data
    return Split(fitted, centred, x.ravel(), own.scatter_names if own else ("x", "y")), data


def around_the_mean(
    slope: float, noise: float, origin: bool, seed: int, own: OwnModel | None = None
) -> Lesson[Split]:
    split, data = _split(slope, noise, 8, origin, True, seed, own)
    total, explained, residual = (num(value, 4) for value in split.sums)
    if origin:
        formulas = [
            rf"\mathrm{{TSS}} = {total} \ne {explained} + {residual}",
            rf"\text{{cross term }} 2\textstyle\sum(\hat y_i-\bar y)\hat e_i = {num(split.cross_term, 4)}",
        ]
        notice = "Without an intercept the residuals need not add up to zero, so the parts miss the total."
    else:
        slopes, covariates = split.fit.parameters.estimates[1:], data.frame.to_numpy()[:, 1:]
        product = (
            slopes @ (covariates - covariates.mean(axis=0)).T @ (data.frame["y"].to_numpy() - split.base)
        )
        formulas = [
            rf"\mathrm{{TSS}} = \mathrm{{ESS}} + \mathrm{{RSS}}:\; {total} = {explained} + {residual}",
            rf"\mathrm{{ESS}} = \hat\beta'X_c'y = {num(product, 4)}",
            rf"R^2 = {num(split.fit.statistics.r_squared)}",
        ]
        notice = "Each distance from the mean is an explained part plus a residual. Their squares add up too."
    return Lesson(split, formulas, notice, data)


def around_zero(
    slope: float, noise: float, height: float, origin: bool, seed: int, own: OwnModel | None = None
) -> Lesson[Split]:
    split, data = _split(slope, noise, height, origin, False, seed, own)
    total, explained, residual = split.sums
    formulas = [
        rf"y'y = \hat y'\hat y + \hat e'\hat e:\; {num(total, 4)} = {num(explained, 4)} {plus(residual, 4)}",
        rf"\text{{uncentred }} R^2 = {num(explained / total)}",
    ]
    notice = (
        "From zero the parts always add up, with or without an intercept. But now the mere height of"
        " the points counts as explained, so this R² flatters."
    )
    return Lesson(split, formulas, notice, data)


def r_squared(slope: float, noise: float, seed: int, own: OwnModel | None = None) -> Lesson[Split]:
    split, data = _split(slope, noise, 8, False, True, seed, own)
    numbers = split.fit.statistics
    correlation = np.corrcoef(split.fit.design.response, split.fit.fitted)[0, 1] if numbers.ess else 0.0
    formulas = [
        rf"R^2 = \mathrm{{ESS}}/\mathrm{{TSS}} = {num(numbers.ess, 4)}/{num(numbers.tss, 4)}"
        rf" = \mathbf{{{num(numbers.r_squared)}}}",
        rf"R = {num(numbers.multiple_r)} = \cos\theta",
        rf"\operatorname{{cor}}(y, \hat y) = {num(correlation)}",
    ]
    notice = (
        "The three sums are Pythagoras. R is the cosine of the angle, and the correlation of y with its fit."
    )
    return Lesson(split, formulas, notice, data)


SLOPE = Slider("slope", "True slope", -1.5, 1.5, 0.1, 0.6, made_up=True)
NOISE = Slider("noise", "Noise σ", 0.2, 4.0, 0.1, 1.5, made_up=True)
ORIGIN = Switch("origin", "No intercept")

LAB = Lab(
    "variation",
    "How much does the fit explain?",
    "Split each distance in two, add up the squares, and see what R² measures.",
    (
        Scene(
            around_the_mean,
            "Around the mean",
            (13, 14),
            (SLOPE, NOISE, ORIGIN),
            (
                "Raise R² in two ways: one that improves the predictions, and one that does not.",
                "Drop the intercept and make the slope negative. Can RSS exceed TSS?",
            ),
            own_rows=200,
            own_as_is=True,
        ),
        Scene(
            around_zero,
            "Around zero",
            (13, 14),
            (SLOPE, NOISE, Slider("height", "Mean of y", 0.0, 30.0, 1.0, 8.0, made_up=True), ORIGIN),
            (
                "Set the slope to zero and lift the points. How high does this R² get?",
                "Drop the intercept. Do the parts still add up?",
            ),
            own_rows=200,
            own_as_is=True,
        ),
        Scene(
            r_squared,
            "R² and correlation",
            (14,),
            (SLOPE, NOISE),
            ("Make the angle 45°. What is R²?", "Turn the slope negative. Can cor(y, ŷ) be negative?"),
            own_rows=500,
            own_as_is=True,
        ),
    ),
)
