"""The normal model: its likelihood, the two estimates of σ², the law of RSS, and sufficiency."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.core.replicates import Projector
from regress.core.solver import Solution, least_squares
from regress.inference.estimation.statistics import log_likelihood
from regress.labs.controls import Choice, Slider
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import matrix, num
from regress.labs.own import OwnModel
from regress.labs.worlds import Scatter, World, broken, normal, standardized, with_intercept


@dataclass(frozen=True)
class Surface:
    scatter: Scatter
    guess: tuple[float, float]  # slope and σ
    peak: tuple[float, float]
    rss: float

    def squares(self, slope: Array | float) -> Array:
        """Q for the line of that slope through the means."""
        x = self.scatter.x
        return np.asarray(self.rss + (slope - self.peak[0]) ** 2 * len(x) * x.var())

    def height(self, slope: Array | float, sigma: Array | float) -> Array:
        return -len(self.scatter.x) / 2 * np.log(2 * np.pi * sigma**2) - self.squares(slope) / (2 * sigma**2)


@dataclass(frozen=True)
class RssLaw:
    scaled_rss: Array  # RSS/σ²
    z: Array  # the estimated mean response less its truth, in true standard errors
    n: int
    df: int

    @property
    def t(self) -> Array:
        return self.z / np.sqrt(self.scaled_rss / self.df)


@dataclass(frozen=True)
class Twins:
    scatters: tuple[Scatter, Scatter]
    solutions: tuple[Solution, Solution]


def surface(slope: float, sigma: float, n: int, seed: int) -> Lesson[Surface]:
    world = World.line(n, 1.0)
    scatter = Scatter(world.matrix[:, 1], world.responses(normal(seed, (n, 1)))[:, 0])
    solution = least_squares(world.matrix, scatter.y)
    peak = float(solution.coefficients[1]), float(np.sqrt(solution.rss / n))
    result = Surface(scatter, (slope, sigma), peak, solution.rss)
    formulas = [
        r"\ell = -\tfrac n2\log(2\pi\sigma^2) - Q(\beta)/(2\sigma^2)"
        rf" = \mathbf{{{num(result.height(slope, sigma), 4)}}}",
        rf"\text{{peak }} {num(log_likelihood(solution.rss, n), 4)} \text{{ at }}"
        rf" \hat\beta_1 = {num(peak[0])},\; \sigma = \sqrt{{\mathrm{{RSS}}/n}} = {num(peak[1])}",
    ]
    notice = (
        "Whatever σ you choose, the likeliest slope is the one with the least Q: the least-squares slope."
    )
    return Lesson(
        result,
        formulas,
        notice,
        scatter.data,
        actions={"Climb to the peak": {"slope": peak[0], "sigma": peak[1]}},
    )


def _rss_law(n: int, p: int, fault: str, seed: int, own: OwnModel | None) -> tuple[RssLaw, Dataset]:
    p = min(p, n - 2)
    world = World.like(own) if own else World(with_intercept(normal(seed, (n, p), 1)), np.ones(p + 1), 1.0)
    fits, data = world.replicate(broken(normal(seed, world.shape), fault, 0.6, world.matrix[:, 1]))
    centre = world.matrix.mean(axis=0)
    z = (centre @ fits.coefficients - centre @ world.beta) / world.std_error(centre)
    return RssLaw(fits.rss / world.sigma**2, z, world.n, world.projector.df_residual), data


def divisor(n: int, p: int, seed: int, own: OwnModel | None = None) -> Lesson[RssLaw]:
    spread, data = _rss_law(n, p, "none", seed, own)
    n, df, mean = spread.n, spread.df, spread.scaled_rss.mean()
    formulas = [
        rf"E\,\tfrac{{\mathrm{{RSS}}}}{{n}} = \tfrac{{{df}}}{{{n}}}\sigma^2 = {num(df / n)}\,\sigma^2"
        rf"\;(\text{{simulated }} {num(mean / n)})",
        rf"E\,\tfrac{{\mathrm{{RSS}}}}{{n-r}} = \sigma^2\;(\text{{simulated }} {num(mean / df)})",
    ]
    notice = (
        f"The fit bends towards its sample: each of its {n - df} coefficients soaks up one row's worth"
        " of error. Dividing by n is too small on average; dividing by n − r is right."
    )
    return Lesson(spread, formulas, notice, data)


def chi_square(n: int, p: int, law: str, seed: int, own: OwnModel | None = None) -> Lesson[RssLaw]:
    spread, data = _rss_law(n, p, law, seed, own)
    rss, df = spread.scaled_rss, spread.df
    formulas = [
        rf"\mathrm{{RSS}}/\sigma^2 \sim \chi^2_{{{df}}}",
        rf"\text{{mean }} {df}\;(\text{{simulated }} {num(rss.mean())})",
        rf"\text{{variance }} {2 * df}\;({num(rss.var())})",
        rf"\operatorname{{cor}}(c'\hat\beta, \mathrm{{RSS}}) = 0\;({np.corrcoef(spread.z, rss)[0, 1]:.3f})",
    ]
    notice = (
        "RSS follows χ² and says nothing of where the estimate fell. That is what makes t follow its law."
        if law == "normal"
        else "Without normal errors the mean of RSS is still right, but χ², independence and t all fail."
    )
    return Lesson(spread, formulas, notice, data)


def twins(shape: str, seed: int, own: OwnModel | None = None) -> Lesson[Twins]:
    line = World.line(20, 1.0)
    first = (
        Scatter.of(own) if own else Scatter(line.matrix[:, 1], line.responses(normal(seed, (20, 1)))[:, 0])
    )
    columns, z, n = with_intercept(first.x), standardized(first.x), len(first.x)
    pattern = {
        "curve": z**2,
        "wave": np.sin(4 * z),
        "outlier": np.arange(n) == np.abs(z - 0.5).argmin(),
        "noise": 0,
    }[shape] + 1e-3 * normal(seed, n, stream=1)  # the noise leaves a residual even if x has two values
    residuals = Projector(columns).solve(np.column_stack([first.y, pattern])).residuals.T
    # Any residual vector of the same length leaves y'y and X'y as they are.
    lengths = np.linalg.norm(residuals, axis=1)
    second = Scatter(first.x, first.y - residuals[0] + residuals[1] * lengths[0] / lengths[1], first.names)
    solutions = least_squares(columns, first.y), least_squares(columns, second.y)
    products = solutions[1].factorization.cross_products
    formulas = [
        rf"\text{{both: }} y'y = {num(products[2, 2], 4)},\; X'y = {matrix(products[:2, 2], 4)}",
        rf"\mathrm{{RSS}} = y'y - (X'y)'(X'X)^{{-1}}(X'y) = {num(solutions[1].rss, 4)}",
    ]
    notice = (
        "If the normal model is true, these three numbers hold all that the data says about β and σ²."
        " They cannot say whether it is true: that takes a plot."
    )
    data = Dataset(first.data.frame.assign(twin=second.y), "twin ~ x")
    return Lesson(Twins((first, second), solutions), formulas, notice, data)


ROWS = Slider("n", "Rows", 8, 100, 1, 12, made_up=True)
COVARIATES = Slider("p", "Covariates", 1, 6, 1, 3, made_up=True)
SHAPES = {"curve": "A curve", "outlier": "One outlier", "wave": "A wave", "noise": "Other noise"}

LAB = Lab(
    "likelihood",
    "What do normal errors buy?",
    "Climb the likelihood, see why RSS is divided by n − r, and meet two data sets with one fit.",
    (
        Scene(
            surface,
            "The surface",
            (9,),
            (
                Slider("slope", "Your slope", 0.0, 1.0, 0.001, 0.25),
                Slider("sigma", "Your σ", 0.1, 3.0, 0.001, 2.0),
                ROWS,
            ),
            (
                "Hold σ fixed and find the best slope. Does it change with σ?",
                "Choose a bad slope. What σ makes the best of it?",
                "Take 100 rows. What happens to the peak?",
            ),
        ),
        Scene(
            divisor,
            "n or n − r",
            (11,),
            (ROWS, COVARIATES),
            (
                "Take 8 rows and 6 covariates. How much of σ² is left?",
                "From how many rows does it stop mattering?",
            ),
            own_rows=500,
        ),
        Scene(
            chi_square,
            "The law of RSS",
            (12,),
            (
                ROWS,
                COVARIATES,
                Choice("law", "Errors", {"normal": "Normal", "skew": "Skewed", "tails": "Heavy tails"}),
            ),
            (
                "Leave only two residual degrees of freedom, and look at the tails of t.",
                "Make the errors skewed. What happens to the cloud in the middle?",
            ),
            own_rows=500,
        ),
        Scene(
            twins,
            "Sufficiency",
            (10,),
            (Choice("shape", "The twin hides", SHAPES),),
            (
                "Go through the twins. Does any digit of the fit change?",
                "Open this data on the Diagnostics page. What gives the twin away?",
            ),
            own_rows=200,
            one_covariate=True,
        ),
    ),
)
