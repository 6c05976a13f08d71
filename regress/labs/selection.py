"""Choosing a model: R² under added noise, and AIC against BIC as n grows."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.core.factorization import triangular_inverse
from regress.core.solver import least_squares
from regress.inference.estimation.statistics import adjusted_r_squared, information_criteria, log_likelihood
from regress.labs.controls import Choice, Ladder, Slider
from regress.labs.lab import Dataset, Lab, Lesson, Scene
from regress.labs.latex import num, share
from regress.labs.own import OwnModel
from regress.labs.worlds import World, normal, standardized, with_intercept

MOST_NOISE = 25
SIZES = (20, 40, 80, 160, 320, 640, 1280)
REPLICATES = 800
TRUTHS = {"few": np.array([1, 0.7, 0.5, 0, 0, 0]), "fading": np.array([0.6, 0.35, 0.25, 0.18, 0.13, 0.1])}
CANDIDATES = 6
# A row for each subset: which columns it holds, the intercept always among them.
SUBSETS = with_intercept(np.array(list(product((0.0, 1.0), repeat=CANDIDATES))))


@dataclass(frozen=True)
class Path:
    """By the number of noise covariates, from none."""

    r_squared: Array
    expected: Array
    adjusted: Array
    aic: Array
    bic: Array
    added: int


@dataclass(frozen=True)
class Contest:
    """By criterion, and then by size."""

    found: dict[str, Array]
    loss: dict[str, Array]  # ‖ŷ − Xβ‖²/σ², which is n times the excess prediction error
    limits: dict[str, Array]  # the chance of leaving out every idle covariate in large samples
    true_rank: int
    chosen: int


def noise(added: int, seed: int, own: OwnModel | None = None) -> Lesson[Path]:
    z = normal(seed, (30, 3))
    base, y = (own.matrix, own.response) if own else (with_intercept(z[:, :2]), z @ [0.45, 0.3, 1])
    n, rank = base.shape
    most = min(MOST_NOISE, n - rank - 1)
    added, columns = min(added, most), np.column_stack([base, normal(seed, (n, most), stream=1)])
    solution = least_squares(columns, y)
    # A column's squared effect is what it takes off the RSS, so one fit gives all the nested ones.
    rss = solution.rss + np.append(np.cumsum(solution.effects[: rank - 1 : -1] ** 2)[::-1], 0)
    tss, ranks = n * float(y.var()), rank + np.arange(most + 1)
    aic, bic = information_criteria(log_likelihood(rss, n), n, ranks)
    expected = 1 - rss[0] / tss * (n - ranks) / (n - rank)
    path = Path(1 - rss / tss, expected, adjusted_r_squared(rss, tss, n, ranks), aic, bic, added)
    formulas = [
        rf"R^2 = \mathbf{{{num(path.r_squared[added])}}}",
        rf"R^2_{{\text{{adj}}}} = 1 - \tfrac{{\mathrm{{RSS}}/(n-r)}}{{\mathrm{{TSS}}/(n-1)}}"
        rf" = {num(path.adjusted[added])}",
        rf"\mathrm{{AIC}} = -2\ell + 2k = {num(aic[added], 4)}",
        rf"\mathrm{{BIC}} = -2\ell + k\log n = {num(bic[added], 4)}",
        rf"k = {ranks[added] + 1}",
    ]
    notice = (
        "The added covariates are pure noise, yet each one raises R². The other criteria charge for them."
    )
    return Lesson(path, formulas, notice, Dataset.of(columns[:, 1 : rank + added], y))


def subset_projections(world: World) -> Array:
    """Each subset's hat matrix, in the coordinates of the full model's effects."""
    factors = triangular_inverse(world.projector.whitener) * SUBSETS[:, None, :]
    return factors @ np.linalg.pinv(factors)


@lru_cache(maxsize=32)  # every size is simulated anyway, so moving the slider recomputes nothing
def _contest(truth: str, n: int, seed: int) -> tuple[list[tuple[float, float]], Dataset]:
    beta = np.append(1, TRUTHS[truth])
    world = World(with_intercept(standardized(normal(seed, (n, CANDIDATES), stream=n))), beta, 1.0)
    fits, data = world.replicate(normal(seed, (n, REPLICATES), stream=n + 1))
    fitted = subset_projections(world) @ fits.effects
    rss = fits.rss + np.sum((fits.effects - fitted) ** 2, axis=1)
    mean = world.projector.orthonormal.T @ (world.matrix @ beta)
    scores = []
    for criterion in information_criteria(log_likelihood(rss, n), n, SUBSETS.sum(axis=1)[:, None]):
        choice = criterion.argmin(axis=0)
        found = (SUBSETS[choice] == (beta != 0)).all(axis=1)
        loss = np.sum((fitted[choice, :, np.arange(REPLICATES)] - mean) ** 2, axis=1)
        scores.append((float(found.mean()), float(loss.mean())))
    return scores, data


def aic_and_bic(truth: str, size: int, seed: int) -> Lesson[Contest]:
    runs, step = [_contest(truth, n, seed) for n in SIZES], SIZES.index(size)
    scores, idle = np.array([score for score, _ in runs]), int(np.sum(TRUTHS[truth] == 0))
    penalties = {"AIC": np.full(len(SIZES), 2.0), "BIC": np.log(SIZES)}
    contest = Contest(
        {name: scores[:, j, 0] for j, name in enumerate(penalties)},
        {name: scores[:, j, 1] for j, name in enumerate(penalties)},
        {name: special.chdtr(1, penalty) ** idle for name, penalty in penalties.items()},
        CANDIDATES + 1 - idle,
        step,
    )
    formulas = [
        rf"n = {size}",
        rf"\text{{AIC charges 2 a term and is right in }} {share(contest.found['AIC'][step])}",
        rf"\text{{BIC charges }} \log n = {num(np.log(size))}"
        rf"\text{{ and is right in }} {share(contest.found['BIC'][step])}",
    ]
    notice = f"Each of {REPLICATES} samples searches all {len(SUBSETS)} subsets. " + (
        "With a few clear effects BIC homes in on the true model, while AIC keeps letting noise in."
        if idle
        else "With many small effects BIC leaves real ones out for longer, and AIC predicts better."
    )
    return Lesson(contest, formulas, notice, runs[step][1])


LAB = Lab(
    "selection",
    "Which model should we choose?",
    "Feed a model pure noise and watch R² rise. Then let AIC and BIC compete.",
    (
        Scene(
            noise,
            "R² only rises",
            (15, 16),
            (Slider("added", "Noise covariates", 0, MOST_NOISE, 1, 20),),
            (
                "Draw new samples. Does R² ever fall? Does adjusted R²?",
                "Add all the noise. With almost no rows to spare, can AIC and BIC be trusted?",
            ),
            own_rows=500,
        ),
        Scene(
            aic_and_bic,
            "AIC against BIC",
            (16,),
            (
                Choice(
                    "truth", "The truth has", {"few": "3 clear effects of 6", "fading": "6 fading effects"}
                ),
                Ladder("size", "Rows", SIZES, 160),
            ),
            (
                "Does AIC find the true model any more often at 1,280 rows than at 160?",
                "Let the effects fade. Who predicts better?",
            ),
        ),
    ),
)
