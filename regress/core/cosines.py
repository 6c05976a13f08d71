"""The covariance of scores that are correlated in time, from their slowest cosine waves.

This is the estimator of Lazarus, Lewis, Stock and Watson (2018), which alone is far too small for a series
that wanders. So the persistence of the residuals is first moved from them to the covariates: the residuals'
spectrum is divided out of the one and multiplied into the other, which leaves every estimate's sum as it was.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import fft

from regress.core.blocks import Array, Positions
from regress.core.groups import add_by_group

FEWEST_PERIODS = 5
# Of log-likelihood. Estimates of persistence run low, so the highest one this plausible is used.
PLAUSIBLE = 0.35
NOISES = (0.0, *np.logspace(-3, -0.5, 6).round(4).tolist())


class Spectrum(NamedTuple):
    """That of an autoregression, plus noise. It is taken as flat past the first `waves` cosines."""

    rho: float
    power: int  # 2 for a series whose changes wander too, or that has a trend
    noise: float  # as a share of the rest at the slowest wave
    waves: int

    def at(self, periods: int, count: int) -> Array:
        """For the first `count` cosines. The constant is taken as half of the slowest."""
        angles = np.pi / periods * np.arange(count).clip(0.5, self.waves)
        shape = (1 + self.rho**2 - 2 * self.rho * np.cos(angles)) ** -self.power
        return np.asarray(shape / shape[1] + self.noise)


def cosine_terms(periods: int) -> int:
    return max(int(0.4 * periods ** (2 / 3)), 2)


def cosine_sums(columns: Array, residuals: Array, periods: Positions) -> tuple[Array, Spectrum]:
    """R, columns × terms, with RR' the covariance of Σ column × residual. Rows of one period are summed."""
    count = int(periods.max()) + 1
    roots, totals = np.sqrt(np.bincount(periods)), np.zeros((len(columns) + 1, count))
    add_by_group(totals[:-1], columns, periods)
    totals[-1] = np.bincount(periods, residuals)
    totals /= roots
    scores = np.zeros((len(columns), count))
    if count < len(periods):  # what the rows of a period do not share stays as it is
        add_by_group(scores, columns * residuals, periods)
        scores -= totals[:-1] * totals[-1]
    waves = fft.dct(totals, norm="ortho", overwrite_x=True, workers=-1)
    # The rows of a period share nothing if each period has an effect of its own.
    shared = np.linalg.norm(waves[-1]) > 1e-8 * np.linalg.norm(residuals)
    spectrum = _fitted_spectrum(waves[:-1], waves[-1]) if shared else Spectrum(0.0, 1, 0.0, 1)
    sizes = np.sqrt(spectrum.at(count, count))
    waves[:-1] *= sizes
    waves[-1] /= sizes
    moved = fft.idct(waves, norm="ortho", overwrite_x=True, workers=-1)
    scores += moved[:-1] * moved[-1]
    terms = cosine_terms(count)
    slowest = fft.dct(scores, norm="ortho", overwrite_x=True, workers=-1)[:, 1 : terms + 1]
    return slowest * math.sqrt(count / terms), spectrum


def _fitted_spectrum(columns: Array, residuals: Array) -> Spectrum:
    """By restricted likelihood, on the slow waves alone. Both arguments are cosine transforms."""
    periods = len(residuals)
    waves = min(max(3 * cosine_terms(periods), 16), periods - 1)
    slow = residuals[: waves + 1]
    axes, sizes, _ = np.linalg.svd(columns[:, : waves + 1].T, full_matrices=False)
    # The fit has taken these directions out of the residuals.
    fitted = np.column_stack([axes[:, sizes**2 > 0.3][:, : waves // 2], slow / np.linalg.norm(residuals)])
    steps = math.ceil(5 * math.log10(2 * periods))
    rhos = (1 - np.logspace(0, -math.log10(2 * periods), steps)).round(9).tolist()
    shapes = [(rho, 1) for rho in rhos] + [(rho, 2) for rho in rhos[-4:]]
    spectra = [Spectrum(rho, power, noise, waves) for rho, power in shapes for noise in NOISES]
    likelihoods, steepness = np.empty((2, len(spectra)))
    for index, spectrum in enumerate(spectra):
        variances = spectrum.at(periods, waves + 1)
        *others, left = np.log(
            np.abs(np.diag(np.linalg.qr(fitted / np.sqrt(variances)[:, None], "r"))) + 1e-300
        )
        likelihoods[index] = -np.log(variances).sum() / 2 - sum(others) - (waves + 1 - len(others)) * left
        steepness[index] = variances[1] / variances[-1]
    return spectra[np.argmax(np.where(likelihoods > likelihoods.max() - PLAUSIBLE, steepness, 0))]
