"""What a line estimates when the truth is curved."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.labs.controls import NEW_SAMPLE, Slider, Switch, next_seed
from regress.labs.lab import Lab, Lesson, Scene
from regress.labs.latex import matrix, num
from regress.labs.worlds import Scatter, normal

REACH = 4.0  # X is uniform from 0 to here
FRESH_ROWS = 100_000
MOMENTS = REACH ** np.arange(5) / np.arange(1, 6)  # E(Xᵏ)
SECOND_MOMENTS = MOMENTS[np.add.outer(np.arange(3), np.arange(3))]  # of (1, X, X²)


@dataclass(frozen=True)
class Curve:
    """Y = 2 + X + bend · (X − 2)² + σe. A predictor is its coefficients of 1, X and X²."""

    bend: float
    sigma: float

    @property
    def conditional_mean(self) -> Array:
        return np.array([2.0, 1, 0]) + self.bend * np.array([4, -4, 1])

    @property
    def moments_with_y(self) -> Array:
        return SECOND_MOMENTS[:2] @ self.conditional_mean

    @property
    def best_line(self) -> Array:
        return np.append(np.linalg.solve(SECOND_MOMENTS[:2, :2], self.moments_with_y), 0)

    def squared_error(self, predictor: Array) -> float:
        gap = predictor - self.conditional_mean
        return float(self.sigma**2 + gap @ SECOND_MOMENTS @ gap)

    def sample(self, n: int, seed: int, stream: int) -> Scatter:
        x = np.random.default_rng([seed, stream]).uniform(0, REACH, n)
        return Scatter(x, predict(self.conditional_mean, x) + self.sigma * normal(seed, n, stream + 1))


@dataclass(frozen=True)
class Predictors:
    sample: Scatter
    predictors: dict[str, Array]
    theory: dict[str, float]
    simulated: dict[str, float]
    hidden: tuple[str, ...] = ()  # predictors whose curves are not drawn yet


@dataclass(frozen=True)
class Errors:
    x: Array
    errors: Array  # of the best line
    gap: Array  # E(ε | X), as a predictor
    trend: Array  # the least-squares line of the errors on X
    slices: tuple[Array, Array]  # the mean X and the mean error in each slice of X


def predict(predictor: Array, x: Array) -> Array:
    return np.asarray(np.polynomial.polynomial.polyval(x, predictor), dtype=float)


def three_predictors(bend: float, sigma: float, n: int, seed: int) -> Lesson[Predictors]:
    curve = Curve(bend, sigma)
    sample, fresh = curve.sample(n, seed, 0), curve.sample(FRESH_ROWS, seed, 2)
    predictors = {
        "Conditional mean": curve.conditional_mean,
        "Best line": curve.best_line,
        "Sample line": np.append(sample.line, 0),
    }
    theory = {name: curve.squared_error(each) for name, each in predictors.items()}
    simulated = {name: float(np.mean((fresh.y - predict(g, fresh.x)) ** 2)) for name, g in predictors.items()}
    noise, best, fitted = theory.values()
    formulas = [
        rf"E(Y - X'\hat\beta)^2 = {num(noise)}\text{{ (noise)}}"
        rf" + {num(round(best - noise, 9))}\text{{ (curve missed)}}"
        rf" + {num(fitted - best)}\text{{ (sampling)}} = \mathbf{{{num(fitted)}}}"
    ]
    notice = (
        "Nothing predicts better than the conditional mean. With more rows the sample line closes in on the"
        " best line, and never on the curve."
    )
    return Lesson(Predictors(sample, predictors, theory, simulated), formulas, notice, sample.data)


def your_curve(left: float, middle: float, right: float, reveal: bool, seed: int) -> Lesson[Predictors]:
    curve = Curve(np.random.default_rng([seed, 9]).uniform(-0.8, 0.8), 0.8)
    sample, fresh = curve.sample(60, seed, 0), curve.sample(FRESH_ROWS, seed, 2)
    yours = np.linalg.solve(np.vander([0, REACH / 2, REACH], increasing=True), [left, middle, right]).astype(
        float
    )
    predictors = {"Conditional mean": curve.conditional_mean, "Your curve": yours}
    theory = {name: curve.squared_error(each) for name, each in predictors.items()}
    simulated = {name: float(np.mean((fresh.y - predict(g, fresh.x)) ** 2)) for name, g in predictors.items()}
    noise, total = theory.values()
    formulas = [
        rf"E(Y - g(X))^2 = \sigma^2 + E(g(X) - E(Y \mid X))^2 = {num(noise)} + {num(total - noise)}"
        rf" = \mathbf{{{num(total)}}}"
    ]
    notice = "Whatever curve g you try, it costs the noise plus its distance from the conditional mean."
    actions: dict[str, dict[str, object]] = {NEW_SAMPLE: {"seed": next_seed(seed), "reveal": False}}
    result = Predictors(sample, predictors, theory, simulated, () if reveal else ("Conditional mean",))
    return Lesson(result, formulas, notice, sample.data, actions=actions)


def errors(bend: float, sigma: float, seed: int) -> Lesson[Errors]:
    curve = Curve(bend, sigma)
    fresh = curve.sample(FRESH_ROWS, seed, 2)
    missed, gap = fresh.y - predict(curve.best_line, fresh.x), curve.conditional_mean - curve.best_line
    piece = (fresh.x * 12 / REACH).astype(int)
    means = [np.bincount(piece, values) / np.bincount(piece) for values in (fresh.x, missed)]
    trend = Scatter(fresh.x, missed).line
    formulas = [
        rf"\beta^* = E(XX')^{{-1}}E(XY) = {matrix(curve.best_line[:2])}",
        rf"E(X\varepsilon) = 0\;(\text{{simulated }} {np.mean(fresh.x * missed):.3f})",
        rf"E(\varepsilon \mid X = 2) = {num(round(float(predict(gap, np.array(2.0))), 9))}",
    ]
    notice = (
        "The best line's errors have no linear trend in X, whatever the truth. Their mean at a given X is"
        " another matter: that is the bend that a residual plot shows."
    )
    data = Scatter(fresh.x[:500], fresh.y[:500]).data
    return Lesson(Errors(fresh.x, missed, gap, trend, (means[0], means[1])), formulas, notice, data)


BEND = Slider("bend", "Curvature of the truth", -1.5, 1.5, 0.1, 0.8)
SIGMA = Slider("sigma", "Noise σ", 0.2, 2.0, 0.1, 0.8)

LAB = Lab(
    "prediction",
    "What if the truth is curved?",
    "The conditional mean, the best line and your sample's line, and what each one's errors cost.",
    (
        Scene(
            three_predictors,
            "Three predictors",
            (17, 18),
            (BEND, SIGMA, Slider("n", "Rows in the sample", 5, 500, 5, 15)),
            (
                "Take 500 rows. Which of the three parts of the error goes away?",
                "Straighten the truth. Which two predictors become one?",
                "With 5 rows, draw a few new samples. Does the sample line ever beat the best line?",
            ),
        ),
        Scene(
            your_curve,
            "Your curve",
            (17,),
            (
                *(
                    Slider(key, f"Your curve at X = {x}", -2.0, 10.0, 0.05, 4.0)
                    for key, x in (("left", 0), ("middle", 2), ("right", 4))
                ),
                Switch("reveal", "Show the conditional mean"),
            ),
            ("Get as close to the green bar as you can, and then look.", "Can any curve get below it?"),
        ),
        Scene(
            errors,
            "Uncorrelated is not enough",
            (18,),
            (BEND, SIGMA),
            (
                "Bend the truth as far as it goes. Does the trend line tilt?",
                "Where does the line predict too high?",
            ),
        ),
    ),
)
