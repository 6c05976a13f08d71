"""One fit under the four scalings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.core.collinearity import correlations
from regress.design.spec import SCALINGS, Scaling
from regress.inference.fit import Fit, fit
from regress.labs.controls import Choice, Slider
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import cleaned, num
from regress.labs.own import OwnModel
from regress.labs.worlds import Scatter, World, correlated, normal, standardized, uncorrelated

TITLES = {"none": "Raw", "center": "Centred", "zscore": "z-score", "unit": "Unit length"}


@dataclass(frozen=True)
class Scaled:
    scatter: Scatter
    fits: dict[Scaling, Fit]


@dataclass(frozen=True)
class Cloud:
    """Intercepts and slopes of repeated samples, with their law."""

    estimates: Array
    centre: Array
    covariance: Array


@dataclass(frozen=True)
class CrossProducts:
    scaling: Scaling
    products: Array
    correlations: Array
    names: tuple[str, ...]


def columns(fitted: Fit) -> Array:
    return fitted.design.matrix(fitted.parameters.scales)


def _scaled(n: int, mean: float, spread: float, seed: int, own: OwnModel | None) -> Scaled:
    z = standardized(np.arange(n, dtype=float))
    scatter = Scatter.of(own) if own else Scatter(mean + spread * z, 10 + 2 * z + normal(seed, n))
    data = scatter.data
    return Scaled(scatter, {scaling: fit(data.frame, data.formula, scaling) for scaling in SCALINGS})


def four_fits(n: int, mean: float, spread: float, seed: int, own: OwnModel | None = None) -> Lesson[Scaled]:
    scaled = _scaled(n, mean, spread, seed, own)
    x, y = scaled.scatter.x, scaled.scatter.y
    (intercept, slope), length = scaled.fits["none"].parameters.estimates, np.sqrt(len(x) * x.var())
    formulas = [
        rf"\hat\alpha = \hat\beta_0 + \hat\beta_1\bar x = {num(intercept)} + ({num(slope)})({num(x.mean())})"
        rf" = {num(intercept + slope * x.mean())} = \bar y",
        rf"\text{{z-score: }} \operatorname{{sd}}(x)\,\hat\beta_1 = {num(x.std(ddof=1) * slope)}",
        rf"\text{{unit: }} s\hat\beta_1 = {num(length * slope)}",
        rf"s = \textstyle\sqrt{{\sum(x_i-\bar x)^2}} = {num(length)}",
        rf"\hat\beta_1\operatorname{{sd}}(x)/\operatorname{{sd}}(y) = {num(slope * x.std() / y.std())}",
    ]
    notice = "Only the ruler under the points changes. Once x is centred, the intercept is the mean of y."
    return Lesson(scaled, formulas, notice, scaled.scatter.data)


def intercept_and_slope(
    n: int, mean: float, spread: float, seed: int, own: OwnModel | None = None
) -> Lesson[tuple[Cloud, Cloud]]:
    scaled, clouds = _scaled(n, mean, spread, seed, own), []
    for fitted in scaled.fits["none"], scaled.fits["center"]:
        world = World(columns(fitted), fitted.parameters.estimates, fitted.statistics.sigma)
        fits, _ = world.replicate(normal(seed, world.shape, stream=1))
        clouds.append(Cloud(fits.coefficients, world.beta, world.covariance))
    raw, centred = clouds

    def correlation(cloud: Cloud) -> str:
        theory = float(cleaned(correlations(cloud.covariance)[0, 1], 1))
        return rf"{num(theory)}\;(\text{{simulated }} {correlations(np.cov(cloud.estimates))[0, 1]:.3f})"

    formulas = [
        rf"\operatorname{{cor}}(\hat\beta_0, \hat\beta_1) = {correlation(raw)}",
        rf"\operatorname{{cor}}(\hat\alpha, \hat\beta_1) = {correlation(centred)}",
        rf"\operatorname{{Var}}(\hat\alpha) = \sigma^2/n = {num(centred.covariance[0, 0])}"
        rf"\;(\text{{simulated }} {num(centred.estimates[0].var())})",
    ]
    notice = (
        "Each dot is a new sample. A line pivots at the mean of x, so a steeper one meets a distant axis"
        " somewhere else. Centring puts the axis at the pivot."
    )
    return Lesson((raw, centred), formulas, notice, scaled.scatter.data)


def cross_products(
    scaling: Scaling, correlation: float, seed: int, own: OwnModel | None = None
) -> Lesson[CrossProducts]:
    if own:
        data, names = Dataset.of(own.matrix[:, 1:], own.response), own.names
    else:
        z = correlated(uncorrelated(30, seed), correlation)
        z[:, 2] -= 0.3 * z[:, 0]
        data = Dataset.of([5, 10, 2] + z * [1, 3, 0.5], 10 + z @ [2, 1, -1] + normal(seed, 30))
        names = ("x1", "x2", "x3")
    fits = {each: fit(data.frame, data.formula, each) for each in SCALINGS}
    scaled = columns(fits[scaling])
    lengths = np.linalg.norm(scaled, axis=0)
    products = cleaned(scaled.T @ scaled, np.outer(lengths, lengths))
    table = pd.DataFrame(
        {TITLES[each]: fitted.parameters.estimates for each, fitted in fits.items()}, ["(Intercept)", *names]
    )
    table["Fully standardized"] = fits["none"].coefficients["std_estimate"].to_numpy()
    formula, notice = {
        "none": (r"X'X", "Raw columns are not orthogonal to the intercept, so the first row is full."),
        "center": (r"X_c'X_c", "Centring clears the first row and column: the matrix is block diagonal."),
        "zscore": (r"Z'Z = (n-1)\,R", "With z-scores the block is n − 1 times the correlation matrix."),
        "unit": (r"Z'Z = R", "With columns of unit length, the block is the correlation matrix itself."),
    }[scaling]
    formulas = [
        formula,
        rf"\text{{first covariate: sum }} {num(products[0, 1])}",
        rf"\text{{squared length }} {num(products[1, 1])}",
        rf"\text{{intercept }} {num(table[TITLES[scaling]].iloc[0])}",
        rf"\bar y = {num(data.frame['y'].mean())}",
    ]
    if own:
        notice += " Here every column of your design is scaled, dummies and products too."
    result = CrossProducts(scaling, products, np.atleast_2d(np.corrcoef(scaled[:, 1:].T)), names)
    return Lesson(result, formulas, notice, data, table=table)


LINE_CONTROLS = (
    Slider("mean", "Mean of x", -10.0, 10.0, 0.5, 6.0, made_up=True),
    Slider("spread", "Spread of x", 0.5, 5.0, 0.25, 2.0, made_up=True),
    Slider("n", "Rows", 5, 100, 1, 20, made_up=True),
)

LAB = Lab(
    "scaling",
    "What do centring and scaling change?",
    "Raw, centred, z-score and unit-length fits side by side: new coefficients, the same line.",
    (
        Scene(
            four_fits,
            "Four fits",
            (4, 5),
            LINE_CONTROLS,
            (
                "Move the mean of x. Which of the four intercepts follows?",
                "Change the spread of x. Which slopes follow?",
                "Take 17 rows. By what factor do the last two slopes differ?",
            ),
            own_rows=200,
            own_as_is=True,
            one_covariate=True,
        ),
        Scene(
            intercept_and_slope,
            "Intercept and slope",
            (4,),
            LINE_CONTROLS,
            (
                "Bring the mean of x to zero, and then below it.",
                "Shrink the spread of x. Which variance stays put?",
            ),
            own_rows=200,
            one_covariate=True,
        ),
        Scene(
            cross_products,
            "Z′Z",
            (4, 5),
            (
                Choice("scaling", "Scaling", dict(reversed(TITLES.items()))),
                Slider("correlation", "Correlation of x1 and x2", -0.95, 0.95, 0.05, 0.6, made_up=True),
            ),
            (
                "Step from raw to unit length. When do the zeros appear, and when the ones?",
                "In the table below, which scalings share their slopes, and which their intercept?",
            ),
            own_rows=500,
            own_as_is=True,
        ),
    ),
)
